//! The `xelower` command.
//!
//! LLVM's reader crashes or hangs on some input, so the command is two processes. The parent reads the
//! inputs, and writes the results once all has gone well. In between it waits for a worker, which does
//! all that touches LLVM, and turns the worker's death into a message.

mod arguments;
pub mod cargo;
mod cleanup;
mod console;
mod destination;
mod fork;
mod listings;
mod protocol;
mod supervisor;
mod worker;

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    process::ExitCode,
};

use self::{
    arguments::{Job, Request},
    destination::Destination,
    supervisor::Worker,
};
use crate::{diagnostic::Diagnostic, driver::limits};

/// Stands for standard input or output where a path is expected.
const STANDARD_STREAM: &str = "-";

/// Why the command exits with 1.
enum Failure {
    /// The reason has been printed.
    Reported,
    Unreported(Box<Diagnostic>),
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Unreported(Box::new(diagnostic))
    }
}

/// Where the module goes, and the report.
type Destinations = [Option<Destination>; 2];

/// Runs the `xelower` command.
pub fn main() -> ExitCode {
    exit_code(arguments::parse(std::env::args_os().skip(1).collect()).and_then(|request| match request {
        Request::Print(text) => print(&text),
        Request::Run(job) => run(&job),
    }))
}

fn exit_code(outcome: Result<(), Failure>) -> ExitCode {
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => {}
        Err(Failure::Unreported(diagnostic)) => console::print(&diagnostic.to_string()),
    }
    ExitCode::FAILURE
}

fn print(text: &str) -> Result<(), Failure> {
    Ok(Destination::StandardOutput.prepare(text.as_bytes()).map(drop)?)
}

fn run(job: &Job) -> Result<(), Failure> {
    let worker = Worker::start(job)?;
    let destinations = open_destinations(job)?;
    let products = worker.run(read_inputs(job)?, &mut console::print)?;
    Ok(destination::write_all(products.paired_with(&destinations))?)
}

fn open_destinations(job: &Job) -> Result<Destinations, Diagnostic> {
    let output = job.output.as_ref().map(|(path, _)| Destination::open(path)).transpose()?;
    let report = job.report.as_deref().map(Destination::open).transpose()?;
    if output.is_some() && output == report {
        return Err(Diagnostic::error("-o and --report name the same file"));
    }
    Ok([output, report])
}

fn read_inputs(job: &Job) -> Result<Vec<Vec<u8>>, Diagnostic> {
    let mut room = limits::INPUT_BYTES;
    job.inputs.iter().map(|path| read_input(path, &mut room)).collect()
}

/// How messages name an input.
fn input_name(path: &Path) -> String {
    if path == STANDARD_STREAM { "<stdin>".into() } else { path.display().to_string() }
}

/// Reads a whole input, and takes its size from `room`.
fn read_input(path: &Path, room: &mut u64) -> Result<Vec<u8>, Diagnostic> {
    let name = input_name(path);
    let unreadable = |cause: io::Error| Diagnostic::error(format!("cannot read `{name}`: {cause}"));
    let too_large = || limits::too_large(&name);
    let source: Box<dyn Read> = if path == STANDARD_STREAM {
        Box::new(io::stdin())
    } else {
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > *room {
            return Err(too_large());
        }
        Box::new(file)
    };
    let mut bytes = Vec::new();
    source.take(*room + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    *room = room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
    Ok(bytes)
}
