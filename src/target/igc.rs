//! Releases of Intel's compiler.

use std::{fmt, ops::Range, str::FromStr};

/// The longest constant array that IGC moves into registers.
pub const MOST_ENTRIES_IN_REGISTERS: u64 = 32;

/// A release of the Intel Graphics Compiler, parsed from text such as `1.0.12504`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct IgcVersion(pub(crate) [u32; 3]);

impl IgcVersion {
    pub(crate) const FIRST: Self = Self([0; 3]);
    pub(crate) const LAST: Self = Self([u32::MAX; 3]);

    /// The range that holds just this release.
    pub(crate) fn only(self) -> Range<Self> {
        let [major, minor, patch] = self.0;
        self..Self([major, minor, patch.saturating_add(1)])
    }
}

impl fmt::Display for IgcVersion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(out, "{major}.{minor}.{patch}")
    }
}

impl FromStr for IgcVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Result<Vec<u32>, _> = text.split('.').map(str::parse).collect();
        let numbers =
            numbers.map_err(|_| format!("`{text}` is not an IGC version; write one like 1.0.12504 or 2.5"))?;
        Ok(Self(std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0))))
    }
}
