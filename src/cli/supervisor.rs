//! The parent's side: starts the worker, relays its messages, and explains its crash or hang.

use std::{
    io::{self, BufReader, PipeReader, PipeWriter, Read},
    os::unix::{ffi::OsStrExt, process::ExitStatusExt},
    process::ExitStatus,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use signal_hook::consts::SIGKILL;

use super::{
    Destinations, Failure,
    arguments::Job,
    cleanup, console,
    destination::Destination,
    fork::{Streams, fork},
    protocol::{self, Event, Stage},
    worker,
};
use crate::{
    diagnostic::{Diagnostic, last_words},
    driver::{Format, limits},
};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);
/// How much of the worker's standard error is kept.
const PRINTED_BYTES: u64 = 1 << 20;

/// What the worker made. A part that was not asked for is empty.
#[derive(Default)]
pub struct Products {
    pub output: Vec<u8>,
    pub report: Vec<u8>,
}

/// A process that waits for the inputs of a job. If it gets none, it ends with this one.
pub struct Worker<'a> {
    job: &'a Job,
    streams: Streams,
}

/// Our ends of the worker's pipes, each served by a thread so that none can block the watch on the time.
struct Pipes {
    /// The thread hands the pipe back, which keeps it open.
    _inputs: JoinHandle<PipeWriter>,
    events: Receiver<(Event, Vec<u8>)>,
    printed: JoinHandle<String>,
}

enum Ending {
    Finished(Option<Products>),
    Died(Stage),
    Hung(Stage),
}

impl Products {
    /// Each part that has a destination.
    pub fn paired_with<'a>(&'a self, places: &'a Destinations) -> impl Iterator<Item = (&'a Destination, &'a [u8])> {
        let parts = places.iter().zip([&self.output, &self.report]);
        parts.filter_map(|(place, bytes)| Some((place.as_ref()?, &bytes[..])))
    }
}

impl<'a> Worker<'a> {
    /// Has to come before any thread is started. From then on, an interrupt leaves nothing behind.
    pub fn start(job: &'a Job) -> Result<Self, Diagnostic> {
        let (child, streams) = fork(|| worker::main(job)).map_err(cannot_start)?;
        cleanup::leftovers().worker = Some(child);
        cleanup::on_interrupt()?;
        Ok(Self { job, streams })
    }

    /// Has the job done on the contents of its inputs. `say` gets the messages.
    pub fn run(self, inputs: Vec<Vec<u8>>, say: &mut dyn FnMut(&str)) -> Result<Products, Failure> {
        let reading_time = limits::reading_time(inputs.iter().map(Vec::len).sum());
        let first_stage = Stage {
            activity: "starting".into(),
            time_limit: reading_time.max(self.job.timeout.unwrap_or_default()),
            remedy: "check the limits on memory and processes".into(),
        };
        let frames = [scratch_for(self.job)].into_iter().chain(inputs).collect();
        let watched = serve(self.streams, frames).map(|pipes| (watch(&pipes.events, first_stage, say), pipes));
        let status = cleanup::leftovers().remove();
        console::end_progress();
        let (ending, pipes) = watched.map_err(cannot_start)?;
        let printed = pipes.printed.join().unwrap_or_default();

        match ending {
            Ending::Finished(products) => {
                if !printed.is_empty() {
                    console::print(printed.trim_end());
                }
                products.ok_or(Failure::Reported)
            }
            Ending::Died(stage) => Err(death(&stage, status, &printed).into()),
            Ending::Hung(Stage { activity, time_limit, remedy }) => {
                Err(Diagnostic::error(format!("timed out while {activity}: it did not finish within {time_limit:.0?}"))
                    .help(format!("if it is only slow, raise the time limit (--timeout SECONDS); otherwise {remedy}"))
                    .into())
            }
        }
    }
}

fn cannot_start(cause: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot start the worker process: {cause}"))
}

