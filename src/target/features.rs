//! SPIR-V's versions, and the capabilities that a kernel can have, each with its extension and its first version.

use std::str::FromStr;

use rspirv::spirv::Capability::{self, *};

/// A capability, and what a module that declares it has to say besides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub capability: u32,
    pub extension: Option<&'static str>,
    /// The least minor version of SPIR-V that has it.
    pub since: u8,
}

/// The capabilities of OpenCL's environment, by the minor version that brought them.
const CORE: &[(u8, &[Capability])] = &[
    (0, &[Addresses, Linkage, Kernel, Vector16, Float16Buffer, Float16, Float64, Int8, Int16, Int64, Int64Atomics]),
    (0, &[ImageBasic, ImageReadWrite, ImageMipmap, Sampled1D, SampledBuffer, LiteralSampler]),
    (0, &[Pipes, Groups, DeviceEnqueue, GenericPointer]),
    (1, &[SubgroupDispatch, NamedBarrier]),
    (3, &[GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot]),
    (3, &[GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad]),
];

const EXTENDED: &[(&str, &[Capability])] = &[
    ("SPV_EXT_arithmetic_fence", &[ArithmeticFenceEXT]),
    ("SPV_EXT_shader_atomic_float16_add", &[AtomicFloat16AddEXT]),
    ("SPV_EXT_shader_atomic_float_add", &[AtomicFloat32AddEXT, AtomicFloat64AddEXT]),
    ("SPV_EXT_shader_atomic_float_min_max", &[AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT]),
    ("SPV_INTEL_2d_block_io", &[Subgroup2DBlockIOINTEL, Subgroup2DBlockTransformINTEL, Subgroup2DBlockTransposeINTEL]),
    ("SPV_INTEL_bfloat16_conversion", &[BFloat16ConversionINTEL]),
    ("SPV_INTEL_bindless_images", &[BindlessImagesINTEL]),
    ("SPV_INTEL_cache_controls", &[CacheControlsINTEL]),
    (
        "SPV_INTEL_device_side_avc_motion_estimation",
        &[
            SubgroupAvcMotionEstimationINTEL,
            SubgroupAvcMotionEstimationIntraINTEL,
            SubgroupAvcMotionEstimationChromaINTEL,
        ],
    ),
    ("SPV_INTEL_global_variable_host_access", &[GlobalVariableHostAccessINTEL]),
    ("SPV_INTEL_maximum_registers", &[RegisterLimitsINTEL]),
    ("SPV_INTEL_media_block_io", &[SubgroupImageMediaBlockIOINTEL]),
    ("SPV_INTEL_split_barrier", &[SplitBarrierINTEL]),
    ("SPV_INTEL_subgroup_buffer_prefetch", &[SubgroupBufferPrefetchINTEL]),
    ("SPV_INTEL_subgroup_matrix_multiply_accumulate", &[SubgroupMatrixMultiplyAccumulateINTEL]),
    ("SPV_INTEL_subgroups", &[SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, SubgroupImageBlockIOINTEL]),
    ("SPV_INTEL_tensor_float32_conversion", &[TensorFloat32RoundingINTEL]),
    ("SPV_INTEL_ternary_bitwise_function", &[TernaryBitwiseFunctionINTEL]),
    ("SPV_KHR_bit_instructions", &[BitInstructions]),
    ("SPV_KHR_cooperative_matrix", &[CooperativeMatrixKHR]),
    ("SPV_KHR_expect_assume", &[ExpectAssumeKHR]),
    (
        "SPV_KHR_float_controls",
        &[DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE, RoundingModeRTZ],
    ),
    (
        "SPV_KHR_integer_dot_product",
        &[DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked],
    ),
    ("SPV_KHR_shader_clock", &[ShaderClockKHR]),
    ("SPV_KHR_subgroup_rotate", &[GroupNonUniformRotateKHR]),
    ("SPV_KHR_uniform_group_instructions", &[GroupUniformArithmeticKHR]),
];

// What DPC++ uses of Intel's extensions that Khronos' grammar does not list.
pub const JOINT_MATRIX: Feature = Feature::unlisted(6118, "SPV_INTEL_joint_matrix");
pub const MATRIX_CHECKS: Feature = Feature::unlisted(6192, "SPV_INTEL_joint_matrix");
pub const MATRIX_OFFSETS: Feature = Feature::unlisted(6238, "SPV_INTEL_joint_matrix");
pub const MATRIX_PREFETCH: Feature = Feature::unlisted(6411, "SPV_INTEL_joint_matrix");
pub const MATRIX_ELEMENTS: Feature = Feature::unlisted(6435, "SPV_INTEL_joint_matrix");
pub const THREAD_QUERIES: Feature = Feature::unlisted(6134, "SPV_INTEL_hw_thread_queries");

impl Feature {
    const fn unlisted(capability: u32, extension: &'static str) -> Self {
        Self { capability, extension: Some(extension), since: 0 }
    }

    /// `None` for a capability of graphics, or of another vendor's device.
    pub fn find(wanted: Capability) -> Option<Self> {
        let core = CORE.iter().find(|(_, all)| all.contains(&wanted)).map(|&(since, _)| (None, since));
        let extended = || EXTENDED.iter().find(|(_, all)| all.contains(&wanted)).map(|&(name, _)| (Some(name), 0));
        let (extension, since) = core.or_else(extended)?;
        // It builds on the non-uniform instructions.
        let since = if wanted == GroupNonUniformRotateKHR { 3 } else { since };
        Some(Self { capability: wanted as u32, extension, since })
    }

    #[track_caller]
    pub fn of(capability: Capability) -> Self {
        Self::find(capability).expect("a capability that kernels have")
    }

    /// Picks from the grammar's list of capabilities, of which any one is enough. `None` if a kernel can have none.
    pub fn any_of(capabilities: &[Capability]) -> Option<Self> {
        match capabilities {
            [] => Some(Self::of(Kernel)),
            _ => {
                capabilities.iter().filter_map(|&it| Self::find(it)).min_by_key(|it| (it.extension.is_some(), it.since))
            }
        }
    }
}

/// A version of SPIR-V from 1.0 to 1.6, parsed from text such as `1.2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpirvVersion(u8);

impl SpirvVersion {
    /// The version that a module with this triple gets. `None` unless it is `spir64` or `spirv64`.
    pub(crate) fn of_triple(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "spir64" | "spirv64" => Some(Self(4)),
            other => other.strip_prefix("spirv64v")?.parse().ok(),
        }
    }

    pub(crate) fn minor(self) -> u8 {
        self.0
    }
}

impl FromStr for SpirvVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.as_bytes() {
            [b'1', b'.', minor @ b'0'..=b'6'] => Ok(Self(minor - b'0')),
            _ => Err(format!("`{text}` is not a version of SPIR-V; write one from 1.0 to 1.6")),
        }
    }
}

#[cfg(test)]
mod tests {
    use rspirv::dr::Operand;

    use super::*;

    #[test]
    fn each_extension_is_one_that_the_grammar_names() {
        for &(extension, capabilities) in EXTENDED {
            for &capability in capabilities {
                let named = Operand::Capability(capability).required_extensions();
                assert!(named.contains(&extension), "{capability:?} comes with {named:?}");
            }
        }
    }
}
