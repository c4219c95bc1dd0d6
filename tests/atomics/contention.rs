//! Many work-items race on one cell, for each type, space and operation.
//!
//! Each reports the value that it saw. If the operation is atomic, those observations chain up: every value but
//! the first was left by exactly one work-item, and every value but the last was seen by exactly one.
//! The CPU runtime runs work-groups in parallel, and the items of one group in turn or as vector lanes. The
//! simulator interleaves hardware threads at random, and runs the lanes of each in lockstep.

use std::{collections::BTreeMap, fmt::Write};

use xelower_harness::{Launch, Program, Result, Rng, Route};

use crate::{
    HEADER, has_fp64,
    model::{TYPES, Type},
    xelower,
};

/// Several hardware threads, which contend for local memory.
const GROUP_SIZE: usize = 64;
/// The bytes around the cell, which must stay as they are.
const NEIGHBOURS: u64 = 0xA5C3_96E1_5A3C_691E;

/// The space that the atomic names, and the memory that its pointer leads to.
pub const PLACES: [(&str, &str); 5] =
    [("global", "global"), ("local", "local"), ("generic", "global"), ("generic", "local"), ("generic", "private")];

/// A kernel for each type and space. Its arguments choose the operation, and where a generic pointer points.
pub fn kernel(ty: Type, space: &str) -> String {
    let operations = ty.operations();
    let cell = match space {
        "global" => "ptr addrspace(1) %in_global",
        "local" => "ptr addrspace(3) %in_local",
        _ => "ptr addrspace(4) %anywhere",
    };
    let (mut cases, mut arms, mut results) = (String::new(), String::new(), Vec::new());
    for (index, operation) in operations.iter().enumerate() {
        let order = if index % 2 == 0 { "monotonic" } else { "seq_cst" };
        write!(cases, " i32 {index}, label %{operation}").unwrap();
        writeln!(arms, "{operation}:\n{}br label %done", ty.instructions(operation, cell, order, operation)).unwrap();
        results.push(format!("[ %{operation}.old, %{operation} ]"));
    }
    format!(
        "define spir_kernel void @{name}_{space}(ptr addrspace(1) %word, ptr addrspace(3) %shared, ptr addrspace(1) %operands,
             ptr addrspace(1) %seen, ptr addrspace(1) %finals, i32 %operation, i32 %memory, i64 %initial, i64 %offset) {{
           %own = alloca i64, align 8
           store i64 %initial, ptr %own
           store i64 %initial, ptr addrspace(3) %shared
           call spir_func void @_Z7barrierj(i32 1)
           %id = call spir_func i64 @_Z13get_global_idj(i32 0)
           %operand_at = getelementptr i64, ptr addrspace(1) %operands, i64 %id
           %operand = load i64, ptr addrspace(1) %operand_at
           %global_generic = addrspacecast ptr addrspace(1) %word to ptr addrspace(4)
           %local_generic = addrspacecast ptr addrspace(3) %shared to ptr addrspace(4)
           %private_generic = addrspacecast ptr %own to ptr addrspace(4)
           %is_global = icmp eq i32 %memory, 0
           %is_local = icmp eq i32 %memory, 1
           %not_global = select i1 %is_local, ptr addrspace(4) %local_generic, ptr addrspace(4) %private_generic
           %base = select i1 %is_global, ptr addrspace(4) %global_generic, ptr addrspace(4) %not_global
           %anywhere = getelementptr i8, ptr addrspace(4) %base, i64 %offset
           %in_global = getelementptr i8, ptr addrspace(1) %word, i64 %offset
           %in_local = getelementptr i8, ptr addrspace(3) %shared, i64 %offset
           switch i32 %operation, label %load [{cases} ]
         {arms}
         done:
           %old = phi i64 {results}
           %seen_at = getelementptr i64, ptr addrspace(1) %seen, i64 %id
           store i64 %old, ptr addrspace(1) %seen_at
           call spir_func void @_Z7barrierj(i32 1)
           %local_final = load i64, ptr addrspace(3) %shared
           %private_final = load i64, ptr %own
           %final = select i1 %is_local, i64 %local_final, i64 %private_final
           %final_at = getelementptr i64, ptr addrspace(1) %finals, i64 %id
           store i64 %final, ptr addrspace(1) %final_at
           ret void
         }}\n",
        name = ty.name,
        results = results.join(", "),
    )
}

pub fn types_of(device: &str) -> impl Iterator<Item = Type> {
    TYPES.into_iter().filter(move |ty| ty.name != "double" || has_fp64(device))
}

pub fn module(device: &str) -> String {
    let kernels = types_of(device).flat_map(|ty| ["global", "local", "generic"].map(|space| kernel(ty, space)));
    let declarations =
        "declare spir_func void @_Z7barrierj(i32) convergent\ndeclare spir_func i64 @_Z13get_global_idj(i32)\n";
    [HEADER, declarations].concat() + &kernels.collect::<String>()
}

