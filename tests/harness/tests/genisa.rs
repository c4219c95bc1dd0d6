//! Checks the GenISA model against values worked out from the operation numbers' meanings.

use half::{bf16, f16};
use xelower_harness::{Launch, Program, Result, genisa};

#[derive(Debug)]
enum Operation {
    Number(u32),
    /// A compare-exchange that stores this constant.
    Exchange(&'static str),
}
use Operation::{Exchange, Number};

/// A type, an operation, and the bits of the cell, the operand and the cell afterwards.
type Case = (&'static str, Operation, [u64; 3]);

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (ty, first) in [("i16", 0), ("i32", 0), ("i64", 25)] {
        // The cell holds -6 and the operand is 3.
        let results = [(0, -3), (1, -9), (2, -5), (3, -7), (6, 3), (8, 2), (9, -5), (10, -7)];
        for (number, after) in results.into_iter().chain([(11, -6), (12, 3), (13, -6), (14, 3)]) {
            cases.push((ty, Number(first + number), [-6i64, 3, after].map(|n| n as u64)));
        }
        cases.push((ty, Exchange("9"), [5, 5, 9]));
        cases.push((ty, Exchange("9"), [5, 4, 5]));
    }
    let mut floats = |ty, [min, max, add, sub]: [u32; 4], bits: fn(f64) -> u64| {
        for (number, values) in [
            (min, [1.5, -2.0, -2.0]),
            (min, [1.5, f64::NAN, 1.5]),
            (max, [1.5, -2.0, 1.5]),
            (max, [f64::NAN, -2.0, -2.0]),
            (add, [1.5, -2.0, -0.5]),
            (sub, [1.5, -2.0, 3.5]),
        ] {
            cases.push((ty, Number(number), values.map(bits)));
        }
        if ty != "i16" {
            cases.push((ty, Exchange("2.0"), [-0.0, 0.0, 2.0].map(bits)));
            cases.push((ty, Exchange("2.0"), [f64::NAN; 3].map(bits)));
        }
    };
    floats("half", [16, 17, 19, 20], |x| f16::from_f64(x).to_bits().into());
    floats("float", [16, 17, 19, 20], |x| (x as f32).to_bits().into());
    floats("double", [16, 17, 21, 22], f64::to_bits);
    floats("i16", [41, 42, 44, 45], |x| bf16::from_f64(x).to_bits().into());
    cases
}

fn suffix_and_size(ty: &str) -> (&'static str, usize) {
    let types = [("i16", "i16", 2), ("i32", "i32", 4), ("i64", "i64", 8)];
    let floats = [("half", "f16", 2), ("float", "f32", 4), ("double", "f64", 8)];
    let (_, suffix, size) = types.into_iter().chain(floats).find(|row| row.0 == ty).unwrap();
    (suffix, size)
}

/// Applies a case to the second element of a copy of `%cells` in local memory, and then to
/// `%cells` itself. The pointer operand is left at the first element, where it must be ignored.
fn kernel(index: usize, (ty, operation, _): &Case) -> String {
    let (families, last) = match operation {
        Number(number) => (["float", "int"], format!("i32 {number}")),
        Exchange(value) => (["fcmpxchg", "icmpxchg"], format!("{ty} {value}")),
    };
    let family = families[usize::from(ty.starts_with('i'))];
    let name = format!("@llvm.genx.GenISA.{family}atomicraw");
    let suffix = suffix_and_size(ty).0;
    format!(
        "define spir_kernel void @k{index}(ptr addrspace(1) %cells, ptr addrspace(3) %copy, ptr addrspace(1) %out) {{
          %operand = load {ty}, ptr addrspace(1) %out
          %cell = getelementptr {ty}, ptr addrspace(1) %cells, i64 1
          %local = getelementptr {ty}, ptr addrspace(3) %copy, i64 1
          %before = load {ty}, ptr addrspace(1) %cell
          store {ty} %before, ptr addrspace(3) %local
          %address = ptrtoint ptr addrspace(3) %local to i32
          %x = call {ty} {name}.{suffix}.p3.i32(ptr addrspace(3) %copy, i32 %address, {ty} %operand, {last})
          %after = load {ty}, ptr addrspace(3) %local
          store {ty} %after, ptr addrspace(1) %out
          %old = call {ty} {name}A64.{suffix}.p1.p1(ptr addrspace(1) %cells, ptr addrspace(1) %cell, {ty} %operand, {last})
          %second = getelementptr {ty}, ptr addrspace(1) %out, i64 1
          store {ty} %old, ptr addrspace(1) %second
          ret void
        }}\n"
    )
}

#[test]
fn each_operation_gives_its_value_in_both_memories() -> Result<()> {
    let cases = cases();
    let module: String = cases.iter().enumerate().map(|(i, case)| kernel(i, case)).collect();
    let mut program = Program::build(&genisa::modelled_spirv(&module)?)?;
    for (index, case @ (ty, _, [cell, operand, after])) in cases.iter().enumerate() {
        let size = suffix_and_size(ty).1;
        let pair = |a: u64, b: u64| [&a.to_le_bytes()[..size], &b.to_le_bytes()[..size]].concat();
        let launch = Launch::new(&format!("k{index}")).buffer(&pair(77, *cell)).local(16);
        let results = program.run(&launch.buffer(&pair(*operand, 0)))?;
        assert_eq!(results.buffer::<u8>(0), pair(77, *after), "global {case:?}");
        assert_eq!(results.buffer::<u8>(2), pair(*after, *cell), "local and old {case:?}");
    }
    Ok(())
}

#[test]
fn racing_work_items_lose_no_update() -> Result<()> {
    let module = "define spir_kernel void @k(ptr addrspace(1) %p) {
          %id = call i32 @__builtin_IB_get_local_id_y()
          %cell = getelementptr i16, ptr addrspace(1) %p, i32 %id
          %old = call i16 @llvm.genx.GenISA.intatomicrawA64.i16.p1.p1(ptr addrspace(1) %cell, ptr addrspace(1) %cell, i16 1, i32 0)
          ret void
        }";
    let launch = Launch::new("k").buffer(&[0u16; 2]).global_size([1_000_000, 2]).local_size([4, 2]);
    let after = Program::build(&genisa::modelled_spirv(module)?)?.run(&launch)?;
    assert_eq!(after.buffer::<u16>(0), [(1_000_000 % 65_536) as u16; 2]);
    Ok(())
}

#[test]
fn an_operation_that_does_not_fit_its_type_is_refused() {
    for (ty, number) in [("i64", 0), ("i32", 25), ("i32", 19), ("double", 19), ("float", 0)] {
        let module = kernel(0, &(ty, Number(number), [0; 3]));
        assert!(genisa::model(&module).is_err(), "{ty} {number}");
    }
}
