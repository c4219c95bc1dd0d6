//! The options that affect lowering. [`SETTINGS`] defines each once, for the command line and for pass parameters.

use std::{ops::Range, path::PathBuf, str::FromStr};

use wildmatch::WildMatch;

use crate::target::{
    device::{ANY_DEVICE, Capabilities, Device},
    features::SpirvVersion,
    igc::IgcVersion,
};

/// How to lower a module. Start from [`Options::new`] or [`Options::portable`] and set fields.
///
/// In a glob, `*` matches any text and `?` one character.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The GPU to lower for. `None` means [`Device::Dg2`], or with `portable` any device that has fp64 and
    /// 64-bit atomics.
    pub device: Option<Device>,
    /// More GPUs for [`compile`](crate::compile) to put in one binary with `device`. The module is lowered for each.
    pub more_devices: Vec<Device>,
    /// The steppings that the devices were named by.
    pub(crate) steppings: Vec<&'static str>,
    /// The IGC that compiles the output, which selects the workarounds. `None` means those for the IGC of `ocloc` in a
    /// GPU binary and else for every known release, and the newest `memoryfence` where `igc-resolve-atomics` runs alone.
    pub igc: Option<IgcVersion>,
    /// The releases that the IGC of `ocloc` can be, once it has been asked.
    pub(crate) found_igc: Option<Range<IgcVersion>>,
    /// The `ocloc` that builds a GPU binary. `None` means the one on `PATH`.
    pub ocloc: Option<PathBuf>,
    /// More build options for `ocloc`.
    pub ocloc_options: String,
    /// Allow `double` on a device without it, if IGC can emulate it there.
    pub emulate_fp64: bool,
    /// Allow buffers of more than 4 GB.
    pub large_buffers: bool,
    /// Use standard SPIR-V only: no GenISA, vendor builtin or extension.
    pub portable: bool,
    /// Globs for the functions to make kernels.
    pub kernels: Vec<String>,
    /// Globs for the symbols to keep besides the kernels.
    pub exports: Vec<String>,
    /// Globs for the undefined symbols that a later link supplies.
    pub imports: Vec<String>,
    /// Treat image and sampler handles as bindless, as `UseBindlessImage` in `!IGCMetadata` does.
    pub bindless_images: bool,
    /// Give every kernel a last argument, a buffer in which it reports a panic.
    pub panic_status: bool,
    /// The bytes of private memory for the stack of each group of recursive functions. `None` means 16 KiB, or
    /// enough for 32 nested calls if that is more.
    pub recursion_stack: Option<u32>,
    /// Let the device approximate division and square root, and rewrite float code as if it were exact algebra.
    pub fast_math: bool,
    /// Whether xelower's own optimiser runs.
    pub opt_level: OptLevel,
    /// Record the strategy of each atomic in [`Report::atomics`](crate::Report::atomics).
    pub explain: bool,
    /// The version of SPIR-V to write. `None` means the one that the triple names, or else 1.4.
    pub spirv_version: Option<SpirvVersion>,
    /// Whether the module is known never to meet LLVM's SPIR-V back end, whose workarounds can then be skipped.
    pub(crate) bypasses_back_end: bool,
}

/// How much xelower optimises, before Intel's compiler does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// Not at all.
    O0,
    /// With inlining and costs for a GPU.
    #[default]
    O2,
}

impl Options {
    /// The defaults for one device.
    pub fn new(device: Device) -> Self {
        Self { device: Some(device), ..Self::default() }
    }

    /// The defaults for standard SPIR-V that names no device.
    pub fn portable() -> Self {
        Self { portable: true, ..Self::default() }
    }

    /// The device that is meant, if one is.
    pub(crate) fn target(&self) -> Option<Device> {
        self.device.or((!self.portable).then_some(Device::Dg2))
    }

    /// Whether a release of IGC from before version 2 may build the module.
    pub(crate) fn may_meet_igc_1(&self) -> bool {
        let is_possible = self.igc.is_some() || self.target().is_none_or(Device::is_older_than_xe2);
        is_possible && self.igc_releases().start.0[0] < 2
    }

