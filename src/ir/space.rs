//! The address spaces of SPIR-V, as LLVM numbers them.

use std::fmt;

/// An LLVM address space number. Modules can hold any; five mean something on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Space(pub u32);

impl Space {
    pub const PRIVATE: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    pub const CONSTANT: Self = Self(2);
    pub const LOCAL: Self = Self(3);
    pub const GENERIC: Self = Self(4);

    /// Whether SPIR-V has a cast between the two: only between generic and a space that it covers.
    pub fn can_cast_to(self, other: Self) -> bool {
        let in_generic = |space| matches!(space, Self::PRIVATE | Self::GLOBAL | Self::LOCAL);
        (self == Self::GENERIC && in_generic(other)) || (other == Self::GENERIC && in_generic(self))
    }
}

impl fmt::Display for Space {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ["private", "global", "constant", "local", "generic"].get(self.0 as usize) {
            Some(name) => out.write_str(name),
            None => write!(out, "addrspace({})", self.0),
        }
    }
}