fn operand(ty: Type, operation: &str, rng: &mut Rng) -> u64 {
    match operation {
        "cmpxchg" => rng.u64(..4),
        "uinc_wrap" | "udec_wrap" => rng.u64(20..40),
        "usub_cond" | "usub_sat" => rng.u64(..3),
        "fmax" | "fmin" | "fmaximum" | "fminimum" if rng.u32(..200) == 0 => ty.encode(f64::NAN),
        _ if ty.is_float() => ty.encode(f64::from(rng.i32(-8..8)) + 0.5),
        _ => ty.truncate(rng.u64(..)),
    }
}

fn race(program: &mut Program, ty: Type, (space, memory): (&str, &str), index: usize, rng: &mut Rng) -> Result<()> {
    // Real threads need long runs to collide. Simulated ones collide at once.
    let items = GROUP_SIZE * if program.simulation().is_some() { 3 } else { 64 };
    let operation = ty.operations()[index];
    let operands: Vec<_> = (0..items).map(|_| operand(ty, operation, rng)).collect();
    let first = if operation == "cmpxchg" { 0 } else { ty.canonical(operand(ty, "xchg", rng)) };
    let shift = ty.bits * rng.u32(..64 / ty.bits);
    let field = ty.truncate(u64::MAX) << shift;
    let initial = NEIGHBOURS & !field | first << shift;
    let memory_number = ["global", "local", "private"].iter().position(|name| *name == memory).unwrap();
    let launch = Launch::new(&format!("{}_{space}", ty.name))
        .buffer(&[initial])
        .local(8)
        .buffer(&operands)
        .buffer(&vec![0u64; items])
        .buffer(&vec![0u64; items])
        .value(index as u32)
        .value(memory_number as u32)
        .value(initial)
        .value(u64::from(shift / 8));
    let after = program.run(&launch.global_size([items]).local_size([GROUP_SIZE]))?;
    let (seen, finals) = (after.buffer::<u64>(3), after.buffer::<u64>(4));

    let racers = [items, GROUP_SIZE, 1][memory_number];
    let what = format!("{operation} on {} in {memory} memory, through a {space} pointer", ty.name);
    for start in (0..items).step_by(racers) {
        let word = if memory == "global" { after.buffer::<u64>(0)[0] } else { finals[start] };
        assert_eq!(word & !field, NEIGHBOURS & !field, "the neighbours of {what}");
        let last = ty.canonical(word >> shift);
        if operation == "store" {
            assert!(operands[start..start + racers].contains(&last), "{what}");
            continue;
        }
        let mut balance = BTreeMap::from([(first, 1)]);
        *balance.entry(last).or_default() -= 1;
        for item in start..start + racers {
            *balance.entry(ty.canonical(seen[item])).or_default() -= 1;
            *balance.entry(ty.apply(operation, seen[item], operands[item])).or_default() += 1;
        }
        balance.retain(|_, count| *count != 0);
        assert!(balance.is_empty(), "{what}: values that were left but not seen, or the reverse: {balance:x?}");
    }
    Ok(())
}

fn race_everything(device: &str, mut program: Program) -> Result<()> {
    let mut rng = Rng::with_seed(4);
    for (ty, place) in types_of(device).flat_map(|ty| PLACES.map(|place| (ty, place))) {
        (0..ty.operations().len()).try_for_each(|operation| race(&mut program, ty, place, operation, &mut rng))?;
    }
    Ok(())
}

fn race_on_the_cpu(device: &str) -> Result<()> {
    race_everything(device, Program::build(&xelower().spirv(module(device), &["--device", device, "--portable"])?)?)
}

fn race_on_a_gpu(device: &str) -> Result<()> {
    // The simulator lacks these two, so their loops and locks are built for a later device that has all their atomics.
    let stand_in = |later| Program::on(Route::Gpu(later), &xelower().spirv(module(device), &["--device", device])?, "");
    let program = match device {
        "skl" => stand_in("pvc"),
        "tgllp" => stand_in("dg2"),
        _ => xelower().program(module(device), Route::Gpu(device), &[]),
    };
    race_everything(device, program?)
}

macro_rules! on_devices {
    ($name:ident, $race:ident: $($device:ident),*) => {
        mod $name {
            $(#[test]
            fn $device() -> super::Result<()> {
                super::$race(stringify!($device))
            })*
        }
    };
}

on_devices!(portable, race_on_the_cpu: skl, tgllp, dg2, pvc);
on_devices!(gpu, race_on_a_gpu: skl, tgllp, dg2, pvc, bmg, ptl);
