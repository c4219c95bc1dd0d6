//! Gives each kernel that reaches `extern __shared__` arrays a last parameter, which is where they all start.
//!
//! Other functions find that address in a local variable, which every work-item sets as it enters the kernel.

use crate::{
    analysis::{
        call_graph::{callers_of, using_instructions},
        kernel_arguments::DYNAMIC_SHARED_ATTRIBUTE,
        local_memory::is_dynamic,
    },
    ir::{Builder, Function, Global, Map, Module, Set, Slot, Space, Value},
    rebuild::{
        constants::expand_constants,
        signature::{add_kernel_parameter, wrap_called_kernels},
    },
    session::Session,
};

/// Programs cast the array to whatever they need, up to a vector of four words.
const LEAST_ALIGNMENT: u64 = 16;

pub fn run<'ir>(module: Module<'ir>, _: &mut Session<'_>) {
    let arrays: Vec<_> = module.globals().into_iter().filter(|&it| it.is_declaration() && is_dynamic(it)).collect();
    if arrays.is_empty() || module.kernels().is_empty() {
        return;
    }
    wrap_called_kernels(module, |_| true);
    let users: Set<_> = arrays.iter().flat_map(|array| using_instructions(**array)).map(Value::function).collect();
    let (kernels, helpers): (Vec<Function<'ir>>, Vec<_>) =
        module.definitions().into_iter().filter(|it| users.contains(it)).partition(|it| it.is_kernel());
    for &function in kernels.iter().chain(&helpers) {
        expand_constants(function, |constant| constant.operands().any(|it| it.as_global().is_some_and(is_dynamic)));
    }

    let reaching_helpers = callers_of(module, helpers.iter().copied());
    let slot = (!helpers.is_empty()).then(|| address_slot(module));
    let mut addresses = Map::default();
    for &helper in &helpers {
        let (builder, slot) = (Builder::before(helper.after_allocas()), slot.expect("a slot"));
        addresses.insert(helper, builder.load(slot.value_type(), *slot));
    }
    for &caller in module.definitions().iter().filter(|it| reaching_helpers.contains(it)) {
        caller.calls().into_iter().chain([*caller]).for_each(|it| it.remove_attributes(Slot::Function, &["memory"]));
    }
    let alignment = arrays.iter().map(|array| array.effective_alignment()).fold(LEAST_ALIGNMENT, u64::max);
    for old in module.kernels().into_iter().filter(|it| users.contains(it) || reaching_helpers.contains(it)) {
        let (index, slot) = (old.parameters().len(), slot.filter(|_| reaching_helpers.contains(&old)));
        let kernel = add_kernel_parameter(old, Space::LOCAL, "dynamic_shared", DYNAMIC_SHARED_ATTRIBUTE);
        kernel.set_int_attribute(Slot::Parameter(index), "align", alignment);
        kernel.remove_attributes(Slot::Function, &["memory"]);
        slot.inspect(|slot| _ = Builder::before(kernel.after_allocas()).store(kernel.parameter(index), **slot));
        addresses.insert(kernel, kernel.parameter(index));
    }
    for array in arrays {
        for used in array.uses().into_iter().filter(|used| used.user.is_instruction()) {
            used.user.set_operand(used.index, addresses[&used.user.function()]);
        }
        array.drop_dead_constant_users();
        if !array.is_used() {
            array.erase_symbol();
        }
    }
}

fn address_slot(module: Module<'_>) -> Global<'_> {
    let slot = module.add_global("dynamic_shared.address", module.context().pointer(Space::LOCAL), Space::LOCAL);
    slot.set_initializer(slot.value_type().undef());
    slot.make_internal();
    slot
}
