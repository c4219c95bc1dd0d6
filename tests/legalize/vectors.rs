//! Vectors of any length and element.

use xelower_harness::{Result, Rng};

use crate::{
    batch::Batch,
    floats, integers, seed,
    values::{BOOL, FLOAT, HALF, Ty, int},
};

fn across_lanes(batch: &mut Batch, rng: &mut Rng, ty: Ty) {
    let (lanes, element, mask) = (ty.lanes(), ty.element(), ty.of(BOOL));
    let index = format!("%i = urem i8 %b, {lanes}");
    batch.case(&[ty, int(8)], element, &format!("{index}; %r = extractelement $ %a, i8 %i"));
    batch.case(&[ty, int(8), element], ty, &format!("{index}; %r = insertelement $ %a, {element} %c, i8 %i"));
    batch.case(&[ty, ty, mask], ty, &format!("%r = select {mask} %c, $ %a, $ %b"));
    batch.case(&[ty, ty, BOOL], ty, "%r = select i1 %c, $ %a, $ %b");
    batch.case(&[ty], ty, "%r = call $ @llvm.vector.reverse($ %a)");
    let last =
        format!("%r = call {element} @llvm.experimental.vector.extract.last.active($ %a, {mask} %b, {element} %c)");
    if ty.bits() == 16 {
        batch.case(&[ty, mask, element], element, &last);
        batch.case(&[mask], int(32), "%r = call i32 @llvm.experimental.cttz.elts($ %a, i1 false)");
    }
    for length in [1, 4, 7] {
        let picks: Vec<_> = (0..length).map(|_| format!("i32 {}", rng.u32(..2 * lanes))).collect();
        let body = format!("%r = shufflevector $ %a, $ %b, <{length} x i32> <{}>", picks.join(", "));
        batch.case(&[ty, ty], element.times(length), &body);
    }
    let total = lanes * ty.bits();
    let regrouped = [1, 8, 32].into_iter().filter(|&bits| total.is_multiple_of(bits) && total / bits <= 48);
    for other in regrouped.map(|bits| int(bits).times(total / bits)).chain([int(total)]) {
        batch.case(&[ty], other, &format!("%r = bitcast $ %a to {other}"));
        batch.case(&[other], ty, &format!("%r = bitcast $ %a to {ty}"));
    }
    batch.case(&[ty], ty, "%s = alloca $; store volatile $ %a, ptr %s; %r = load volatile $, ptr %s");

    if ty.fraction_bits().is_none() {
        for name in ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"] {
            batch.case(&[ty], element, &format!("%r = call {element} @llvm.vector.reduce.{name}($ %a)"));
        }
    } else {
        batch.case(
            &[ty, element],
            element,
            &format!("%r = call {element} @llvm.vector.reduce.fadd({element} %b, $ %a)"),
        );
        batch.case(&[ty], element, &format!("%r = call {element} @llvm.vector.reduce.fmaximum($ %a)"));
    }
}

fn masked_memory(batch: &mut Batch, ty: Ty) {
    let (lanes, element, mask, indices) = (ty.lanes(), ty.element(), ty.of(BOOL), ty.of(int(8)));
    let (operands, pointers) = ([ty, ty, mask, indices], format!("<{lanes} x ptr>"));
    let spread =
        format!("%i = urem {indices} %d, {}; %p = getelementptr {element}, ptr %s, {indices} %i", indices.splat(lanes));
    let start = format!("%s = alloca $; store $ %a, ptr %s; {spread}");
    for (name, address) in
        [("load", "ptr align 2 %s"), ("expandload", "ptr %s"), ("gather", &format!("{pointers} align 2 %p"))]
    {
        batch.case(&operands, ty, &format!("{start}; %r = call $ @llvm.masked.{name}({address}, {mask} %c, $ %b)"));
    }
    for (name, address) in
        [("store", "ptr align 2 %s"), ("compressstore", "ptr %s"), ("scatter", &format!("{pointers} align 2 %p"))]
    {
        let store = format!("call void @llvm.masked.{name}($ %b, {address}, {mask} %c)");
        batch.case(&operands, ty, &format!("{start}; {store}; %r = load $, ptr %s"));
    }
}

fn shapes() -> Batch {
    let (mut batch, mut rng) = (Batch::default(), Rng::with_seed(seed()));
    let integers =
        [(1, 3), (1, 16), (1, 32), (5, 4), (8, 3), (8, 16), (8, 32), (16, 4), (16, 6), (32, 1), (64, 8), (128, 2)];
    let all = integers.map(|(bits, lanes)| int(bits).times(lanes)).into_iter().chain([FLOAT.times(4), FLOAT.times(5)]);
    all.for_each(|ty| across_lanes(&mut batch, &mut rng, ty));
    [int(16).times(4), FLOAT.times(5)].into_iter().for_each(|ty| masked_memory(&mut batch, ty));
    batch
}

fn arithmetic() -> Batch {
    let (mut batch, mut rng) = (Batch::default(), Rng::with_seed(seed()));
    for (bits, lanes, share) in
        [(1, 4, 1), (8, 16, 4), (16, 3, 2), (32, 4, 1), (64, 2, 2), (32, 1, 6), (24, 5, 8), (128, 2, 8)]
    {
        integers::operations(&mut batch, int(bits).times(lanes), || rng.u8(..share) == 0);
    }
    [FLOAT.times(3), FLOAT.times(1), HALF.times(2)].into_iter().for_each(|ty| floats::exact(&mut batch, ty));
    batch
}

#[test]
fn lanes_move() -> Result<()> {
    shapes().check()
}

#[test]
fn lanes_compute() -> Result<()> {
    arithmetic().check()
}

#[test]
fn igc_builds_a_sample() -> Result<()> {
    shapes().thinned(6).check_for("dg2")?;
    arithmetic().thinned(10).check_for("pvc")
}