/// Makes a directory for the worker's temporary files, if it will have any, and gives its path.
fn scratch_for(job: &Job) -> Vec<u8> {
    let mut leftovers = cleanup::leftovers();
    // If there is no room for it, the worker fails to make a directory of its own, and says so.
    if matches!(job.output, Some((_, Format::GpuBinary))) {
        leftovers.scratch = tempfile::TempDir::with_prefix("xelower-").ok();
    }
    leftovers.scratch.as_ref().map(|scratch| scratch.path().as_os_str().as_bytes().into()).unwrap_or_default()
}

fn serve(Streams { mut input, output, errors }: Streams, frames: Vec<Vec<u8>>) -> io::Result<Pipes> {
    let send_inputs = move || {
        // A worker that has died is noticed by its silence.
        _ = frames.into_iter().try_for_each(|frame| protocol::write_frame(&mut input, &frame));
        input
    };
    let (sender, events) = mpsc::sync_channel(1);
    let receive_events = move || {
        let mut output = BufReader::new(output);
        while protocol::read_event(&mut output).is_ok_and(|event| sender.send(event).is_ok()) {}
    };
    thread::Builder::new().spawn(receive_events)?;
    let _inputs = thread::Builder::new().spawn(send_inputs)?;
    let printed = thread::Builder::new().spawn(|| collect_printed(errors))?;
    Ok(Pipes { _inputs, events, printed })
}

fn collect_printed(mut stderr: PipeReader) -> String {
    let mut bytes = Vec::new();
    _ = (&mut stderr).take(PRINTED_BYTES).read_to_end(&mut bytes);
    _ = io::copy(&mut stderr, &mut io::sink());
    String::from_utf8_lossy(&bytes).into_owned()
}

fn watch(events: &Receiver<(Event, Vec<u8>)>, mut stage: Stage, say: &mut dyn FnMut(&str)) -> Ending {
    let mut products = Products::default();
    let mut stage_start = Instant::now();
    loop {
        let time_left = stage.time_limit.saturating_sub(stage_start.elapsed());
        match events.recv_timeout(time_left.min(PROGRESS_INTERVAL)) {
            Ok((Event::Stage(next), _)) => (stage, stage_start) = (next, Instant::now()),
            Ok((Event::Message, text)) => {
                // A pager may hold up the message, which is no fault of the worker's.
                let printing = Instant::now();
                say(&String::from_utf8_lossy(&text));
                stage_start += printing.elapsed();
            }
            Ok((Event::Output, bytes)) => products.output = bytes,
            Ok((Event::Report, bytes)) => products.report = bytes,
            Ok((Event::Finished { success }, _)) => return Ending::Finished(success.then_some(products)),
            Err(RecvTimeoutError::Disconnected) => return Ending::Died(stage),
            Err(RecvTimeoutError::Timeout) if time_left.is_zero() => return Ending::Hung(stage),
            Err(RecvTimeoutError::Timeout) => console::show_progress(&stage.activity, stage_start.elapsed()),
        }
    }
}

fn death(stage: &Stage, status: Option<ExitStatus>, printed: &str) -> Diagnostic {
    const OUT_OF_MEMORY: &[&str] = &["out of memory", "bad_alloc", "memory allocation of", "Allocation failed"];
    let signal = status.and_then(|status| status.signal());
    let what = if OUT_OF_MEMORY.iter().any(|sign| printed.contains(sign)) {
        "ran out of memory".into()
    } else if printed.contains("has overflowed its stack") {
        "ran out of stack".into()
    } else if printed.contains("LLVM ERROR") {
        "LLVM gave up".into()
    } else if signal == Some(SIGKILL) {
        "the worker was killed, perhaps for lack of memory,".into()
    } else {
        let name = signal.and_then(signal_hook::low_level::signal_name).map(str::to_owned);
        format!("crashed ({})", name.or(status.map(|status| status.to_string())).unwrap_or_default())
    };
    Diagnostic::error(format!("{what} while {}{}", stage.activity, last_words(printed))).help(&stage.remedy)
}
