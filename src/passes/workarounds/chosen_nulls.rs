//! IGC splits a load through a choice of two private pointers into a load from each, with a predicate. If one is a
//! constant, such as null and a field's offset, it is loaded once for the thread, even if only idle lanes chose it.
//! That reads the first page of memory, which may be unmapped.
//!
//! So a zero that IGC does not know is added to a choice that may give a constant. Comparisons keep the choice itself.

use crate::{
    analysis::private_arrays::may_be_private,
    ir::{Builder, Module, Opcode, Use, Value},
    rebuild::opaque,
    session::Session,
};

const MARK: &str = "xelower.hidden_choice";

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        let mut choices = function.instructions();
        choices.retain(|&it| may_give_a_constant(it) && it.uses().iter().any(may_lead_to_a_load));
        if choices.is_empty() {
            continue;
        }
        let zero = opaque::zero(&Builder::before(function.after_allocas()));
        for choice in choices {
            let uses: Vec<_> = choice.uses().into_iter().filter(may_lead_to_a_load).collect();
            let hidden = Builder::after(choice).byte_offset(choice, zero);
            hidden.mark(MARK);
            uses.into_iter().for_each(|used| used.user.set_operand(used.index, hidden));
        }
    }
}

fn may_give_a_constant(choice: Value<'_>) -> bool {
    let is_number = |pointer: Value<'_>| {
        let pointer = pointer.without_pointer_casts();
        pointer.ty().is_pointer()
            && (pointer.is_zero() || (pointer.is(Opcode::IntToPtr) && pointer.operand(0).is_constant()))
    };
    matches!(choice.opcode(), Some(Opcode::Phi | Opcode::Select))
        && may_be_private(&choice)
        && choice.operands().any(is_number)
}

fn may_lead_to_a_load(used: &Use<'_>) -> bool {
    !used.user.is(Opcode::PtrToInt) && !used.user.has_metadata(MARK)
}
