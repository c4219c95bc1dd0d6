//! The parent's side: starts the worker, relays its messages, and explains its crash or hang.

use std::{
    io::{self, BufReader, Read},
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{ChildStderr, ChildStdin, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use signal_hook::consts::SIGKILL;

use super::{
    Destinations, Failure,
    arguments::{Job, WORKER_FLAG},
    cleanup, console,
    destination::Destination,
    protocol::{self, Event, Stage},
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

/// Our ends of the worker's pipes, each served by a thread so that none can block the watch on the time.
struct Pipes {
    /// The thread hands the pipe back, which keeps it open.
    _inputs: JoinHandle<ChildStdin>,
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

/// Has a worker do the job, on the contents of its inputs. `say` gets its messages.
pub fn run(job: &Job, inputs: Vec<Vec<u8>>, say: &mut dyn FnMut(&str)) -> Result<Products, Failure> {
    let first_stage = Stage {
        activity: "starting".into(),
        time_limit: limits::reading_time(inputs.iter().map(Vec::len).sum()).max(job.timeout.unwrap_or_default()),
        remedy: "check the limits on memory and processes".into(),
    };
    let watched = start(job, inputs).map(|pipes| (watch(&pipes.events, first_stage, say), pipes));
    let status = cleanup::leftovers().remove();
    console::end_progress();
    let (ending, pipes) = watched?;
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

fn start(job: &Job, inputs: Vec<Vec<u8>>) -> Result<Pipes, Diagnostic> {
    let failed = |cause: io::Error| Diagnostic::error(format!("cannot start the worker process: {cause}"));
    let mut command = Command::new(std::env::current_exe().map_err(failed)?);
    command.arg(format!("--{WORKER_FLAG}")).args(&job.arguments).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());

    let mut leftovers = cleanup::leftovers();
    // If there is no room for it, the worker fails to make a directory of its own, and says so.
    if matches!(job.output, Some((_, Format::GpuBinary)))
        && let Ok(scratch) = tempfile::TempDir::with_prefix("xelower-")
    {
        command.env("TMPDIR", leftovers.scratch.insert(scratch).path());
    }
    let worker = leftovers.worker.insert(command.spawn().map_err(failed)?);
    let (Some(mut stdin), Some(stdout), Some(stderr)) =
        (worker.stdin.take(), worker.stdout.take(), worker.stderr.take())
    else {
        unreachable!("all three are piped")
    };

    let send_inputs = move || {
        // A worker that has died is noticed by its silence.
        _ = inputs.into_iter().try_for_each(|input| protocol::write_frame(&mut stdin, &input));
        stdin
    };
    let (sender, events) = mpsc::sync_channel(1);
    let receive_events = move || {
        let mut stdout = BufReader::new(stdout);
        while protocol::read_event(&mut stdout).is_ok_and(|event| sender.send(event).is_ok()) {}
    };
    thread::Builder::new().spawn(receive_events).map_err(failed)?;
    let _inputs = thread::Builder::new().spawn(send_inputs).map_err(failed)?;
    let printed = thread::Builder::new().spawn(|| collect_printed(stderr)).map_err(failed)?;
    Ok(Pipes { _inputs, events, printed })
}

fn collect_printed(mut stderr: ChildStderr) -> String {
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
