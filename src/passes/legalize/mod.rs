//! Rewrites what LLVM's SPIR-V back end or IGC lacks, or gets wrong, into what [`crate::legal`] lists.
//!
//! Each stage may write code that a later stage takes apart, so it works in whatever types are natural:
//! `umul.with.overflow.i64` becomes an `i128` product, and that becomes `mul` and `mul_hi`. Code that is legal
//! stays as it is, and so does code that cannot be rewritten, for `xe-check` to report.

mod attributes;
mod bfloat;
mod booleans;
mod builtins;
mod control_flow;
mod extensions;
mod folding;
mod freeze;
mod initializers;
mod intrinsics;
mod layout;
mod library;
mod opencl;
mod pointees;
mod pointers;
mod split;
mod storage;
mod wide;

use crate::{
    ir::{Builder, Function, Module, Opcode, Type, Value},
    rebuild::{constants::expand_constants, indirect_calls},
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    indirect_calls::make_direct(module, session);
    let options = session.options;
    let fp64 = options.capabilities().fp64;
    module.definitions().into_iter().for_each(|function| function.remove_unreachable_blocks());
    expand_constant_expressions(module);
    freeze::remove(module);

    library::replace_calls(module, options);
    builtins::mend(module, fp64);
    intrinsics::expand(module);

    split::split(module, options, &split::Aggregates);
    split::split(module, options, &split::Vectors);
    rewrite_each(module, bfloat::expand);
    rewrite_each(module, |instruction| wide::expand(instruction).or_else(|| opencl::expand_remainder(instruction)));
    split::split(module, options, &split::Carriers { fp64 });
    expand_constant_expressions(module);
    split::split(module, options, &split::Integers);

    storage::retype(module, fp64);
    pointers::keep_null_through_casts(module);
    rewrite_each(module, |instruction| booleans::expand(instruction).or_else(|| pointers::expand(instruction)));
    // In the order of the mended blocks, an operand is folded before its user.
    module.definitions().into_iter().for_each(control_flow::mend);
    rewrite_each(module, folding::fold);
    rewrite_each(module, extensions::mask_truncation);
    expand_constant_expressions(module);
    pointees::settle(module);
    attributes::drop_harmful(module, options);
}

/// Constants hide operations from the stages, and the back end gets many of them wrong. The builder folds
/// operations on addresses of variables into new ones, so this runs more than once.
fn expand_constant_expressions(module: Module<'_>) {
    for function in module.definitions() {
        pointers::fold_null_casts(function);
        expand_constants(function, Value::is_constant_expression);
    }
}

/// Replaces each instruction for which `rewrite` builds another value.
fn rewrite_each<'ir>(module: Module<'ir>, mut rewrite: impl FnMut(Value<'ir>) -> Option<Value<'ir>>) {
    for instruction in module.instructions() {
        if let Some(new) = rewrite(instruction) {
            instruction.replace_with(new);
        }
    }
}

/// Replaces each call of a declaration for which `rewrite` builds another value, and drops the declaration with
/// its last call. For a call with no result, any value will do.
fn replace_calls<'ir>(declaration: Function<'ir>, mut rewrite: impl FnMut(Value<'ir>) -> Option<Value<'ir>>) {
    let calls = declaration.calls();
    for &call in calls.iter().filter(|call| call.is(Opcode::Call)) {
        match rewrite(call) {
            Some(_) if call.ty().is_void() => call.erase(),
            Some(new) => call.replace_with(new),
            None => {}
        }
    }
    if !calls.is_empty() && !declaration.is_used() {
        declaration.erase_symbol();
    }
}

/// A copy of an instruction, flags and all, on other operands.
fn rebuilt<'ir>(builder: &Builder<'ir>, model: Value<'ir>, operands: &[Value<'ir>], ty: Type<'ir>) -> Value<'ir> {
    let copy = model.clone_instruction();
    operands.iter().enumerate().for_each(|(index, &operand)| copy.set_operand(index, operand));
    if ty != model.ty() {
        copy.set_type(ty);
        ["range", "nofpclass"].iter().for_each(|kind| copy.drop_metadata(kind));
    }
    builder.insert(copy)
}

/// The lane of a vector, or a scalar that stands for every lane.
fn lane_of<'ir>(builder: &Builder<'ir>, value: Value<'ir>, lane: u32) -> Value<'ir> {
    if value.ty().lanes().is_some() { builder.extract(value, lane.into()) } else { value }
}

/// The width of a scalar integer.
#[track_caller]
fn width(value: Value<'_>) -> u32 {
    value.ty().int_bits().expect("an integer")
}

/// The alignment of what lies `offset` bytes after an address with this one.
fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros()
}

/// Whether the instruction is a load or store that may be done in pieces.
fn is_plain_access(instruction: Value<'_>) -> bool {
    matches!(instruction.opcode(), Some(Opcode::Load | Opcode::Store)) && instruction.ordering().is_none()
}

/// The memory that a load or store touches, to be accessed in pieces.
struct Access<'a, 'ir> {
    builder: &'a Builder<'ir>,
    whole: Value<'ir>,
}

impl<'ir> Access<'_, 'ir> {
    fn address(&self, offset: u64) -> Value<'ir> {
        self.builder.byte_offset(self.whole.address().expect("an access"), self.builder.int(64, offset))
    }

    fn like_whole(&self, piece: Value<'ir>, offset: u64) -> Value<'ir> {
        piece.aligned(alignment_at(self.whole.alignment(), offset)).volatile(self.whole.is_volatile())
    }

    fn load(&self, ty: Type<'ir>, offset: u64) -> Value<'ir> {
        self.like_whole(self.builder.load(ty, self.address(offset)), offset)
    }

    fn store(&self, value: Value<'ir>, offset: u64) -> Value<'ir> {
        self.like_whole(self.builder.store(value, self.address(offset)), offset)
    }
}
