//! Turns a module for a machine with one address space into a module for the device.
//!
//! On the device, space 0 is private memory. In a flat module it means "anywhere", which the device calls generic:
//!
//! ```llvm
//! %slot = alloca i32                  %slot = alloca i32
//!                              =>     %flat = addrspacecast ptr %slot to ptr addrspace(4)
//! call void @f(ptr %slot)             call spir_func void @f(ptr addrspace(4) %flat)
//! ```
//!
//! Kernel parameters become generic like all others. `xe-kernel-abi` makes them global, and inference then narrows
//! the rest.

mod attributes;
mod calls;
mod layout;
mod printed;
mod retype;
mod variables;

use crate::{
    analysis::kernel_arguments::has_flat_parameter,
    diagnostic::Diagnostic,
    dialect::machine::{Machine, is_flat, is_igc_dump},
    ir::{Module, Space},
    session::Session,
    target::DEVICE_TRIPLE,
};

/// Gives any module the device's triple and layout, and a flat one generic pointers.
pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if is_igc_dump(module) || !check_machine(module, session) {
        return;
    }
    let (machine, flat) = (Machine::of(module), is_flat(module));
    layout::adopt_device_layout(module, machine, session);
    if machine != Machine::Device {
        module.set_triple(DEVICE_TRIPLE);
    }
    printed::move_to_constant_memory(module, session);
    if flat {
        attributes::drop_host_details(module);
        retype::retype(module, machine);
    }
}

/// As [`run`], if a kernel takes a flat pointer. Its signature cannot change unless the whole module does.
pub fn run_for_flat_kernels(module: Module<'_>, session: &mut Session<'_>) {
    if module.kernels().into_iter().any(has_flat_parameter) {
        run(module, session);
    }
}

/// Refuses a module whose bytes the device would read differently.
fn check_machine(module: Module<'_>, session: &mut Session<'_>) -> bool {
    let (triple, layout) = (module.triple(), module.data_layout());
    let architecture = triple.split('-').next().unwrap_or_default();
    let has_narrow_name =
        ["spir", "nvptx", "i386", "i486", "i586", "i686", "arm"].contains(&architecture) || architecture.contains("32");
    let problem = if layout.split('-').any(|part| part == "E") {
        "is big-endian"
    } else if module.pointer_bits(Space::PRIVATE) != 64 || (layout.is_empty() && has_narrow_name) {
        "does not have 64-bit pointers"
    } else {
        return true;
    };
    let message = format!("the module's target, `{triple}`, {problem}");
    session.report(Diagnostic::error(message).help("compile for a 64-bit little-endian target: x86_64 or spirv64"));
    false
}