    /// How messages name the target.
    pub(crate) fn target_name(&self) -> &'static str {
        self.target().map_or("a portable target", Device::name)
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        let own = self.target().map_or(ANY_DEVICE, Device::capabilities);
        Capabilities { fp64: own.fp64 || self.emulates_fp64(), ..own }
    }

    pub(crate) fn emulates_fp64(&self) -> bool {
        self.emulate_fp64 && self.target().is_some_and(|device| device.capabilities().emulates_fp64)
    }

    /// The releases of IGC that may build the output.
    pub(crate) fn igc_releases(&self) -> Range<IgcVersion> {
        self.igc.map(IgcVersion::only).or(self.found_igc.clone()).unwrap_or(IgcVersion::FIRST..IgcVersion::LAST)
    }

    /// What `ocloc` calls the device that a binary is for.
    pub(crate) fn ocloc_device(&self) -> &'static str {
        let device = self.target().unwrap_or(Device::Dg2);
        self.steppings.iter().find_map(|name| device.stepping(name)).unwrap_or(device.ocloc_name())
    }

    /// Reads a list of devices, such as `dg2,bmg`.
    fn set_devices(&mut self, list: &str) -> Result<(), String> {
        let mut devices: Vec<Device> = list.split(',').map(str::parse).collect::<Result<_, _>>()?;
        self.steppings = list.split(',').zip(&devices).filter_map(|(name, device)| device.stepping(name)).collect();
        let is_repeated = |&(index, device): &(usize, &Device)| devices[..index].contains(device);
        if let Some((_, device)) = devices.iter().enumerate().find(is_repeated).filter(|_| !self.steppings.is_empty()) {
            return Err(format!("`{list}` names `{device}` twice, and a binary holds one stepping of each device"));
        }
        (self.more_devices, self.device) = (devices.split_off(1), devices.pop());
        Ok(())
    }
}

/// Reads pass parameters, such as `device=pvc;portable`.
impl FromStr for Options {
    type Err = String;

    fn from_str(parameters: &str) -> Result<Self, String> {
        let mut options = Self::default();
        for parameter in parameters.split(';').map(str::trim).filter(|parameter| !parameter.is_empty()) {
            let (name, value) = split_parameter(parameter);
            let Some(setting) = SETTINGS.iter().find(|setting| setting.name == name) else {
                let known: Vec<_> = SETTINGS.iter().map(|setting| setting.name).collect();
                return Err(format!("unknown parameter `{name}`; the known ones are {}", known.join(", ")));
            };
            match (&setting.kind, value) {
                (SettingKind::Switch(field), None) => *field(&mut options) = true,
                (SettingKind::Globs(field), Some(glob)) => field(&mut options).push(glob.to_owned()),
                (SettingKind::Value(_, set), Some(value)) => set(&mut options, value)?,
                (_, Some(_)) => return Err(format!("the parameter `{name}` takes no value")),
                (_, None) => return Err(format!("the parameter `{name}` needs a value, as in `{name}=…`")),
            }
        }
        Ok(options)
    }
}

/// The name and the value in `name`, `name=value` or `O2`.
fn split_parameter(parameter: &str) -> (&str, Option<&str>) {
    let after_letter = |setting: &Setting| {
        let value = parameter.strip_prefix(setting.letter()?).filter(|value| !value.is_empty())?;
        Some((setting.name, value.trim_start_matches('=')))
    };
    let parts = SETTINGS.iter().find_map(after_letter).or(parameter.split_once('='));
    parts.map_or((parameter, None), |(name, value)| (name, Some(value)))
}

/// Whether any of `globs` matches all of `name`.
pub(crate) fn matches_any(globs: &[String], name: &str) -> bool {
    globs.iter().any(|glob| WildMatch::new(glob).matches(name))
}

/// One option, as `--NAME` on the command line and as `NAME` among pass parameters.
pub(crate) struct Setting {
    pub name: &'static str,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub help: &'static str,
    pub kind: SettingKind,
}

impl Setting {
    /// A name of one letter is followed directly by its value: `-O2` on the command line, and `O2` as a parameter.
    pub fn letter(&self) -> Option<char> {
        self.name.parse().ok()
    }
}

pub(crate) enum SettingKind {
    Switch(fn(&mut Options) -> &mut bool),
    /// May be repeated.
    Globs(fn(&mut Options) -> &mut Vec<String>),
    /// What help calls the value, and how to store it.
    Value(
        #[cfg_attr(not(feature = "cli"), allow(dead_code))] &'static str,
        fn(&mut Options, &str) -> Result<(), String>,
    ),
}

