//! This program as Cargo's `RUSTC_WRAPPER`, which gives the kernels' crates their flags.
//!
//! `RUSTFLAGS` could not do that: it would hide the flags in the user's configuration, and cannot take a flag away.

use std::{
    env,
    ffi::OsString,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    os::unix::process::CommandExt,
    process::Command,
};

use crate::diagnostic::Diagnostic;

/// Set for the Cargo that has this program as its wrapper.
const IS_WRAPPER: &str = "XELOWER_WRAPS_RUSTC";

const ADDED: &[&str] = &[
    // rustc's optimiser and LLVM's both copy barriers. xelower's own knows not to.
    "-Copt-level=0",
    "-Cpanic=abort",
    "-Cembed-bitcode=yes",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
    "--cfg=xelower",
];

/// The options of `-C` that go. With the host's extensions on, crates would use them without asking.
const DROPPED: &[&str] = &[
    "opt-level",
    "lto",
    "linker-plugin-lto",
    "embed-bitcode",
    "incremental",
    "split-debuginfo",
    "target-cpu",
    "target-feature",
    "instrument-coverage",
    "profile-generate",
    "profile-use",
];

/// blake3's build script reads this, and then leaves its assembly out. Cargo would set it for the feature `pure`.
const FOR_BUILD_SCRIPTS: [(&str, &str); 1] = [("CARGO_FEATURE_PURE", "1")];

pub fn install(cargo: &mut Command) -> io::Result<()> {
    cargo.env("RUSTC_WRAPPER", env::current_exe()?).env(IS_WRAPPER, "1").envs(FOR_BUILD_SCRIPTS);
    Ok(())
}

/// Cargo does not see a wrapper's flags, so each set of them needs a folder of its own.
pub fn fingerprint() -> u32 {
    let mut hasher = DefaultHasher::new();
    (ADDED, DROPPED, FOR_BUILD_SCRIPTS).hash(&mut hasher);
    hasher.finish() as u32
}

pub fn is_called(first_argument: &str) -> bool {
    env::var_os(IS_WRAPPER).is_some() && !first_argument.starts_with('-')
}

/// Becomes the compiler, which is the first argument. Returns only if that fails.
pub fn run(mut arguments: Vec<OsString>) -> Diagnostic {
    let compiler = arguments.remove(0);
    // Build scripts and macros are compiled with no target.
    let is_for_device = arguments.iter().any(|it| it == "--target");
    let cause = Command::new(&compiler).args(if is_for_device { for_device(arguments) } else { arguments }).exec();
    Diagnostic::error(format!("cannot run `{}`: {cause}", compiler.display()))
}

fn for_device(arguments: Vec<OsString>) -> Vec<OsString> {
    let is_linked = arguments.windows(2).any(|it| it[0] == "--crate-type" && it[1] != "lib" && it[1] != "rlib");
    let checks_cfg = arguments.iter().any(|it| it == "--check-cfg");
    let (mut kept, mut is_optimised, mut names_assertions) = (Vec::new(), false, false);
    let mut arguments = arguments.into_iter();
    while let Some(mut argument) = arguments.next() {
        if argument == "-C" || argument == "--codegen" {
            argument = ["-C".into(), arguments.next().unwrap_or_default()].into_iter().collect();
        } else if argument == "-O" {
            argument = "-Copt-level=3".into();
        }
        let text = argument.to_string_lossy();
        let option = text.strip_prefix("-C").or(text.strip_prefix("--codegen=")).unwrap_or_default();
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let name = name.replace('_', "-");
        is_optimised = if name == "opt-level" { value != "0" } else { is_optimised };
        names_assertions |= name == "debug-assertions";
        if !DROPPED.contains(&&*name) {
            kept.push(argument);
        }
    }
    let conditional = [
        // These follow the opt-level unless they are named, and the profile's choice has to stay.
        (is_optimised && !names_assertions, "-Cdebug-assertions=off"),
        // Bitcode alone, with no time spent on machine code.
        (!is_linked, "-Clinker-plugin-lto"),
        (checks_cfg, "--check-cfg=cfg(xelower)"),
    ];
    let conditional = conditional.into_iter().filter_map(|(applies, flag)| applies.then_some(flag));
    kept.extend(ADDED.iter().copied().chain(conditional).map(OsString::from));
    kept
}
