//! `xe-translate`: what CUDA, HIP and their kin write for NVIDIA's and AMD's GPUs becomes plain IR and OpenCL's
//! builtins. The module keeps its triple and its flat pointers, which `xe-retarget` then changes.

pub mod calls;
pub mod exits;
pub mod packets;
pub mod prepare;
pub mod printf;
pub mod ptx;
pub mod reflect;
pub mod warp_size;
