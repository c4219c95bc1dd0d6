//! Rebuilding instructions for operands of another type: one instruction, or all that depend on a value.
//!
//! ```
//! use inkwell::{AddressSpace, context::Context, values::BasicValue};
//! use xelower::rebuild::{Rebuilt, with_operands};
//!
//! let context = Context::create();
//! let (module, builder) = (context.create_module("example"), context.create_builder());
//! let [global, generic] = [1u16, 4].map(|space| context.ptr_type(AddressSpace::from(space)).into());
//! let function = module.add_function("f", context.void_type().fn_type(&[global, generic], false), None);
//! let [narrow, wide] = function.get_params()[..] else { unreachable!() };
//! builder.position_at_end(context.append_basic_block(function, "entry"));
//! let load = builder.build_load(context.i32_type(), wide.into_pointer_value(), "")?.as_instruction_value().unwrap();
//!
//! if let Rebuilt::New(narrow_load) = with_operands(load, &[narrow])? {
//!     builder.insert_instruction(&narrow_load, None);
//! }
//! assert!(module.to_string().contains("load i32, ptr addrspace(1)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod arithmetic;
pub(crate) mod builtin_calls;
pub(crate) mod chain;
pub(crate) mod constants;
pub(crate) mod decorations;
pub(crate) mod image;
pub(crate) mod inline;
pub(crate) mod instruction;
pub(crate) mod memory;
pub(crate) mod opaque;
pub(crate) mod prologue;
pub(crate) mod signature;
pub(crate) mod slots;
pub(crate) mod term;
pub(crate) mod variables;
pub(crate) mod walk;

use std::fmt;

use inkwell::values::{BasicValueEnum, InstructionValue};

use self::instruction::Plan;
use crate::ir::Value;

/// What an instruction becomes on new operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rebuilt<'ctx> {
    /// A new instruction, with no name and in no block. The caller inserts it, or else leaks it.
    New(InstructionValue<'ctx>),
    /// The cast is no longer needed: this operand already has the type that it would give.
    UseOperand(BasicValueEnum<'ctx>),
}

/// Why something cannot be rebuilt. Nothing was built or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CannotRebuild(String);

impl fmt::Display for CannotRebuild {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for CannotRebuild {}

/// Clones `original` with other operands, and derives the result type from them. `original` is not changed.
///
/// `operands` are a phi's incoming values, a call's arguments without the callee, and otherwise all operands.
/// An overloaded intrinsic is redeclared for its new types. A load keeps its result type, and a cast its element
/// type; a `bitcast` scales its lanes with the operand's, and gives a pointer the operand's address space.
///
/// Alignment, ordering, scope, attributes, bundles, flags and metadata are kept, except flags that promise
/// something about integers which have become narrower, and metadata that does not fit the new type.
///
/// # Errors
/// The number or the types of the operands do not fit, the result would be a cast between two named address
/// spaces, or the instruction is a branch or belongs to exception handling.
pub fn with_operands<'ctx>(
    original: InstructionValue<'ctx>,
    operands: &[BasicValueEnum<'ctx>],
) -> Result<Rebuilt<'ctx>, CannotRebuild> {
    let original = Value::from_inkwell(&original);
    let values: Vec<_> = operands.iter().map(Value::from_inkwell).collect();
    let types_of = |values: &[Value<'ctx>]| values.iter().map(|value| value.ty()).collect::<Vec<_>>();
    let Plan::Retype(result) = instruction::plan(original, &values, &types_of(&values))? else {
        return Ok(Rebuilt::UseOperand(operands[0]));
    };
    let new = original.clone_instruction();
    instruction::apply(new, &types_of(&instruction::replaceable_operands(original)), &values, result);
    Ok(Rebuilt::New(new.to_inkwell_instruction()))
}

/// Replaces `old`, an instruction or an argument, with `new`, and rebuilds all that depends on it, in place.
///
/// `new` stands for the same value in another type: a pointer in another address space, the same bits, or a wider
/// integer. It has to be available wherever `old` is used, and may be a cast of `old`. Phis (in cycles too),
/// selects, GEPs, addresses, and comparisons of pointers take the new type. Any other user gets the value cast
/// back. Casts that are no longer needed are erased; `old` itself is left for the caller.
///
/// # Errors
/// A user cannot change and no cast leads back to the old type, or `old` is a constant.
pub fn replace_chain<'ctx>(old: BasicValueEnum<'ctx>, new: BasicValueEnum<'ctx>) -> Result<(), CannotRebuild> {
    let (old, new) = (Value::from_inkwell(&old), Value::from_inkwell(&new));
    let is_placed = |value: Value<'_>| value.enclosing_function().is_some();
    if !is_placed(old) || !(is_placed(new) || new.is_constant()) || !old.uses().iter().all(|slot| is_placed(slot.user))
    {
        return Err(CannotRebuild("the value to replace, its replacement and its users must be in a function".into()));
    }
    if old.ty() == new.ty() {
        old.uses().iter().filter(|slot| slot.user != new).for_each(|slot| slot.user.set_operand(slot.index, new));
        return Ok(());
    }
    if old.ty().space().is_some() != new.ty().space().is_some()
        || (old.ty().space().is_some() && old.ty().lanes() != new.ty().lanes())
    {
        return Err(CannotRebuild(format!("`{}` is not another form of `{}`", new.ty(), old.ty())));
    }
    chain::replace(&[(old, new)]).map(drop)
}
