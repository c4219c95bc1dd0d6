//! The command line.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, anyhow};
use clap::{Arg, ArgAction, Command, value_parser};
use inkwell::{context::Context, memory_buffer::MemoryBuffer};

use crate::{
    Options, emit, ir,
    options::{SETTINGS, SettingKind},
    pipeline,
};

/// Runs the `xelower` command.
pub fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let path = |name: &'static str| Arg::new(name).value_parser(value_parser!(PathBuf));
    let flag = |name: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let mut command = Command::new("xelower")
        .args([path("input").required(true), path("output").short('o'), path("report").long("report")])
        .args([flag("check"), flag("time-passes"), flag("text").short('S')])
        .arg(Arg::new("passes").long("passes").value_delimiter(','));
    for setting in SETTINGS {
        let argument = Arg::new(setting.name).long(setting.name).help(setting.help);
        command = command.arg(match setting.kind {
            SettingKind::Switch(_) => argument.action(ArgAction::SetTrue),
            SettingKind::Globs(_) => argument.action(ArgAction::Append),
            SettingKind::Value(name, _) => argument.value_name(name),
        });
    }
    let matches = command.get_matches();
    let mut options = Options::default();
    for setting in SETTINGS {
        let values = || matches.get_many::<String>(setting.name).into_iter().flatten();
        match setting.kind {
            SettingKind::Switch(field) => *field(&mut options) = matches.get_flag(setting.name),
            SettingKind::Globs(field) => field(&mut options).extend(values().cloned()),
            SettingKind::Value(_, set) => {
                values().try_for_each(|value| set(&mut options, value)).map_err(|e| anyhow!(e))?
            }
        }
    }
    let passes = matches.get_many::<String>("passes").map(|names| names.map(|name| pipeline::find(name)).collect());
    let passes: Option<Result<Vec<_>, _>> = passes;
    let passes = passes.transpose().map_err(crate::Error::from)?;

    let context = Context::create();
    let input = matches.get_one::<PathBuf>("input").expect("required");
    let buffer = if input.as_os_str() == "-" {
        MemoryBuffer::create_from_stdin()
    } else {
        MemoryBuffer::create_from_file(input)
    };
    let module =
        context.create_module_from_ir(buffer.map_err(|e| anyhow!("{e}"))?).map_err(|e| anyhow!("{}", e.to_string()))?;
    let handle = ir::Module::from_inkwell(&module);
    let report = pipeline::lower(handle, &options, passes.as_deref(), |pass, time| {
        if matches.get_flag("time-passes") {
            eprintln!("{:10.3} ms  {}", time.as_secs_f64() * 1e3, pass.name);
        }
    })?;
    report.warnings.iter().for_each(|warning| eprintln!("{warning}"));
    report.atomics.iter().for_each(|atomic| eprintln!("{atomic}"));
    if let Some(path) = matches.get_one::<PathBuf>("report") {
        std::fs::write(path, serde_json::to_vec_pretty(&report)?)?;
    }
    let Some(output) = matches.get_one::<PathBuf>("output") else { return Ok(()) };
    match output.extension().and_then(|extension| extension.to_str()) {
        Some("spv") => std::fs::write(output, emit::spirv(&module)?)?,
        Some("ll") => std::fs::write(output, handle.to_text())?,
        Some(_) => drop(module.write_bitcode_to_path(output)),
        None => print!("{}", handle.to_text()),
    }
    Ok(())
}
