//! GenISA, the intrinsics of Intel's GPU compiler, and the `__builtin_IB_*` functions that stand for them.

pub(crate) mod builtin;
pub(crate) mod intrinsic;

use inkwell::{module::Module, values::FunctionValue};

pub(crate) use self::intrinsic::unsupported_atomic;
use crate::ir::{self, Space};

/// Declares `ptr addrspace(N) @llvm.genx.GenISA.GetBufferPtr.pN(i32 index, i32 buffer_type)`, which gives the
/// base of a bound buffer as a pointer into `address_space`. No pass calls it.
pub fn get_buffer_ptr<'ctx>(module: &Module<'ctx>, address_space: u32) -> FunctionValue<'ctx> {
    intrinsic::get_buffer_ptr(ir::Module::from_inkwell(module), Space(address_space)).to_inkwell()
}
