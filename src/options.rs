//! The options that affect lowering. [`SETTINGS`] defines each once, for the command line and for pass parameters.

use std::str::FromStr;

use wildmatch::WildMatch;

use crate::target::{
    device::{ANY_DEVICE, Capabilities, Device},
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
    /// The IGC that compiles the output, which selects the workarounds. `None` means those for every known release,
    /// and the newest `memoryfence` where `igc-resolve-atomics` runs alone.
    pub igc: Option<IgcVersion>,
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
    /// Record the strategy of each atomic in [`Report::atomics`](crate::Report::atomics).
    pub explain: bool,
    /// Whether the module is known never to meet LLVM's SPIR-V back end, whose workarounds can then be skipped.
    pub(crate) bypasses_back_end: bool,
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

    /// How messages name the target.
    pub(crate) fn target_name(&self) -> &'static str {
        self.target().map_or("a portable target", Device::name)
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        self.target().map_or(ANY_DEVICE, Device::capabilities)
    }
}

/// Reads pass parameters, such as `device=pvc;portable`.
impl FromStr for Options {
    type Err = String;

    fn from_str(parameters: &str) -> Result<Self, String> {
        let mut options = Self::default();
        for parameter in parameters.split(';').map(str::trim).filter(|parameter| !parameter.is_empty()) {
            let (name, value) =
                parameter.split_once('=').map_or((parameter, None), |(name, value)| (name, Some(value)));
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
        help: "The GPU to lower for [default: dg2]",
        kind: SettingKind::Value("NAME", |options, name| name.parse().map(|device| options.device = Some(device))),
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
        name: "bindless-images",
        help: "Treat image and sampler handles as bindless",
        kind: SettingKind::Switch(|options| &mut options.bindless_images),
    },
    Setting {
        name: "igc",
        help: "The IGC version to work around the faults of [default: every known one]",
        kind: SettingKind::Value("VERSION", |options, text| text.parse().map(|version| options.igc = Some(version))),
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
        assert_eq!(options.igc, Some(IgcVersion([1, 0, 12504])));
    }

    #[test]
    fn bad_pass_parameters_are_named() {
        for (text, named) in
            [("devise=pvc", "devise"), ("device", "device"), ("portable=1", "portable"), ("igc=x", "x")]
        {
            assert!(text.parse::<Options>().unwrap_err().contains(named));
        }
    }
}
