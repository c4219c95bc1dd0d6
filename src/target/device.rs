//! The GPUs that xelower knows, as one table. Passes ask for [`Capabilities`], never for a device.

use std::{fmt, str::FromStr};

/// What a device can do, as far as lowering cares. Every device has all 32-bit integer atomics, `float` minimum
/// and maximum, and 64-bit integer atomics in global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capabilities {
    pub fp64: bool,
    /// 16-bit integer atomics, in both memories.
    pub atomics_16: bool,
    /// `half` minimum and maximum, in both memories.
    pub half_min_max: bool,
    pub global_float_add: bool,
    pub global_double_add: bool,
    /// Compare-exchange on 64 bits of local memory. No device has any other 64-bit atomic there.
    pub local_cmpxchg_64: bool,
    /// The most bytes that a kernel's arguments may take together.
    pub argument_bytes: u64,
    /// The local memory of one work-group.
    pub local_bytes: u64,
}

const GEN9: Capabilities = Capabilities {
    fp64: true,
    atomics_16: false,
    half_min_max: false,
    global_float_add: false,
    global_double_add: false,
    local_cmpxchg_64: false,
    argument_bytes: 2048,
    local_bytes: 64 << 10,
};
const GEN11: Capabilities = Capabilities { fp64: false, ..GEN9 };
const XE_LP: Capabilities = Capabilities { atomics_16: true, ..GEN11 };
const XE_HPG: Capabilities = Capabilities { half_min_max: true, global_float_add: true, ..XE_LP };
const XE_HPC: Capabilities =
    Capabilities { fp64: true, global_double_add: true, local_cmpxchg_64: true, local_bytes: 128 << 10, ..XE_HPG };
const XE2: Capabilities = XE_HPC;

/// What portable output assumes when no device is named: fp64 and 64-bit atomics, and the widest limits.
pub(crate) const ANY_DEVICE: Capabilities =
    Capabilities { fp64: true, local_cmpxchg_64: true, local_bytes: 128 << 10, ..GEN9 };

struct Row {
    name: &'static str,
    description: &'static str,
    capabilities: Capabilities,
    aliases: &'static [&'static str],
}

macro_rules! devices {
    ($($variant:ident: $name:literal, $description:literal, $capabilities:ident, [$($alias:literal),*];)*) => {
        /// An Intel GPU. Parse one from `ocloc`'s name for it or from a product name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Device { $(#[doc = $description] $variant),* }

        impl Device {
            /// Every device, oldest first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        const TABLE: &[Row] = &[$(Row {
            name: $name, description: $description, capabilities: $capabilities, aliases: &[$($alias),*],
        }),*];
    };
}

devices! {
    Skl: "skl", "Skylake (Gen9)", GEN9, ["skylake", "gen9", "hd-530"];
    Kbl: "kbl", "Kaby Lake (Gen9)", GEN9, ["kaby-lake", "hd-630"];
    Cfl: "cfl", "Coffee Lake and its kin (Gen9)", GEN9, ["coffee-lake", "whl", "aml", "cml", "uhd-630"];
    Apl: "apl", "Apollo Lake (Gen9)", GEN9, ["apollo-lake", "bxt"];
    Glk: "glk", "Gemini Lake (Gen9)", GEN9, ["gemini-lake"];
    Icllp: "icllp", "Ice Lake (Gen11)", GEN11, ["icl", "ice-lake", "gen11"];
    Ehl: "ehl", "Elkhart Lake and Jasper Lake (Gen11)", GEN11, ["jsl"];
    Tgllp: "tgllp", "Tiger Lake (Xe-LP)", XE_LP, ["tgl", "tiger-lake", "gen12lp", "xe-lp", "iris-xe"];
    Rkl: "rkl", "Rocket Lake (Xe-LP)", XE_LP, ["rocket-lake", "uhd-750"];
    AdlS: "adl-s", "Alder Lake S (Xe-LP)", XE_LP, ["uhd-770"];
    AdlP: "adl-p", "Alder Lake P (Xe-LP)", XE_LP, [];
    AdlN: "adl-n", "Alder Lake N (Xe-LP)", XE_LP, [];
    Dg1: "dg1", "Iris Xe MAX (Xe-LP)", XE_LP, ["iris-xe-max"];
    Dg2: "dg2", "Arc A-series, first stepping (Xe-HPG)", XE_HPG, ["alchemist", "acm", "arc", "xe-hpg"];
    AcmG10: "acm-g10", "Arc A580 to A770, Flex 170 (Xe-HPG)", XE_HPG,
        ["dg2-g10", "ats-m150", "a580", "a750", "a770", "flex-170"];
    AcmG11: "acm-g11", "Arc A310 and A380, Flex 140 (Xe-HPG)", XE_HPG, ["dg2-g11", "ats-m75", "a310", "a380", "flex-140"];
    AcmG12: "acm-g12", "Arc Pro A60 (Xe-HPG)", XE_HPG, ["dg2-g12", "pro-a60"];
    Pvc: "pvc", "Data Center GPU Max (Xe-HPC)", XE_HPC, ["ponte-vecchio", "xe-hpc", "max-1100", "max-1550"];
    Bmg: "bmg", "Arc B-series (Xe2)", XE2, ["bmg-g21", "battlemage", "xe2", "xe2-hpg", "b570", "b580"];
    Lnl: "lnl", "Lunar Lake (Xe2)", XE2, ["lnl-m", "lunar-lake", "xe2-lpg", "130v", "140v"];
}

impl Device {
    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// The name that `--device` and `ocloc` take.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The products and the architecture.
    pub fn description(self) -> &'static str {
        self.row().description
    }

    /// The other names that parse as this device.
    pub fn aliases(self) -> &'static [&'static str] {
        self.row().aliases
    }

    pub(crate) fn capabilities(self) -> Capabilities {
        self.row().capabilities
    }
}

/// Reduces "Intel(R) Arc(TM) A770 Graphics" and "a770" to the same text.
fn normalise(name: &str) -> String {
    const FILLER: &[&str] = &["intel", "r", "tm", "graphics", "data", "center", "gpu"];
    let name = name.to_lowercase();
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !FILLER.contains(word));
    let joined: String = words.collect();
    joined.strip_prefix("arc").filter(|model| !model.is_empty()).unwrap_or(&joined).to_owned()
}

impl FromStr for Device {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let wanted = normalise(name);
        let answers =
            |device: &Self| [device.name()].iter().chain(device.aliases()).any(|own| normalise(own) == wanted);
        Self::ALL.iter().copied().find(answers).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|device| device.name()).collect();
            format!("unknown device `{name}`; the known ones are {}", known.join(", "))
        })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_and_alias_parses_as_its_own_device() {
        for &device in Device::ALL {
            for name in [device.name()].iter().chain(device.aliases()) {
                assert_eq!(name.parse(), Ok(device));
            }
        }
    }

    #[test]
    fn product_names_parse_as_drivers_print_them() {
        assert_eq!("Intel(R) Arc(TM) A770 Graphics".parse(), Ok(Device::AcmG10));
        assert_eq!("Intel(R) Data Center GPU Max 1550".parse(), Ok(Device::Pvc));
        assert_eq!("ACM_G11".parse(), Ok(Device::AcmG11));
        assert!("gfx90a".parse::<Device>().unwrap_err().contains("tgllp"));
    }
}
