//! The scopes of atomics and fences, as LLVM, SPIR-V and OpenCL C name them.

/// Which work-items an atomic or a fence synchronises with. The numbers are SPIR-V's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    System = 0,
    Device = 1,
    WorkGroup = 2,
    SubGroup = 3,
    WorkItem = 4,
}

impl Scope {
    /// Reads a `syncscope` name of clang, rustc, or the AMDGPU and NVPTX front ends.
    /// An unknown name gets the widest scope, which is right whatever it meant.
    pub fn from_llvm(name: &str) -> Self {
        // AMDGPU's `-one-as` orders only the address space of the access. Ordering both is stronger.
        match name.trim_end_matches("-one-as") {
            "singlethread" | "work_item" | "workitem" => Self::WorkItem,
            "subgroup" | "sub_group" | "wavefront" => Self::SubGroup,
            "workgroup" | "work_group" | "block" => Self::WorkGroup,
            "device" | "agent" | "cluster" => Self::Device,
            _ => Self::System,
        }
    }

    pub fn llvm_name(self) -> &'static str {
        ["", "device", "workgroup", "subgroup", "singlethread"][self as usize]
    }

    pub fn from_spirv(number: u64) -> Self {
        let all = [Self::System, Self::Device, Self::WorkGroup, Self::SubGroup, Self::WorkItem];
        all.into_iter().find(|&scope| scope as u64 == number).unwrap_or(Self::System)
    }

    /// Reads a value of OpenCL C's `memory_scope`.
    pub fn from_opencl(number: u64) -> Self {
        match number {
            0 => Self::WorkItem,
            1 => Self::WorkGroup,
            2 => Self::Device,
            4 => Self::SubGroup,
            _ => Self::System,
        }
    }
}
