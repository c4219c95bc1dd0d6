//! Keeps null apart from the addresses of stack slots.
//!
//! IGC prefers to put private memory in scratch space, where two things go wrong:
//! - The first slot of a thread's first lane is at address 0, so `Some(&x)` is `None` there.
//! - A private pointer gets a tag when it becomes generic, and so does null. IGC narrows `select %c, %generic, null`
//!   and casts the result back, so no guard around the cast survives, and `None` is `Some`.
//!
//! Which nulls meet which slots is known only after IGC has inlined, so this pass does not look for them. It makes
//! IGC choose its other layout, a buffer in global memory, for the kernels in which they might. IGC does so if it
//! finds a `ptrtoint` of a private pointer. If it finds an access through a generic pointer, it drops the tags too.
//! Both go in a branch that never runs. Each kernel gets its own, since IGC may compile one again by itself.
//!
//! With no tags it is harmless too that IGC may take a private pointer for its cast; see `moved_casts`.

use crate::{
    analysis::{call_graph::callers_of, private_arrays::widens_private},
    ir::{Builder, Function, Linkage, Module, Opcode, Space, Value},
    rebuild::opaque::dead_branch,
    session::Session,
};

const MARK: &str = "xelower.private_in_global";

pub fn run<'ir>(module: Module<'ir>, _: &mut Session<'_>) {
    let reaching = |test: fn(Value<'ir>) -> bool| {
        callers_of(module, module.instructions().filter(|&it| test(it)).map(Value::function))
    };
    let (widening, naming_null) = (reaching(widens_private), reaching(names_private_null));
    let (loading, comparing) = (reaching(loads_private_pointer), reaching(compares_private_pointers));

    let mut roots = module.definitions();
    roots.retain(|function| function.is_kernel() || function.linkage() != Linkage::Internal);
    roots.retain(|function| !function.instructions().iter().any(|it| it.has_metadata(MARK)));
    for root in roots {
        // Memory that was cleared as bytes holds nulls that no instruction names.
        let compares_loaded = loading.contains(&root) && comparing.contains(&root);
        if widening.contains(&root) || naming_null.contains(&root) || compares_loaded {
            show_to_igc(root, widening.contains(&root));
        }
    }
}

fn is_in(pointer: Value<'_>, space: Space) -> bool {
    pointer.ty().space() == Some(space)
}

fn is_address_in(integer: Value<'_>, space: Space) -> bool {
    integer.is(Opcode::PtrToInt) && is_in(integer.operand(0), space)
}

fn has_null_operand(instruction: Value<'_>, space: Space) -> bool {
    instruction.operands().any(|operand| is_in(operand, space) && operand.is_zero())
}

/// By now every comparison of pointers is one of integers.
fn compares_private_pointers(test: Value<'_>) -> bool {
    test.is(Opcode::ICmp) && test.operands().any(|operand| is_address_in(operand, Space::PRIVATE))
}

fn names_private_null(instruction: Value<'_>) -> bool {
    has_null_operand(instruction, Space::PRIVATE)
        || (compares_private_pointers(instruction) && instruction.operands().any(Value::is_zero))
}

fn loads_private_pointer(load: Value<'_>) -> bool {
    load.is(Opcode::Load) && is_in(load, Space::PRIVATE)
}

fn show_to_igc(function: Function<'_>, generic_access: bool) {
    let builder = Builder::before(function.after_allocas());
    let context = builder.context();
    dead_branch(&builder, |address| {
        // A cast of an `inttoptr` would be folded.
        let private = builder.load(context.pointer(Space::PRIVATE), address).volatile(true);
        let number = builder.cast(Opcode::PtrToInt, private, context.int(64));
        builder.store(number, address).volatile(true).mark(MARK);
        if generic_access {
            let number =
                builder.load(context.int(builder.module().pointer_bits(Space::GENERIC)), address).volatile(true);
            builder.load(context.int(8), builder.reinterpret(number, context.pointer(Space::GENERIC))).volatile(true);
        }
    });
}
