//! Every integer operation, at widths from 1 bit up.

use xelower_harness::{Result, Rng};

use crate::{
    batch::Batch,
    seed,
    values::{BOOL, DOUBLE, FLOAT, HALF, Ty, int},
};

/// Adds the operations that work on scalars and vectors alike, as far as `wanted` says.
pub fn operations(batch: &mut Batch, ty: Ty, mut wanted: impl FnMut() -> bool) {
    let (bits, flag) = (ty.bits(), ty.of(BOOL));
    let mut case = |operands: usize, result: Ty, body: String| {
        if wanted() {
            batch.case(&vec![ty; operands], result, &body);
        }
    };
    for opcode in ["add", "sub", "mul", "and", "or", "xor"] {
        case(2, ty, format!("%r = {opcode} $ %a, %b"));
    }
    let (one, all) = (ty.splat(1), ty.splat(-1));
    for opcode in ["udiv", "urem"] {
        case(
            2,
            ty,
            format!("%z = icmp eq $ %b, zeroinitializer; %d = select {flag} %z, $ {one}, $ %b; %r = {opcode} $ %a, %d"),
        );
    }
    for opcode in ["sdiv", "srem"].into_iter().filter(|_| bits > 1) {
        let guard = format!("%n = sub $ %b, {all}; %z = icmp ule $ %n, {one}; %d = select {flag} %z, $ {one}, $ %b");
        case(2, ty, format!("{guard}; %r = {opcode} $ %a, %d"));
    }
    let amount =
        if bits == 1 { "%n = and $ %b, zeroinitializer".into() } else { format!("%n = urem $ %b, {}", ty.splat(bits)) };
    for opcode in ["shl", "lshr", "ashr"] {
        case(2, ty, format!("{amount}; %r = {opcode} $ %a, %n"));
        case(1, ty, format!("%r = {opcode} $ %a, {}", ty.splat(bits * 2 / 3)));
        // The shift is poison where it is not selected.
        let too_far = format!("%z = icmp ugt $ %b, {}", ty.splat(bits - 1));
        case(2, ty, format!("{too_far}; %s = {opcode} $ %a, %b; %r = select {flag} %z, $ %a, $ %s"));
    }
    for predicate in ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"] {
        case(2, flag, format!("%r = icmp {predicate} $ %a, %b"));
    }
    for to in [1, 7, 16, 40, 64, 100, 128].map(|bits| ty.of(int(bits))).into_iter().filter(|&to| to != ty) {
        for opcode in if to.bits() < bits { &["trunc"][..] } else { &["zext", "sext"] } {
            case(2, to, format!("%s = add $ %a, %b; %r = {opcode} $ %s to {to}"));
        }
    }

    // The back end merges a truncation with the extension after it.
    for opcode in ["zext", "sext"].into_iter().filter(|_| bits > 16) {
        let (narrow, to) = (ty.of(int(8)), ty.of(int(16)));
        case(1, to, format!("%t = trunc $ %a to {narrow}; %r = {opcode} {narrow} %t to {to}"));
    }

    for name in ["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"] {
        case(2, ty, format!("%r = call $ @llvm.{name}($ %a, $ %b)"));
    }
    for name in ["sshl.sat", "ushl.sat"] {
        case(2, ty, format!("{amount}; %r = call $ @llvm.{name}($ %a, $ %n)"));
    }
    for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
        let pair = format!("%p = call {{$, {flag}}} @llvm.{name}.with.overflow($ %a, $ %b)");
        let fields = format!("%v = extractvalue {{$, {flag}}} %p, 0; %o = extractvalue {{$, {flag}}} %p, 1");
        case(2, ty, format!("{pair}; {fields}; %n = xor $ %v, {all}; %r = select {flag} %o, $ %n, $ %v"));
    }
    for name in ["abs", "ctlz", "cttz"] {
        case(1, ty, format!("%r = call $ @llvm.{name}($ %a, i1 false)"));
    }
    for name in ["ctpop", "bitreverse"].into_iter().chain((bits % 16 == 0).then_some("bswap")) {
        case(1, ty, format!("%r = call $ @llvm.{name}($ %a)"));
    }
    // The host cannot compile wider ones.
    for name in ["fshl", "fshr"].into_iter().filter(|_| bits <= 128) {
        case(3, ty, format!("%r = call $ @llvm.{name}($ %a, $ %b, $ %c)"));
        case(2, ty, format!("%r = call $ @llvm.{name}($ %a, $ %a, $ %b)"));
        case(2, ty, format!("%r = call $ @llvm.{name}($ %a, $ %b, $ {})", ty.splat(bits / 3)));
    }
    for (name, to) in [("scmp", ty.of(int(8))), ("ucmp", ty.of(int(2)))] {
        case(2, to, format!("%r = call {to} @llvm.{name}($ %a, $ %b)"));
    }

    for real in [FLOAT, DOUBLE].map(|real| ty.of(real)) {
        for (sign, bound) in [("u", bits), ("s", bits - 1)] {
            // Past the range of `float` the host wraps the exponent, where LLVM defines infinity.
            if wanted() && (bits <= 128 || real.bits() == 64) {
                batch.case(&[ty], real, &format!("%r = {sign}itofp $ %a to {real}"));
            }
            if wanted() && bits <= 128 {
                batch.case(&[real], ty, &format!("%r = call {ty} @llvm.fpto{sign}i.sat($ %a)"));
            }
            if wanted() {
                let limit = real.splat(format!("0x{:016X}", 2f64.powi(bound.min(127) as i32).to_bits()));
                let fits = format!("%m = call $ @llvm.fabs($ %a); %z = fcmp olt $ %m, {limit}");
                let convert = format!("%v = fpto{sign}i $ %{} to {ty}", if sign == "u" { 'm' } else { 'a' });
                batch.case(
                    &[real],
                    ty,
                    &format!("{fits}; {convert}; %r = select {flag} %z, {ty} %v, {ty} zeroinitializer"),
                );
            }
        }
    }
}

