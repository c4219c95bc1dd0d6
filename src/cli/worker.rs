//! The worker's side: runs the driver, and tells the parent what it is at. It writes no result itself.

use std::{
    ffi::OsStr,
    fmt::Display,
    io,
    os::unix::ffi::OsStrExt,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Duration,
};

use rustix::process::{Resource, Rlimit, Signal, getpid, kill_process_group, setrlimit};

use super::{
    arguments::Job,
    input_name,
    protocol::{self, Event, Stage},
};
use crate::{
    diagnostic::Error,
    driver::{
        self, Compiled, Input, limits,
        panics::silence_panics,
        watcher::{Activity, Watcher},
    },
    ir::Module,
};

const DAMAGED_INPUT: &str = "the input is probably damaged; write it again";
const OUR_FAULT: &str = "unless the input is damaged, this is a fault in xelower; please report it with the input";

/// Returns only if the job cannot start.
pub fn main(job: &Job) {
    // A crash here is an expected outcome, and worth no core file.
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    silence_panics();
    if let Err(cause) = serve(job) {
        super::console::print(&format!("the worker cannot start: {cause}"));
    }
}

fn serve(job: &Job) -> io::Result<()> {
    let receive = || protocol::read_frame(&mut io::stdin());
    let scratch = receive()?;
    if !scratch.is_empty() {
        _ = tempfile::env::override_temp_dir(OsStr::from_bytes(&scratch).as_ref());
    }
    let inputs = job.inputs.iter().map(|_| receive()).collect::<Result<Vec<_>, _>>()?;
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || {
            let outcome = run(job, &inputs).map_err(say);
            send(&Event::Finished { success: outcome.is_ok() }, &[]);
        })?;
        // The parent ends this process. If the pipe closes first, the parent was killed, and ocloc has to go too.
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        Ok(kill_process_group(getpid(), Signal::KILL)?)
    })
}

fn run(job: &Job, contents: &[Vec<u8>]) -> Result<(), Error> {
    let names: Vec<_> = job.inputs.iter().map(|path| input_name(path)).collect();
    let inputs: Vec<_> = names.iter().zip(contents).map(|(name, bytes)| Input::new(name, bytes)).collect();
    let watcher = &Progress { job, input_bytes: contents.iter().map(Vec::len).sum(), instructions: 0.into() };
    let (Job { options, plan, timeout, .. }, format) = (job, job.output.as_ref().map(|&(_, format)| format));
    let Compiled { bytes, report } =
        driver::Job { inputs: &inputs, options, plan, format, timeout: *timeout, is_last: true, watcher }.run()?;

    report.warnings.iter().for_each(say);
    report.atomics.iter().for_each(say);
    if job.report.is_some() {
        let json = serde_json::to_string_pretty(&report).expect("a report has only text keys");
        send(&Event::Report, format!("{json}\n").as_bytes());
    }
    send(&Event::Output, &bytes);
    Ok(())
}

fn send(event: &Event, payload: &[u8]) {
    // It fails only if the parent is gone, which the main thread sees to.
    _ = protocol::write_event(&mut io::stdout().lock(), event, payload);
}

fn say(message: impl Display) {
    send(&Event::Message, message.to_string().as_bytes());
}

/// Gives the parent a time limit for each activity, and prints what the flags ask for.
struct Progress<'a> {
    job: &'a Job,
    input_bytes: usize,
    /// In the module as it was last counted.
    instructions: AtomicUsize,
}

impl Watcher for Progress<'_> {
    fn begin(&self, activity: Activity<'_>) {
        if let Activity::Verifying(module) | Activity::Writing(module) = activity {
            self.instructions.store(module.instruction_count(), Ordering::Relaxed);
        }
        let limit = |default| self.job.timeout.unwrap_or(default);
        let reading = limit(limits::reading_time(self.input_bytes));
        let compiling = limit(limits::compiling_time(self.instructions.load(Ordering::Relaxed)));
        let (activity, time_limit, remedy) = match activity {
            Activity::Reading(name) => (format!("reading `{name}`"), reading, DAMAGED_INPUT),
            Activity::Linking => ("linking the inputs".into(), reading, DAMAGED_INPUT),
            Activity::Verifying(_) => ("verifying the module".into(), compiling, OUR_FAULT),
            Activity::Running(stage) => (format!("running {stage}"), compiling, OUR_FAULT),
            Activity::Writing(_) => ("writing the module".into(), compiling, OUR_FAULT),
            Activity::Building => ("running ocloc".into(), Duration::MAX, OUR_FAULT),
        };
        send(&Event::Stage(Stage { activity, time_limit, remedy: remedy.into() }), &[]);
    }

    fn took(&self, name: &str, time: Duration) {
        if self.job.time_passes {
            say(format_args!("{:10.3} ms  {name}", time.as_secs_f64() * 1e3));
        }
    }

    fn completed(&self, name: &str, module: Module<'_>) {
        if self.job.print_after.iter().any(|wanted| wanted == name) {
            say(format_args!("; *** IR after {name} ***\n{}", module.to_text()));
        }
    }
}
