//! The `xelower` command.
//!
//! LLVM's reader crashes or hangs on some input, so the command is two processes. The parent reads the
//! inputs, and writes the results once all has gone well. In between it runs itself again as a worker, which does
//! all that touches LLVM, and turns the worker's death into a message.

mod arguments;
mod cleanup;
mod console;
mod destination;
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

/// Runs the `xelower` command.
pub fn main() -> ExitCode {
    let outcome = arguments::parse().and_then(|request| match request {
        Request::Print(text) => Ok(Destination::StandardOutput.prepare(text.as_bytes()).map(drop)?),
        Request::Supervise(job) => run(&job),
        Request::Work(job) => worker::main(job),
    });
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => {}
        Err(Failure::Unreported(diagnostic)) => console::print(&diagnostic.to_string()),
    }
    ExitCode::FAILURE
}

fn run(job: &Job) -> Result<(), Failure> {
    cleanup::on_interrupt()?;
    let output = job.output.as_ref().map(|(path, _)| Destination::open(path)).transpose()?;
    let report = job.report.as_deref().map(Destination::open).transpose()?;
    if output.is_some() && output == report {
        return Err(Diagnostic::error("-o and --report name the same file").into());
    }
    let mut room = limits::INPUT_BYTES;
    let inputs = job.inputs.iter().map(|path| read_input(path, &mut room)).collect::<Result<_, _>>()?;

    let products = supervisor::run(job, inputs)?;
    let results = [(output, products.output), (report, products.report)];
    Ok(destination::write_all(results.iter().filter_map(|(place, bytes)| Some((place.as_ref()?, &bytes[..]))))?)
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
