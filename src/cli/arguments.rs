//! The flags, and what they ask for.

use std::{
    ffi::OsString,
    io::IsTerminal,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint, value_parser};
use clap_complete::Shell;

use super::{Failure, STANDARD_STREAM, listings};
use crate::{
    diagnostic::Diagnostic,
    driver::{
        Format,
        plan::{self, Plan},
    },
    ir,
    options::{Options, SETTINGS, SettingKind},
    target::device::Device,
};

const EXAMPLES: &str = "\
Examples:
  xelower kernel.bc -o kernel.spv --device dg2       SPIR-V for an Arc GPU
  xelower kernel.bc -o kernel.bin --device pvc       a GPU binary, through ocloc
  xelower a.bc b.bc --kernel 'k_*' -o kernel.spv     link and lower plain rustc output
  xelower kernel.bc --check --explain                only the messages
  xelower kernel.ll --passes xe-kernel-abi -S -o -   what one pass does";

pub enum Request {
    Print(String),
    Run(Box<Job>),
}

/// One run of the pipeline.
pub struct Job {
    /// What it was parsed from.
    pub arguments: Vec<OsString>,
    pub inputs: Vec<PathBuf>,
    pub output: Option<(PathBuf, Format)>,
    pub report: Option<PathBuf>,
    pub options: Options,
    pub plan: Plan,
    pub print_after: Vec<String>,
    pub time_passes: bool,
    /// Replaces the time limit of every stage.
    pub timeout: Option<Duration>,
}

/// Each format by its extension.
const FORMATS: [(&str, Format); 4] =
    [("bc", Format::Bitcode), ("ll", Format::Text), ("spv", Format::Spirv), ("bin", Format::GpuBinary)];

