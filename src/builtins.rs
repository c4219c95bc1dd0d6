//! The functions that a device provides, by name.

use crate::mangling::base_name;

/// The builtins that need a SPIR-V extension, by how their names start. The first match counts.
const EXTENSIONS: &[(&str, &str)] = &[
    ("intel_sub_group_media_block_", "SPV_INTEL_media_block_io"),
    ("intel_sub_group_shuffle", "SPV_INTEL_subgroups"),
    ("intel_sub_group_block_", "SPV_INTEL_subgroups"),
    ("intel_work_group_barrier_", "SPV_INTEL_split_barrier"),
];

/// The SPIR-V extension that a call of this builtin needs.
pub fn extension_of(symbol: &str) -> Option<&'static str> {
    EXTENSIONS.iter().find(|(start, _)| base_name(symbol).starts_with(start)).map(|&(_, extension)| extension)
}

/// Every extension that [`extension_of`] can name, sorted.
pub fn extensions() -> Vec<&'static str> {
    let all: std::collections::BTreeSet<_> = EXTENSIONS.iter().map(|&(_, extension)| extension).collect();
    all.into_iter().collect()
}
