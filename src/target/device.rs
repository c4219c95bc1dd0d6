//! The GPUs that xelower knows, as one table. Passes ask for [`Capabilities`], never for a device.

use std::{fmt, str::FromStr};

/// What a device can do, as far as lowering cares. Every device has all 32-bit integer atomics, `float` minimum
/// and maximum, and 64-bit integer atomics in global memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Capabilities {
    pub fp64: bool,
    /// Whether IGC and the driver can emulate `double`.
    pub emulates_fp64: bool,
    /// 16-bit integer atomics, in both memories.
    pub atomics_16: bool,
    /// `half` minimum and maximum, in both memories.
    pub half_min_max: bool,
    pub global_float_add: bool,
    pub local_float_add: bool,
    pub global_double_add: bool,
    /// Compare-exchange on 64 bits of local memory. No device has any other 64-bit atomic there.
    pub local_cmpxchg_64: bool,
    /// A fence that reaches the host. IGC writes its message for older devices too, which do not have it.
    pub system_fence: bool,
    /// The most bytes that a kernel's arguments may take together.
    pub argument_bytes: u64,
    /// The local memory of one work-group.
    pub local_bytes: u64,
    /// The most work-items of one group.
    pub work_group_size: u64,
    /// From the smallest.
    pub sub_group_sizes: &'static [u64],
}

const GEN9: Capabilities = Capabilities {
    fp64: true,
    emulates_fp64: false,
    atomics_16: false,
    half_min_max: false,
    global_float_add: false,
    local_float_add: false,
    global_double_add: false,
    local_cmpxchg_64: false,
    system_fence: false,
    argument_bytes: 2048,
    local_bytes: 64 << 10,
    work_group_size: 256,
    sub_group_sizes: &[8, 16, 32],
};
const GEN11: Capabilities = Capabilities { fp64: false, ..GEN9 };
const XE_LP: Capabilities = Capabilities { atomics_16: true, work_group_size: 512, ..GEN11 };
const XE_HPG: Capabilities = Capabilities {
    emulates_fp64: true,
    half_min_max: true,
    global_float_add: true,
    system_fence: true,
    work_group_size: 1024,
    ..XE_LP
};
const XE_LPG: Capabilities = Capabilities { fp64: true, emulates_fp64: false, ..XE_HPG };
const XE_HPC: Capabilities = Capabilities {
    global_double_add: true,
    local_cmpxchg_64: true,
    local_bytes: 128 << 10,
    sub_group_sizes: &[16, 32],
    ..XE_LPG
};
const XE2: Capabilities = XE_HPC;
const XE3: Capabilities = XE2;
const XE3P_LPG: Capabilities =
    Capabilities { local_float_add: true, local_bytes: 192 << 10, work_group_size: 2048, ..XE3 };
const XE3P_XPC: Capabilities = Capabilities { local_bytes: 384 << 10, ..XE3P_LPG };

/// What portable output assumes when no device is named: fp64 and 64-bit atomics, and the limits of most large GPUs.
/// Other vendors' devices have other sizes of groups, so any may be required.
pub(crate) const ANY_DEVICE: Capabilities = Capabilities {
    fp64: true,
    local_cmpxchg_64: true,
    local_bytes: 128 << 10,
    work_group_size: u64::MAX,
    sub_group_sizes: &[1, 2, 4, 8, 16, 32, 64, 128],
    ..GEN9
};

struct Row {
    name: &'static str,
    description: &'static str,
    capabilities: Capabilities,
    aliases: &'static [&'static str],
    /// `ocloc`'s names for single steppings, early ones among them.
    steppings: &'static str,
}

macro_rules! devices {
    ($($variant:ident: $name:literal, $description:literal, $capabilities:ident, [$($alias:literal),*], $steppings:literal;)*) => {
        /// An Intel GPU. Parse one from `ocloc`'s name for it or from a product name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Device { $(#[doc = $description] $variant),* }

        impl Device {
            /// Every device.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        const TABLE: &[Row] = &[$(Row {
            name: $name, description: $description, capabilities: $capabilities, aliases: &[$($alias),*],
            steppings: $steppings,
        }),*];
    };
}