fn format_named(extension: &str) -> Option<Format> {
    FORMATS.iter().find(|(name, _)| name.eq_ignore_ascii_case(extension)).map(|&(_, format)| format)
}

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub fn valued(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

pub fn command() -> Command {
    let path = |argument: Arg| argument.value_parser(value_parser!(PathBuf)).value_hint(ValueHint::FilePath);
    let list = |argument: Arg| argument.action(ArgAction::Append).value_delimiter(',');
    let settings = SETTINGS.iter().map(|setting| match setting.kind {
        SettingKind::Switch(_) => switch(setting.name, setting.help),
        SettingKind::Globs(_) => valued(setting.name, "GLOB", setting.help).action(ArgAction::Append),
        SettingKind::Value(value, _) => match setting.letter() {
            Some(letter) => Arg::new(setting.name).short(letter).value_name(value).help(setting.help),
            None => valued(setting.name, value, setting.help),
        },
    });
    let [major, minor, patch] = ir::llvm_version();

    Command::new("xelower")
        .version(format!("{} (LLVM {major}.{minor}.{patch})", env!("CARGO_PKG_VERSION")))
        .about("Lowers LLVM IR for Intel GPUs: the kernel runs correctly, or a message says what to change")
        .after_help(EXAMPLES)
        .args_override_self(true)
        .arg(
            path(Arg::new("input").value_name("INPUT").action(ArgAction::Append))
                .required_unless_present_any(["list-passes", "list-devices", "completions"])
                .help("LLVM IR, as text or bitcode, or an .rlib; `-` is standard input. Several are linked first"),
        )
        .next_help_heading("Output")
        .args([
            path(valued("output", "FILE", "Write .bc, .ll, .spv or .bin (a GPU binary); `-` is standard output"))
                .short('o'),
            Arg::new("text").short('S').action(ArgAction::SetTrue).conflicts_with("emit").help("Write text IR"),
            valued("emit", "FORMAT", "Write this format, whatever the file's name")
                .value_parser(FORMATS.map(|(name, _)| name)),
            path(valued("report", "FILE", "Write, as JSON, what a host needs to launch each kernel")),
            switch("check", "Run the pipeline for its messages, and write no module"),
        ])
        .next_help_heading("Lowering")
        .args(settings)
        .mut_arg("ocloc-options", |argument| argument.allow_hyphen_values(true))
        .next_help_heading("Running")
        .args([
            list(valued("passes", "A,B", "Run only these passes, in this order")),
            list(valued("print-after", "PASS", "Print the module to standard error after this pass")),
            switch("time-passes", "Print the time of each stage to standard error"),
            valued("timeout", "SECONDS", "The time limit of each stage, or 0 for none [default: grows with the input]")
                .value_parser(seconds),
        ])
        .next_help_heading("Information")
        .args([
            switch("list-passes", "List the passes, in pipeline order"),
            switch("list-devices", "List the devices and what they can do"),
            valued("completions", "SHELL", "Print a completion script").value_parser(value_parser!(Shell)),
        ])
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.map(|time| if time.is_zero() { Duration::MAX } else { time }).ok_or("it is not a number of seconds")
}

fn completions(shell: Shell) -> String {
    // Names are offered here alone. When parsing, aliases are valid too, and mistakes get our own messages.
    let passes = || plan::names().collect::<Vec<_>>();
    let devices: Vec<_> = Device::ALL.iter().map(|device| device.name()).collect();
    let mut command = command()
        .mut_arg("passes", |argument| argument.value_parser(passes()))
        .mut_arg("print-after", |argument| argument.value_parser(passes()))
        .mut_arg("device", |argument| argument.value_parser(devices));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "xelower", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

pub fn parse(arguments: Vec<OsString>) -> Result<Request, Failure> {
    Ok(match read(command(), &arguments)? {
        Err(text) => Request::Print(text),
        Ok(matches) => Request::Run(Box::new(job(&matches, arguments)?)),
    })
}

/// The inner `Err` is the text to print, if the flags ask only for that.
pub fn read(command: Command, arguments: &[OsString]) -> Result<Result<ArgMatches, String>, Failure> {
    let matches = match command.no_binary_name(true).try_get_matches_from(arguments) {
        Ok(matches) => matches,
        Err(help) if !help.use_stderr() => return Ok(Err(help.to_string())),
        Err(mistake) => {
            super::console::print(mistake.to_string().trim_end());
            return Err(Failure::Reported);
        }
    };
    Ok(if let Some(&shell) = matches.get_one("completions") {
        Err(completions(shell))
    } else if matches.get_flag("list-passes") {
        Err(listings::passes())
    } else if matches.get_flag("list-devices") {
        Err(listings::devices())
    } else {
        Ok(matches)
    })
}

fn job(matches: &ArgMatches, arguments: Vec<OsString>) -> Result<Job, Diagnostic> {
    let inputs: Vec<PathBuf> = matches.get_many("input").into_iter().flatten().cloned().collect();
    if inputs.iter().filter(|&path| path == STANDARD_STREAM).count() > 1 {
        return Err(Diagnostic::error("standard input (`-`) can be read only once"));
    }
    let options = options(matches)?;
    let plan = match pass_names(matches, "passes") {
        Some(names) => Plan::named(&names, &options)?,
        None => Plan::whole_pipeline(),
    };
    let print_after = pass_names(matches, "print-after").unwrap_or_default();
    if let Some(idle) = print_after.iter().find(|name| !plan.completes(name)) {
        plan::check_name(idle)?;
        return Err(Diagnostic::error(format!("--print-after names `{idle}`, which --passes does not run")));
    }
    let report = matches.get_one::<PathBuf>("report").cloned();
    let output = match matches.get_one::<PathBuf>("output") {
        _ if matches.get_flag("check") => None,
        Some(path) => Some((path.clone(), format(path, matches)?)),
        None if report.is_some() => None,
        None => {
            let help = "give `-o FILE` (.bc, .ll, .spv or .bin), `-S -o -` to see the result, or --check";
            return Err(Diagnostic::error("no output is named").help(help));
        }
    };
    let (time_passes, timeout) = (matches.get_flag("time-passes"), matches.get_one("timeout").copied());
    Ok(Job { arguments, inputs, output, report, options, plan, print_after, time_passes, timeout })
}

fn pass_names(matches: &ArgMatches, flag: &str) -> Option<Vec<String>> {
    let names = matches.get_many::<String>(flag)?.map(|name| name.trim().to_owned());
    Some(names.filter(|name| !name.is_empty()).collect())
}

fn options(matches: &ArgMatches) -> Result<Options, Diagnostic> {
    let mut options = Options::default();
    for setting in SETTINGS {
        let values = || matches.get_many::<String>(setting.name).into_iter().flatten();
        match setting.kind {
            SettingKind::Switch(field) => *field(&mut options) = matches.get_flag(setting.name),
            SettingKind::Globs(field) => field(&mut options).extend(values().cloned()),
            SettingKind::Value(_, set) => {
                values().try_for_each(|value| set(&mut options, value)).map_err(Diagnostic::error)?;
            }
        }
    }
    Ok(options)
}

fn format(path: &Path, matches: &ArgMatches) -> Result<Format, Diagnostic> {
    let name = path.display();
    let by_extension = path.extension().and_then(|extension| format_named(extension.to_str()?));
    let is_stream = path == STANDARD_STREAM || path.parent() == Some(Path::new("/dev"));
    let format = match (
        matches.get_one::<String>("emit").and_then(|name| format_named(name)),
        matches.get_flag("text"),
        by_extension,
    ) {
        (Some(format), ..) | (_, false, Some(format)) => format,
        (_, true, None | Some(Format::Text)) => Format::Text,
        (_, true, Some(_)) => {
            return Err(Diagnostic::error(format!("-S asks for text IR, but the extension of `{name}` does not"))
                .help("leave out -S, or end the name in .ll"));
        }
        _ if is_stream => Format::Bitcode,
        _ => {
            return Err(Diagnostic::error(format!("cannot tell the output format from the extension of `{name}`"))
                .help("end the name in .bc, .ll, .spv or .bin, or give --emit"));
        }
    };
    if path == STANDARD_STREAM && format != Format::Text && std::io::stdout().is_terminal() {
        return Err(Diagnostic::error("binary output would garble the terminal").help("add -S, or redirect it"));
    }
    Ok(format)
}
