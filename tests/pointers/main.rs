//! Address-space inference and the rebuilder under it.

mod generated;
mod rebuilder;
mod scale;

use inkwell::{context::Context, memory_buffer::MemoryBuffer, module::Module};
use xelower_harness::{Launch, Programs, Result, Xelower, ocloc};

const HEADER: &str = "target triple = \"spirv64-unknown-unknown\"\n";

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

fn parse<'ctx>(context: &'ctx Context, text: &str) -> Module<'ctx> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(format!("{text}\0").as_bytes(), "test");
    context.create_module_from_ir(buffer).unwrap_or_else(|error| panic!("{error}"))
}

/// Builds a module for two GPUs with the older IGC, and readies it to run on both routes.
fn build_everywhere(module: &str) -> Result<Programs> {
    for device in ["dg2", "pvc"] {
        ocloc(&xelower().spirv(module, &["--device", device])?, device)?.expect_kernels(&["k"])?;
    }
    xelower().programs(module, &[])
}

#[test]
fn a_phi_of_mixed_origins_takes_the_private_edge() -> Result<()> {
    let launch = Launch::new("k").local(4).local(4).value(2).buffer(&[0]);
    assert_eq!(build_everywhere(include_str!("../cases/mixed-phi.ll"))?.run(&launch)?.buffer::<i32>(3), [7]);
    Ok(())
}

#[test]
fn a_cast_of_null_is_null() -> Result<()> {
    let mut program = build_everywhere(include_str!("../cases/null-cast.ll"))?;
    assert_eq!(program.run(&Launch::new("k").null().buffer(&[9]))?.buffer::<i32>(1), [1]);
    assert_eq!(program.run(&Launch::new("k").buffer(&[0]).buffer(&[9]))?.buffer::<i32>(1), [0]);
    Ok(())
}

#[test]
fn a_constant_pointer_can_become_generic() -> Result<()> {
    let kernel = "
        @table = internal addrspace(2) constant [2 x i32] [i32 11, i32 22]
        define spir_kernel void @k(ptr addrspace(1) %out, i32 %from_table) {
          %own = alloca [2 x i32]
          store [2 x i32] [i32 33, i32 44], ptr %own
          %private = addrspacecast ptr %own to ptr addrspace(4)
          %constant = addrspacecast ptr addrspace(2) @table to ptr addrspace(4)
          %which = icmp ne i32 %from_table, 0
          %base = select i1 %which, ptr addrspace(4) %constant, ptr addrspace(4) %private
          %second = getelementptr i32, ptr addrspace(4) %base, i64 1
          %value = load i32, ptr addrspace(4) %second
          store i32 %value, ptr addrspace(1) %out
          ret void
        }";
    let mut program = build_everywhere(&[HEADER, kernel].concat())?;
    for (from_table, expected) in [(0, 44), (1, 22)] {
        assert_eq!(program.run(&Launch::new("k").buffer(&[0]).value(from_table))?.buffer::<i32>(0), [expected]);
    }
    Ok(())
}
