//! Rules for global variables.

use super::{Finding, error, refuse, warning};
use crate::{
    dialect,
    ir::{Global, Linkage, Space},
    options::{Options, matches_any},
    target::{legal, mangling::demangle},
};

pub fn check(variable: Global<'_>, options: &Options) -> Option<Finding> {
    let symbol = variable.name();
    let name = demangle(&symbol);
    if variable.linkage() == Linkage::Appending {
        (variable.value_type().member_count() > 0).then_some(())?;
        return error(
            "the device runs no global constructors or destructors",
            "give each variable a constant initialiser, or set it up in a kernel",
        );
    }
    if variable.is_declaration() && symbol.starts_with("__spirv_BuiltIn") {
        return None;
    }
    if variable.is_thread_local() {
        let help = "keep per-work-item data in local variables of the kernel, and pass it down";
        return error(format!("`{name}` is thread-local, which the device does not have"), help);
    }
    if variable.is_declaration() && !matches_any(&options.imports, &symbol) {
        let help = match (variable.space(), dialect::hint_for_undefined(&symbol)) {
            (Space::LOCAL, _) => "give it a size and a definition, or take a local pointer as a kernel parameter",
            (_, Some(hint)) => hint,
            _ => "add the file that defines it as another input, or allow it with `--import GLOB`",
        };
        return error(format!("the variable `{name}` is not defined"), help);
    }
    match variable.space() {
        Space::GLOBAL | Space::CONSTANT => None,
        Space::LOCAL => check_local(variable, &name),
        space => error(
            format!("the variable `{name}` is in {space} memory, which cannot hold a global variable"),
            "put it in global (1), constant (2) or local (3) memory",
        ),
    }
    .or_else(|| refuse(legal::type_obstacle(variable.value_type())))
}

fn check_local(variable: Global<'_>, name: &str) -> Option<Finding> {
    const HELP: &str = "make the initialiser `undef`; have the kernel store the first values, then a barrier";
    let initializer = variable.initializer().filter(|initializer| !initializer.is_undefined())?;
    if !initializer.is_zero() {
        return error(format!("the local variable `{name}` has an initialiser, which the device ignores"), HELP);
    }
    // Kernels clear the lock of `igc-resolve-atomics` themselves.
    (name.split('.').next() != Some("spinlock")).then_some(())?;
    // Several front ends write zero where they mean no value, so this is no error.
    warning(format!("the local variable `{name}` does not start as zero on the device"), HELP)
}
