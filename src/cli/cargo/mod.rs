//! The `cargo xelower` command.
//!
//! Cargo builds the crate and its dependencies into `.rlib`s of unoptimised bitcode, with this program wrapped around
//! rustc. Those, and the toolchain's own, are then the inputs of an ordinary job. No `staticlib` is made, so the crate
//! needs no panic handler, and may have one.

mod build;
mod flags;
mod memo;
mod own_crates;
mod tools;
mod workspace;
mod wrapper;

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::ArgMatches;

use self::{
    build::{Cargo, Library},
    memo::Memo,
    workspace::Workspace,
};
use super::{
    Failure,
    arguments::{self, Job, Request},
    console,
    destination::Destination,
    supervisor::Worker,
};
use crate::{diagnostic::Diagnostic, dialect::rust};

/// Runs the `cargo xelower` command.
pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match arguments.first().and_then(|first| first.to_str()) {
        // Cargo passes the name of the subcommand on.
        Some("xelower") => _ = arguments.remove(0),
        Some(first) if wrapper::is_called(first) => return super::exit_code(Err(wrapper::run(arguments).into())),
        _ => {}
    }
    super::exit_code(run(arguments))
}

fn run(arguments: Vec<OsString>) -> Result<(), Failure> {
    let matches = match arguments::read(flags::command(), &arguments)? {
        Ok(matches) => matches,
        Err(text) => return super::print(&text),
    };
    if let Some(folder) = matches.get_one::<PathBuf>("vendor") {
        return Ok(own_crates::vendor(folder)?);
    }
    let mut passed_on = flags::for_xelower(&matches);
    // A mistake in a flag shows before the build.
    job(["--check".into(), "unbuilt.rlib".into()].into_iter().chain(passed_on.clone()).collect())?;

    let workspace = Workspace::find(&matches)?;
    let package = workspace.package(matches.get_one("package"))?;
    let folder = matches.get_one("target-dir").unwrap_or(&workspace.target_directory).join("xelower");
    let cargo = Cargo::new(&matches, &folder)?;
    let libraries = cargo.build(package, &matches)?;

    let stem = folder.join(&libraries[0].name);
    let defaults = default_outputs(&matches, &stem);
    passed_on.extend(defaults.iter().flat_map(|(flag, path)| [flag.into(), path.into()]));
    let inputs = libraries.iter().map(|it| it.rlib.clone()).chain(cargo.standard_libraries()?);
    let job = job(inputs.map(OsString::from).chain(passed_on).collect())?;
    if let Some(path) = matches.get_one::<PathBuf>("dep-info") {
        build::write_sources(path, &workspace, &libraries)?;
    }
    lower(&job, &stem, |message| name_crate(message, &libraries))?;
    if !matches.get_flag("quiet") {
        defaults.iter().for_each(|(_, path)| console::print(&format!("       Wrote {}", path.display())));
    }
    Ok(())
}

fn job(arguments: Vec<OsString>) -> Result<Job, Failure> {
    match arguments::parse(arguments)? {
        Request::Run(job) => Ok(*job),
        Request::Print(_) => Err(Diagnostic::error("that flag is for `xelower` alone").into()),
    }
}

/// Unless one is named, the module and the report go beside each other in the target folder.
fn default_outputs(matches: &ArgMatches, stem: &Path) -> Vec<(&'static str, PathBuf)> {
    if matches.get_flag("check") || matches.contains_id("output") {
        return Vec::new();
    }
    let named = matches.get_one::<String>("emit").map(String::as_str);
    let module =
        ("--output", stem.with_extension(named.unwrap_or(if matches.get_flag("text") { "ll" } else { "spv" })));
    let report = (!matches.contains_id("report")).then(|| ("--report", stem.with_extension("json")));
    [module].into_iter().chain(report).collect()
}

/// Runs the job, unless the last run for this crate had the same one.
fn lower(job: &Job, stem: &Path, annotate: impl Fn(&str) -> String) -> Result<(), Failure> {
    let worker = Worker::start(job)?;
    let destinations = super::open_destinations(job)?;
    let (inputs, mut messages) = (super::read_inputs(job)?, Vec::new());
    let memo = Memo::new(stem.with_extension("memo"), job, &inputs);
    let products = match memo.recall() {
        Some((products, messages)) => {
            messages.iter().for_each(|message| console::print(message));
            products
        }
        None => {
            let mut say = |message: &str| {
                messages.push(annotate(message));
                console::print(&messages[messages.len() - 1]);
            };
            let products = worker.run(inputs, &mut say)?;
            memo.keep(&products, &messages);
            products
        }
    };
    // A file that would not change keeps its time, so that what is built from it stays fresh too.
    let is_stale = |(place, bytes): &(&Destination, &[u8])| match place {
        Destination::File(path) => !fs::read(path).is_ok_and(|old| old == *bytes),
        _ => true,
    };
    Ok(super::destination::write_all(products.paired_with(&destinations).filter(is_stale))?)
}

/// Adds the dependency that a message is about: the first of our crates on its chain of calls.
fn name_crate(message: &str, libraries: &[Library]) -> String {
    let places = message.lines().filter(|line| line.starts_with("  --> ") || line.starts_with("  note: called by "));
    let mut crates = places.filter_map(|line| line.split('`').nth(1)).map(rust::crate_of);
    let owner = crates.find(|&name| libraries.iter().any(|library| library.name == name));
    let versions: Vec<_> = libraries[1..].iter().filter(|it| Some(&*it.name) == owner).map(|it| &*it.title).collect();
    match versions.is_empty() {
        true => message.to_owned(),
        false => format!("{message}\n  note: this is in the dependency {}", versions.join(" or ")),
    }
}