pub(crate) const SETTINGS: &[Setting] = &[
    Setting {
        name: "device",
        help: "The GPU to lower for, or for a .bin several, as in dg2,bmg [default: dg2]",
        kind: SettingKind::Value("NAME", Options::set_devices),
    },
    Setting {
        name: "portable",
        help: "Use standard SPIR-V only: no GenISA, vendor builtin or extension",
        kind: SettingKind::Switch(|options| &mut options.portable),
    },
    Setting {
        name: "kernel",
        help: "Make the matching functions kernels",
        kind: SettingKind::Globs(|options| &mut options.kernels),
    },
    Setting {
        name: "export",
        help: "Keep the matching symbols, though no kernel reaches them",
        kind: SettingKind::Globs(|options| &mut options.exports),
    },
    Setting {
        name: "import",
        help: "Allow the matching symbols to stay undefined, for a later link",
        kind: SettingKind::Globs(|options| &mut options.imports),
    },
    Setting {
        name: "O",
        help: "-O2 optimises for the GPU, and -O0 leaves the code as it is [default: 2]",
        kind: SettingKind::Value("LEVEL", |options, level| {
            options.opt_level = match level {
                "0" => OptLevel::O0,
                "2" => OptLevel::O2,
                _ => return Err(format!("there is no optimisation level `O{level}`; the levels are O0 and O2")),
            };
            Ok(())
        }),
    },
    Setting {
        name: "emulate-fp64",
        help: "Allow double on a device without it, through IGC's emulation",
        kind: SettingKind::Switch(|options| &mut options.emulate_fp64),
    },
    Setting {
        name: "large-buffers",
        help: "Allow buffers of more than 4 GB",
        kind: SettingKind::Switch(|options| &mut options.large_buffers),
    },
    Setting {
        name: "ocloc",
        help: "The ocloc that builds a .bin [default: the one on PATH]",
        kind: SettingKind::Value("PATH", |options, path| {
            options.ocloc = Some(path.into());
            Ok(())
        }),
    },
    Setting {
        name: "ocloc-options",
        help: "More build options for ocloc",
        kind: SettingKind::Value("TEXT", |options, text| {
            options.ocloc_options = text.into();
            Ok(())
        }),
    },
    Setting {
        name: "panic-status",
        help: "Give every kernel a last argument, a buffer in which it reports a panic",
        kind: SettingKind::Switch(|options| &mut options.panic_status),
    },
    Setting {
        name: "recursion-stack",
        help: "The private memory for each recursion [default: 16384, or enough for 32 nested calls]",
        kind: SettingKind::Value("BYTES", |options, text| {
            let bytes = text.parse().map_err(|_| format!("`{text}` is not a number of bytes"));
            bytes.map(|bytes| options.recursion_stack = Some(bytes))
        }),
    },
    Setting {
        name: "fast-math",
        help: "Allow inexact division and square root, and IGC's unsafe rewrites of float code",
        kind: SettingKind::Switch(|options| &mut options.fast_math),
    },
    Setting {
        name: "bindless-images",
        help: "Treat image and sampler handles as bindless",
        kind: SettingKind::Switch(|options| &mut options.bindless_images),
    },
    Setting {
        name: "igc",
        help: "The IGC version to work around the faults of [default: that of ocloc for a .bin, else every known one]",
        kind: SettingKind::Value("VERSION", |options, text| text.parse().map(|version| options.igc = Some(version))),
    },
    Setting {
        name: "spirv-version",
        help: "The version of SPIR-V to write; Debian 12's driver advertises 1.2 [default: the triple's, or 1.4]",
        kind: SettingKind::Value("1.N", |options, text| text.parse().map(|it| options.spirv_version = Some(it))),
    },
    Setting {
        name: "explain",
        help: "Say how each atomic is lowered, and why",
        kind: SettingKind::Switch(|options| &mut options.explain),
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pass_parameters_set_the_fields() {
        let options: Options = "device=pvc;portable;kernel=a*;kernel=b;igc=1.0.12504.6".parse().unwrap();
        assert_eq!((options.device, options.portable), (Some(Device::Pvc), true));
        assert_eq!(options.kernels, ["a*", "b"]);
        assert_eq!(options.opt_level, OptLevel::O2);
        assert_eq!("O2;portable;O0".parse::<Options>().unwrap().opt_level, OptLevel::O0);
        assert_eq!(options.igc, Some(IgcVersion([1, 0, 12504])));
    }

    #[test]
    fn bad_pass_parameters_are_named() {
        for (text, named) in
            [("devise=pvc", "devise"), ("device", "device"), ("portable=1", "portable"), ("igc=x", "x"), ("O3", "O3")]
        {
            assert!(text.parse::<Options>().unwrap_err().contains(named));
        }
    }
}
