//! SPIR-V's builtin variables: the ids and sizes that a work-item can ask for.

use rspirv::spirv::{BuiltIn, Capability};

use crate::target::features::{Feature, THREAD_QUERIES};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    /// What follows `__spirv_BuiltIn` in its symbol.
    pub name: &'static str,
    pub number: u32,
    pub layout: Layout,
    pub feature: Feature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// An `i64` for each of three dimensions, with what OpenCL gives for any further one.
    Dimensions { beyond: u32 },
    /// One integer of this width.
    Scalar(u32),
    /// Four `i32`, with a bit for each work-item of the sub-group.
    Mask,
}

const VARIABLES: &[(&str, Layout)] = &[
    ("GlobalInvocationId LocalInvocationId WorkgroupId GlobalOffset", Layout::Dimensions { beyond: 0 }),
    ("GlobalSize WorkgroupSize EnqueuedWorkgroupSize NumWorkgroups", Layout::Dimensions { beyond: 1 }),
    ("GlobalLinearId LocalInvocationIndex", Layout::Scalar(64)),
    ("WorkDim SubgroupSize SubgroupMaxSize NumSubgroups NumEnqueuedSubgroups", Layout::Scalar(32)),
    ("SubgroupId SubgroupLocalInvocationId SubDeviceIDINTEL GlobalHWThreadIDINTEL", Layout::Scalar(32)),
    ("SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask", Layout::Mask),
];

impl Variable {
    pub const PREFIX: &str = "__spirv_BuiltIn";

    pub fn named(wanted: &str) -> Option<Self> {
        let wanted = wanted.trim_end_matches("KHR");
        let mut all = VARIABLES.iter().flat_map(|&(names, layout)| names.split(' ').map(move |name| (name, layout)));
        let (name, layout) = all.find(|&(name, _)| name == wanted)?;
        let (number, feature) = match (name, layout) {
            ("SubDeviceIDINTEL", _) => (6135, THREAD_QUERIES),
            ("GlobalHWThreadIDINTEL", _) => (6136, THREAD_QUERIES),
            (_, Layout::Mask) => (name.parse::<BuiltIn>().ok()? as u32, Feature::of(Capability::GroupNonUniformBallot)),
            _ => (name.parse::<BuiltIn>().ok()? as u32, Feature::of(Capability::Kernel)),
        };
        Some(Self { name, number, layout, feature })
    }

    /// The width of an element, and how many there are.
    pub fn elements(self) -> (u32, u32) {
        match self.layout {
            Layout::Dimensions { .. } => (64, 3),
            Layout::Scalar(bits) => (bits, 1),
            Layout::Mask => (32, 4),
        }
    }
}
