//! The flags of `cargo xelower`: those of `xelower`, and those of Cargo that choose what is built.

use std::{ffi::OsString, path::PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, parser::ValueSource, value_parser};

use crate::cli::arguments::{self, switch, valued};

const EXAMPLES: &str = "\
Without --kernel, each #[kernel] and each #[no_mangle] function that returns nothing is a kernel.
Without -o, the module and its report go to target/xelower.

Examples:
  cargo xelower --device bmg                       SPIR-V for an Arc B-series GPU
  cargo xelower -p kernels --features fast -o k.bin  a GPU binary of one member of a workspace
  cargo xelower --vendor gpu                       copy the crates for kernels and for build.rs into gpu/";

/// The flags that every call of Cargo gets.
pub const FOR_ANY_CALL: &[&str] = &["locked", "offline", "frozen", "config"];
/// The flags that the build of the user's crate gets too.
pub const FOR_THE_BUILD: &[&str] = &["features", "all-features", "no-default-features", "jobs", "verbose", "quiet"];

pub fn command() -> Command {
    let path = |name, value, help| valued(name, value, help).value_parser(value_parser!(PathBuf));
    let repeated = |argument: Arg| argument.action(ArgAction::Append);
    arguments::command()
        .bin_name("cargo xelower")
        .about("Builds a library crate and its dependencies, and lowers its kernels for an Intel GPU")
        .after_help(EXAMPLES)
        .mut_arg("input", |_| {
            let input = repeated(Arg::new("input").value_name("INPUT").value_parser(value_parser!(PathBuf)));
            input.help("More LLVM IR to link with the crate")
        })
        .mut_arg("completions", |argument| argument.hide(true))
        .next_help_heading("Cargo")
        .args([
            valued("package", "NAME", "The member of the workspace to build").short('p'),
            path("manifest-path", "PATH", "Its Cargo.toml"),
            repeated(valued("features", "A,B", "Features to turn on").short('F')),
            switch("all-features", "Turn on all features"),
            switch("no-default-features", "Turn off the default features"),
            valued("profile", "NAME", "The profile that sets assertions and overflow checks [default: release]"),
            switch("release", "The default").short('r').hide(true).conflicts_with("profile"),
            switch("lib", "The default").hide(true),
            valued("target", "TRIPLE", "The host that the kernels share their types with [default: this one]"),
            path("target-dir", "DIR", "Cargo's target folder"),
            valued("jobs", "N", "How many compilers run at once").short('j'),
            repeated(valued("config", "KEY=VALUE", "A value of Cargo's configuration")),
            switch("locked", "Do not change Cargo.lock"),
            switch("offline", "Do not use the network"),
            switch("frozen", "Both of those"),
            switch("quiet", "Print only errors and warnings").short('q'),
            switch("verbose", "Print each command").short('v'),
            path("dep-info", "FILE", "List the source files and manifests, one to a line"),
            path("vendor", "DIR", "Build nothing, but copy xelower-device and xelower-build into DIR"),
        ])
}

/// The flags that `xelower` itself has, as they were given.
pub fn for_xelower(matches: &ArgMatches) -> Vec<OsString> {
    arguments::command().get_arguments().flat_map(|argument| spell(argument, matches)).collect()
}

/// The flags of these names, as they were given.
pub fn named(names: &[&str], matches: &ArgMatches) -> Vec<OsString> {
    let command = command();
    let chosen = command.get_arguments().filter(|argument| names.contains(&argument.get_id().as_str()));
    chosen.flat_map(|argument| spell(argument, matches)).collect()
}

fn spell(argument: &Arg, matches: &ArgMatches) -> Vec<OsString> {
    let id = argument.get_id().as_str();
    if matches.value_source(id) != Some(ValueSource::CommandLine) {
        return Vec::new();
    }
    let flag = argument.get_long().map(|long| format!("--{long}")).or(argument.get_short().map(|it| format!("-{it}")));
    if !argument.get_action().takes_values() {
        return flag.into_iter().map(OsString::from).collect();
    }
    let prefix = OsString::from(flag.map_or(String::new(), |flag| flag + "="));
    matches.get_raw(id).into_iter().flatten().map(|value| [&prefix, value].into_iter().collect()).collect()
}
