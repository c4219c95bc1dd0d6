//! Local memory has no initial value, so each kernel copies in, at its entry, those of the variables that it uses.

use crate::{
    analysis::call_graph::{callers_of, using_instructions},
    dialect::machine::is_igc_dump,
    ir::{Global, Module, Slot, Space, Value},
    rebuild::{prologue::run_once_per_group, signature::wrap_called_kernels},
    session::Session,
};

pub fn run<'ir>(module: Module<'ir>, _: &mut Session<'_>) {
    let has_value = |global: &Global<'_>| global.initializer().is_some_and(|value| !is_all_undefined(value));
    let variables: Vec<_> =
        module.globals().into_iter().filter(|it| it.space() == Space::LOCAL).filter(has_value).collect();
    if variables.is_empty() || is_igc_dump(module) {
        return;
    }
    wrap_called_kernels(module, |_| true);
    let with_users = |variable: Global<'ir>| {
        let users = callers_of(module, using_instructions(*variable).into_iter().map(Value::function));
        (variable, users, None)
    };
    let mut variables: Vec<(Global<'_>, _, Option<Global<'_>>)> = variables.into_iter().map(with_users).collect();
    for kernel in module.kernels() {
        let mut used = variables.iter_mut().filter(|(_, users, _)| users.contains(&kernel)).peekable();
        if used.peek().is_none() {
            continue;
        }
        kernel.remove_attributes(Slot::Function, &["memory", "nosync"]);
        run_once_per_group(kernel, "initialize", |builder| {
            for (variable, _, image) in used {
                let image = *image.get_or_insert_with(|| take_initializer(*variable));
                let (size, alignment) = (module.size_of(variable.value_type()), variable.effective_alignment());
                builder.copy_bytes((**variable, alignment), (*image, alignment), builder.int(64, size));
            }
        });
    }
}

fn is_all_undefined(constant: Value<'_>) -> bool {
    constant.constant_leaves().all(Value::is_undefined)
}

/// Moves the initialiser of a local variable to a new one in global memory.
fn take_initializer(variable: Global<'_>) -> Global<'_> {
    let ty = variable.value_type();
    let image = variable.module().add_global(&format!("{}.initial", variable.name()), ty, Space::GLOBAL);
    image.set_initializer(variable.initializer().expect("an initialiser"));
    image.set_read_only(true);
    image.make_internal();
    image.aligned(variable.effective_alignment());
    variable.set_initializer(ty.undef());
    variable.set_read_only(false);
    image
}
