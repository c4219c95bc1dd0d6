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
mod retype;
mod variables;

pub use self::layout::DEVICE_LAYOUT;
use crate::{
    diagnostic::Diagnostic,
    ir::{Linkage, Module, Opcode, Slot, Value},
    session::Session,
    space::Space,
};

pub const DEVICE_TRIPLE: &str = "spirv64-unknown-unknown";

/// What a module was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    /// SPIR or SPIR-V.
    Device,
    /// NVPTX or AMDGPU, which number their spaces much as SPIR-V does.
    OtherGpu,
    Host,
}

impl Origin {
    fn of(module: Module<'_>) -> Self {
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| module.triple().starts_with(prefix));
        match () {
            () if starts_with(&["spir", "igil"]) || is_igc_dump(module) => Self::Device,
            () if starts_with(&["nvptx", "amdgcn"]) => Self::OtherGpu,
            () => Self::Host,
        }
    }

    /// The device's name for one of this origin's spaces.
    fn translate(self, space: Space) -> Space {
        match (self, space.0) {
            (_, 0) => Space::GENERIC,
            // Their constant memory is inside their generic space. SPIR-V's is not.
            (Self::OtherGpu, 4) => Space::GLOBAL,
            (Self::OtherGpu, 5) => Space::PRIVATE,
            _ => space,
        }
    }
}

/// Gives any module the device's triple and layout, and a flat one generic pointers.
pub fn move_to_device(module: Module<'_>, session: &mut Session<'_>) {
    if is_igc_dump(module) || !check_machine(module, session) {
        return;
    }
    let (origin, flat) = (Origin::of(module), is_flat(module));
    layout::adopt_device_layout(module, origin, session);
    if origin != Origin::Device {
        module.set_triple(DEVICE_TRIPLE);
    }
    if flat {
        attributes::drop_host_details(module);
        retype::retype(module, origin, session);
    }
}

/// Whether space 0 of this module can point to any memory. With a device triple, something has to show that it does.
pub fn is_flat(module: Module<'_>) -> bool {
    if Origin::of(module) != Origin::Device {
        return true;
    }
    let is_private = |value: Value<'_>| value.ty().space() == Some(Space::PRIVATE);
    let flat_parameter = module.kernels().into_iter().any(|kernel| {
        let mut parameters = kernel.parameters().into_iter().enumerate();
        parameters.any(|(at, parameter)| is_private(parameter) && !kernel.has_attribute(Slot::Parameter(at), "byval"))
    });
    let flat_variable =
        module.globals().into_iter().any(|global| is_private(*global) && global.linkage() != Linkage::Appending);
    let is_flat_cast = |cast: Value<'_>| {
        let spaces = cast.is(Opcode::AddrSpaceCast).then(|| [cast.ty().space(), cast.operand(0).ty().space()]);
        spaces.is_some_and(|spaces| spaces.contains(&Some(Space::PRIVATE)) && !spaces.contains(&Some(Space::GENERIC)))
    };
    let casts_variable =
        || module.globals().iter().any(|global| global.uses().iter().any(|slot| is_flat_cast(slot.user)));
    !is_igc_dump(module)
        && (flat_parameter || flat_variable || casts_variable() || module.instructions().any(is_flat_cast))
}

/// IGC gives kernels hidden private parameters, and has layouts of its own.
pub fn is_igc_dump(module: Module<'_>) -> bool {
    !module.named_metadata("igc.functions").is_empty()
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
