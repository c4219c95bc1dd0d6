//! The machine that a module was compiled for, and what its address spaces mean.

use crate::{
    analysis::kernel_arguments::has_flat_parameter,
    ir::{Linkage, Module, Opcode, Space, Value},
};

/// The section that asks for local memory, in a language that has no address spaces.
pub const LOCAL_SECTION: &str = ".local";

/// An undefined array of no bytes by this name is the local memory whose size each launch chooses.
pub const DYNAMIC_LOCAL: &str = "xelower_dynamic_local";

/// A kernel calls these to require its sizes: `void (i32, i32, i32)` and `void (i32)`.
pub const REQUIRE_WORK_GROUP_SIZE: &str = "xelower_require_work_group_size";
pub const REQUIRE_SUB_GROUP_SIZE: &str = "xelower_require_sub_group_size";

/// What a module was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    /// SPIR or SPIR-V.
    Device,
    /// NVPTX or AMDGPU, which number their spaces much as SPIR-V does.
    OtherGpu,
    Host,
}

impl Machine {
    pub fn of(module: Module<'_>) -> Self {
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| module.triple().starts_with(prefix));
        match () {
            () if starts_with(&["spir", "igil"]) || is_igc_dump(module) => Self::Device,
            () if starts_with(&["nvptx", "amdgcn"]) => Self::OtherGpu,
            () => Self::Host,
        }
    }

    /// The device's name for one of this machine's spaces.
    pub fn translate(self, space: Space) -> Space {
        match (self, space.0) {
            (_, 0) => Space::GENERIC,
            // Their constant memory is inside their generic space. SPIR-V's is not.
            (Self::OtherGpu, 4) => Space::GLOBAL,
            (Self::OtherGpu, 5) => Space::PRIVATE,
            // Julia tells pointers to its heap apart by these.
            (Self::Host, 10..=13) => Space::GENERIC,
            _ => space,
        }
    }
}

/// Whether space 0 of this module can point to any memory. With a device triple, something has to show that it does.
pub fn is_flat(module: Module<'_>) -> bool {
    if Machine::of(module) != Machine::Device {
        return true;
    }
    let is_private = |value: Value<'_>| value.ty().space() == Some(Space::PRIVATE);
    let flat_parameter = module.kernels().into_iter().any(has_flat_parameter);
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
