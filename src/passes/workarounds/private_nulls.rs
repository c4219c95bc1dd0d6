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
//! A `to_private` anywhere in the module brings the tags back. IGC then keeps null as it is, but only in the functions
//! that it visits after it has met the first such call. So in such a module each function gets one too.

use crate::{
    analysis::{call_graph::callers_of, pointers::tested_space},
    ir::{Builder, Function, Linkage, Module, Opcode, Slot, Space, Value},
    rebuild::opaque::dead_branch,
    session::Session,
    target::spirv::try_cast,
};

const MARK: &str = "xelower.private_in_global";
/// IGC inlines a function of up to this many instructions, however large the kernel grows.
const ALWAYS_INLINED: usize = 100;

pub fn run<'ir>(module: Module<'ir>, _: &mut Session<'_>) {
    let reaching = |test: fn(Value<'ir>) -> bool| {
        callers_of(module, module.instructions().filter(|&it| test(it)).map(Value::function))
    };
    let (widening, seeing_generic) = (reaching(widens_private), reaching(sees_generic_address));
    let (naming_null, loading, comparing) =
        (reaching(names_private_null), reaching(loads_private_pointer), reaching(compares_private_pointers));
    let tests_private = module.instructions().any(|call| tested_space(call).is_some_and(|it| it != Space::LOCAL));

    let mut functions = module.definitions();
    functions.retain(|function| !function.instructions().iter().any(|it| it.has_metadata(MARK)));
    for function in functions {
        if function.is_kernel() || function.linkage() != Linkage::Internal {
            let may_be_tagged = widening.contains(&function) && seeing_generic.contains(&function);
            // Memory that was cleared as bytes holds nulls that no instruction names.
            let compares_loaded = loading.contains(&function) && comparing.contains(&function);
            if may_be_tagged || naming_null.contains(&function) || compares_loaded {
                show_to_igc(function, may_be_tagged, may_be_tagged && tests_private);
            }
        } else if tests_private && !widening.is_empty() && may_stay_a_call(function) {
            // IGC narrows a generic parameter, and casts it back in the callee.
            let takes_generic = function.parameters().into_iter().any(|it| is_in(it, Space::GENERIC));
            if takes_generic || widening.contains(&function) || seeing_generic.contains(&function) {
                show_to_igc(function, true, true);
            }
        }
    }
}

fn may_stay_a_call(function: Function<'_>) -> bool {
    function.has_attribute(Slot::Function, "noinline") || function.instructions().len() > ALWAYS_INLINED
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

fn widens_private(cast: Value<'_>) -> bool {
    cast.is(Opcode::AddrSpaceCast) && is_in(cast.operand(0), Space::PRIVATE)
}

/// By now every comparison of pointers is one of integers.
fn sees_generic_address(instruction: Value<'_>) -> bool {
    is_address_in(instruction, Space::GENERIC)
        || has_null_operand(instruction, Space::GENERIC)
        || tested_space(instruction).is_some()
}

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

fn show_to_igc(function: Function<'_>, generic_access: bool, private_test: bool) {
    let builder = Builder::before(function.after_allocas());
    let context = builder.context();
    dead_branch(&builder, |address| {
        let unknown_pointer = |space| {
            let number = builder.load(context.int(builder.module().pointer_bits(space)), address).volatile(true);
            builder.reinterpret(number, context.pointer(space))
        };
        let keep = |pointer| {
            let number = builder.cast(Opcode::PtrToInt, pointer, context.int(64));
            builder.store(number, address).volatile(true).mark(MARK);
        };
        // A cast of an `inttoptr` would be folded.
        keep(builder.load(context.pointer(Space::PRIVATE), address).volatile(true));
        if generic_access {
            let generic = unknown_pointer(Space::GENERIC);
            builder.load(context.int(8), generic).volatile(true);
            if private_test {
                keep(try_cast(&builder, generic, Space::PRIVATE));
            }
        }
    });
}
