//! What the device and SPIR-V have, as tables and names. Nothing here depends on where a module came from.

pub mod builtins;
pub mod decorations;
pub mod device;
pub mod features;
pub mod genisa;
pub mod igc;
pub mod legal;
pub mod mangling;
pub mod scope;
pub mod spirv;
pub mod stops;

pub const DEVICE_TRIPLE: &str = "spirv64-unknown-unknown";
pub const DEVICE_LAYOUT: &str =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1";