// A variant's number is public, so new devices go last.
devices! {
    Skl: "skl", "Skylake (Gen9)", GEN9, ["skylake", "gen9", "hd-530"], "";
    Kbl: "kbl", "Kaby Lake (Gen9)", GEN9, ["kaby-lake", "hd-630"], "";
    Cfl: "cfl", "Coffee Lake and its kin (Gen9)", GEN9, ["coffee-lake", "whl", "aml", "cml", "uhd-630"], "";
    Apl: "apl", "Apollo Lake (Gen9)", GEN9, ["apollo-lake", "bxt"], "";
    Glk: "glk", "Gemini Lake (Gen9)", GEN9, ["gemini-lake"], "";
    Icllp: "icllp", "Ice Lake (Gen11)", GEN11, ["icl", "ice-lake", "gen11"], "";
    Ehl: "ehl", "Elkhart Lake and Jasper Lake (Gen11)", GEN11, ["jsl"], "";
    Tgllp: "tgllp", "Tiger Lake (Xe-LP)", XE_LP, ["tgl", "tiger-lake", "gen12lp", "xe-lp", "iris-xe"], "";
    Rkl: "rkl", "Rocket Lake (Xe-LP)", XE_LP, ["rocket-lake", "uhd-750"], "";
    AdlS: "adl-s", "Alder Lake S and Raptor Lake S (Xe-LP)", XE_LP, ["rpl-s", "uhd-770"], "";
    AdlP: "adl-p", "Alder Lake P and Raptor Lake P (Xe-LP)", XE_LP, ["rpl-p"], "";
    AdlN: "adl-n", "Alder Lake N (Xe-LP)", XE_LP, [], "";
    Dg1: "dg1", "Iris Xe MAX (Xe-LP)", XE_LP, ["iris-xe-max"], "";
    Dg2: "dg2", "Arc A-series, built as acm-g10 (Xe-HPG)", XE_HPG, ["alchemist", "acm", "arc", "xe-hpg"], "";
    AcmG10: "acm-g10", "Arc A580 to A770, Flex 170 (Xe-HPG)", XE_HPG,
        ["dg2-g10", "ats-m150", "a580", "a750", "a770", "a550m", "a730m", "a770m", "flex-170"],
        "dg2-g10-a0 dg2-g10-a1 dg2-g10-b0 dg2-g10-c0";
    AcmG11: "acm-g11", "Arc A310 and A380, Flex 140 (Xe-HPG)", XE_HPG,
        ["dg2-g11", "ats-m75", "a310", "a380", "a350m", "a370m", "flex-140"], "dg2-g11-a0 dg2-g11-b0 dg2-g11-b1";
    AcmG12: "acm-g12", "Arc Pro A60 (Xe-HPG)", XE_HPG, ["dg2-g12", "pro-a60", "a530m", "a570m"], "dg2-g12-a0";
    Pvc: "pvc", "Data Center GPU Max (Xe-HPC)", XE_HPC, ["ponte-vecchio", "xe-hpc", "max-1100", "max-1550"],
        "pvc-sdv pvc-xl-a0 pvc-xl-a0p pvc-xt-a0 pvc-xt-b0 pvc-xt-b1 pvc-xt-c0";
    Bmg: "bmg", "Arc B570 and B580 (Xe2)", XE2,
        ["bmg-g21", "battlemage", "xe2", "xe2-hpg", "b570", "b580", "pro-b50", "pro-b60"],
        "bmg-g21-a0 bmg-g21-a1 bmg-g21-b0";
    Lnl: "lnl", "Lunar Lake (Xe2)", XE2, ["lnl-m", "lunar-lake", "xe2-lpg", "130v", "140v"], "lnl-a0 lnl-a1 lnl-b0";
    PvcVg: "pvc-vg", "Data Center GPU Max 1550VG (Xe-HPC)", XE_HPC, ["xe-hpc-vg", "max-1550vg"], "pvc-xt-c0-vg";
    Mtl: "mtl", "Meteor Lake U, Arrow Lake U and S (Xe-LPG)", XE_LPG,
        ["mtl-u", "mtl-m", "mtl-s", "arl-u", "arl-s", "meteor-lake", "xe-lpg"], "mtl-u-a0 mtl-u-b0";
    MtlH: "mtl-h", "Meteor Lake H (Xe-LPG)", XE_LPG, ["mtl-p"], "mtl-h-a0 mtl-h-b0";
    ArlH: "arl-h", "Arrow Lake H (Xe-LPG+)", XE_LPG, ["arl", "arrow-lake", "xe-lpgplus", "130t", "140t"],
        "arl-h-a0 arl-h-b0";
    BmgG31: "bmg-g31", "Arc Pro B65 and B70 (Xe2)", XE2, ["pro-b65", "pro-b70"], "bmg-g31-a0";
    Ptl: "ptl", "Panther Lake H (Xe3)", XE3, ["ptl-h", "panther-lake", "xe3", "xe3-lpg", "b370", "b390"],
        "ptl-h-a0 ptl-h-b0";
    PtlU: "ptl-u", "Panther Lake U (Xe3)", XE3, [], "ptl-u-a0";
    Wcl: "wcl", "Wildcat Lake (Xe3)", XE3, ["wildcat-lake"], "wcl-a0 wcl-a1";
    NvlS: "nvl-s", "Nova Lake S and HX (Xe3)", XE3, ["nvl-hx", "nvl-ul"], "nvl-s-a0 nvl-s-b0";
    NvlU: "nvl-u", "Nova Lake U and H (Xe3)", XE3, ["nvl-h"], "nvl-u-a0 nvl-u-a1 nvl-u-b0";
    NvlP: "nvl-p", "Nova Lake P (Xe3P)", XE3P_LPG, ["xe3p", "xe3p-lpg"], "nvl-p-a0 nvl-p-b0";
    Cri: "cri", "Crescent Island (Xe3P)", XE3P_XPC, ["crescent-island", "xe3p-xpc"], "cri-a0";
}