/// Adds the places where a scalar integer is more than an operand.
fn uses(batch: &mut Batch, ty: Ty) {
    let bits = ty.bits();
    let switch = "switch $ %a, label %end [$ 0, label %one $ -1, label %two]; one:; br label %end; two:; br label %end";
    batch.case(&[ty, ty], ty, &format!("{switch}; end:; %r = phi $ [%a, %entry], [%b, %one], [1, %two]"));
    let slot = "%s = alloca [2 x $]; %t = getelementptr $, ptr %s, i32 1; store volatile $ %b, ptr %t";
    batch.case(&[ty, ty], ty, &format!("{slot}; store volatile $ %a, ptr %s; %r = load volatile $, ptr %t"));
    let address = "%p = getelementptr i8, ptr addrspace(1) null, $ %a";
    batch.case(&[ty], ty, &format!("{address}; %r = ptrtoint ptr addrspace(1) %p to $"));
    batch.case(&[ty], int(64), "%p = inttoptr $ %a to ptr addrspace(1); %r = ptrtoint ptr addrspace(1) %p to i64");
    // The host cannot convert wider ones.
    if bits <= 128 {
        batch.case(&[ty], HALF, "%r = sitofp $ %a to half");
    }
    batch.prelude += &format!(
        "define internal {{{ty}, i1}} @pair{bits}({ty} %a, {ty} %b) noinline memory(none) {{
           %d = sub {ty} %a, %b
           %z = icmp slt {ty} %a, %b
           %p = insertvalue {{{ty}, i1}} poison, {ty} %d, 0
           %q = insertvalue {{{ty}, i1}} %p, i1 %z, 1
           ret {{{ty}, i1}} %q
         }}\n"
    );
    let fields = "%d = extractvalue {$, i1} %p, 0; %z = extractvalue {$, i1} %p, 1";
    batch.case(
        &[ty, ty],
        ty,
        &format!("%p = call {{$, i1}} @pair{bits}($ %a, $ %b); {fields}; %r = select i1 %z, $ %b, $ %d"),
    );
}

fn at_widths(widths: &[u32]) -> Batch {
    let mut batch = Batch::default();
    for ty in widths.iter().copied().map(int) {
        operations(&mut batch, ty, || true);
        uses(&mut batch, ty);
    }
    batch
}

#[test]
fn machine_widths() -> Result<()> {
    at_widths(&[1, 8, 16, 32, 64]).check()
}

#[test]
fn odd_widths() -> Result<()> {
    at_widths(&[3, 24, 48, 63]).check()
}

#[test]
fn wide() -> Result<()> {
    at_widths(&[65, 128, 200]).check()
}

#[test]
fn a_sample_at_every_width() -> Result<()> {
    let (mut batch, mut rng) = (Batch::default(), Rng::with_seed(seed()));
    (1..=128).for_each(|bits| operations(&mut batch, int(bits), || rng.u8(..24) == 0));
    batch.check()
}

#[test]
fn igc_builds_a_sample() -> Result<()> {
    at_widths(&[1, 3, 8, 24, 32, 64, 65, 128]).thinned(6).check_for("pvc")
}