/// Names that stand for devices which differ: the words of each in lower case, and the choices.
const AMBIGUOUS: &[(&str, &str)] = &[
    ("arc graphics", "mtl (Core Ultra 100U), mtl-h (100H), arl-h (200H) or lnl (200V)"),
    ("uhd graphics", "tgllp, adl-s, adl-p or adl-n"),
    ("graphics", "adl-p, adl-n, mtl, arl-h, lnl, ptl or ptl-u"),
    ("xe", "tgllp, dg2, pvc or mtl"),
];

impl Device {
    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// The name that `--device` takes.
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

    /// The name that means this device to every `ocloc` that knows it. To old ones, `dg2` is a prototype.
    pub(crate) fn ocloc_name(self) -> &'static str {
        if self == Self::Dg2 { Self::AcmG10 } else { self }.name()
    }

    /// Whether Intel's drivers after 24.35 have dropped it.
    pub(crate) fn is_legacy(self) -> bool {
        [GEN9, GEN11].contains(&self.capabilities())
    }

    pub(crate) fn is_older_than_xe2(self) -> bool {
        self.is_legacy()
            || [XE_LP, XE_HPG, XE_LPG].contains(&self.capabilities())
            || matches!(self, Self::Pvc | Self::PvcVg)
    }

    /// `ocloc`'s own spelling, if `name` is that of a stepping of this device.
    pub(crate) fn stepping(self, name: &str) -> Option<&'static str> {
        self.row().steppings.split_whitespace().find(|own| normalise(own) == normalise(name))
    }
}

/// The words of a name in lower case, less the brand and its marks.
fn words(name: &str) -> Vec<String> {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase);
    words.filter(|word| !["", "intel", "r", "tm"].contains(&word.as_str())).collect()
}

/// Reduces "Intel(R) Arc(TM) A770 Graphics" and "a770" to the same text.
fn normalise(name: &str) -> String {
    const FILLER: &[&str] = &["graphics", "data", "center", "gpu"];
    let joined: String = words(name).into_iter().filter(|word| !FILLER.contains(&word.as_str())).collect();
    joined.strip_prefix("arc").filter(|model| !model.is_empty()).unwrap_or(&joined).to_owned()
}

impl FromStr for Device {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let (spelling, wanted) = (words(name).join(" "), normalise(name));
        if let Some((_, choices)) = AMBIGUOUS.iter().find(|(known, _)| *known == spelling) {
            return Err(format!("the device name `{name}` is ambiguous; choose {choices}"));
        }
        let answers = |device: &Self| {
            let names = [device.name()].into_iter().chain(device.aliases().iter().copied());
            names.chain(device.row().steppings.split_whitespace()).any(|own| normalise(own) == wanted)
        };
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
        assert_eq!("Intel(R) Arc(TM) Pro B60 Graphics".parse(), Ok(Device::Bmg));
        let refusal = "Intel(R) Arc(TM) Graphics".parse::<Device>().unwrap_err();
        assert!(["ambiguous", "mtl", "arl-h", "lnl"].iter().all(|word| refusal.contains(word)), "{refusal}");
        assert!("gfx90a".parse::<Device>().unwrap_err().contains("tgllp"));
    }
}
