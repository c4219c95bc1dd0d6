//! The worker's side: reads, lowers and emits, and tells the parent what it is at. It writes no result itself.

use std::{
    fmt::Display,
    io,
    mem::ManuallyDrop,
    thread,
    time::{Duration, Instant},
};

use inkwell::{context::Context, module::Module};
use rustix::process::{Resource, Rlimit, Signal, kill_current_process_group, setrlimit};

use super::{
    Failure,
    arguments::{Format, Job},
    input_name, load,
    protocol::{self, Event, Stage},
};
use crate::{Device, Diagnostic, Error, Report, emit, ir, limits, pipeline};

/// LLVM recurses along chains of instructions and calls. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 1 << 30;
/// The size to settle for under a tight limit on address space.
const SMALL_STACK_BYTES: usize = 16 << 20;

const DAMAGED_INPUT: &str = "the input is probably damaged; write it again";
const OUR_FAULT: &str = "unless the input is damaged, this is a fault in xelower; please report it with the input";
const BACK_END_FAULT: &str = "the module holds something that LLVM cannot write; \
    if the whole pipeline ran, please report it with the input";

pub fn main(job: Job) -> Result<(), Failure> {
    // A crash here is an expected outcome, and worth no core file.
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    pipeline::silence_panics();
    let failed = |cause: io::Error| Diagnostic::error(format!("the worker cannot start: {cause}"));
    let inputs = job.inputs.iter().map(|_| protocol::read_frame(&mut io::stdin()));
    let inputs = inputs.collect::<Result<Vec<_>, _>>().map_err(failed)?;

    thread::scope(|scope| {
        let work = || {
            let outcome = pipeline::contain_panics(|| run(&job, &inputs)).map_err(say);
            send(&Event::Finished { success: outcome.is_ok() }, &[]);
        };
        let spawn = |stack| thread::Builder::new().name("worker".into()).stack_size(stack).spawn_scoped(scope, work);
        spawn(STACK_BYTES).or_else(|_| spawn(SMALL_STACK_BYTES)).map_err(failed)?;
        // The parent ends this process. If the pipe closes first, the parent was killed, and ocloc has to go too.
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        if rustix::process::getpgrp() == rustix::process::getpid() {
            _ = kill_current_process_group(Signal::KILL);
        }
        Err(Failure::Reported)
    })
}

fn send(event: &Event, payload: &[u8]) {
    // It fails only if the parent is gone, which the main thread sees to.
    _ = protocol::write_event(&mut io::stdout().lock(), event, payload);
}

fn say(message: impl Display) {
    send(&Event::Message, message.to_string().as_bytes());
}

fn begin(job: &Job, activity: String, time_limit: Duration, remedy: &str) {
    let time_limit = job.timeout.unwrap_or(time_limit);
    send(&Event::Stage(Stage { activity, time_limit, remedy: remedy.into() }), &[]);
}

fn say_time(job: &Job, name: &str, time: Duration) {
    if job.time_passes {
        say(format_args!("{:10.3} ms  {name}", time.as_secs_f64() * 1e3));
    }
}

fn timed<T>(job: &Job, name: &str, action: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = action();
    say_time(job, name, start.elapsed());
    result
}

fn run(job: &Job, inputs: &[Vec<u8>]) -> Result<(), Error> {
    // Neither is freed: that takes time, and can crash after a failure.
    let context = ManuallyDrop::new(Context::create());
    let module = ManuallyDrop::new(timed(job, "read", || read(job, &context, inputs))?);

    let report = lower(job, ir::Module::from_inkwell(&module))?;
    report.warnings.iter().for_each(say);
    report.atomics.iter().for_each(say);
    if job.report.is_some() {
        let json = serde_json::to_string_pretty(&report).expect("a report has only text keys");
        send(&Event::Report, format!("{json}\n").as_bytes());
    }
    if let Some((_, format)) = job.output {
        send(&Event::Output, &write(job, &module, format)?);
    }
    Ok(())
}

fn read<'ir>(job: &Job, context: &'ir Context, inputs: &[Vec<u8>]) -> Result<Module<'ir>, Diagnostic> {
    let time_limit = limits::reading_time(inputs.iter().map(Vec::len).sum());
    // What the roots reach is known only once all inputs are linked, and single passes keep every function.
    let prune_for = (inputs.len() == 1 && job.passes.is_none()).then_some(&job.options);
    let mut modules = Vec::new();
    for (path, bytes) in job.inputs.iter().zip(inputs) {
        let name = input_name(path);
        begin(job, format!("reading `{name}`"), time_limit, DAMAGED_INPUT);
        modules.push((load::read(context, &name, bytes, prune_for, say)?, name));
    }
    begin(job, "linking the inputs".into(), time_limit, DAMAGED_INPUT);
    load::link(modules)
}

fn compiling_time(module: ir::Module<'_>) -> Duration {
    limits::compiling_time(module.instructions().count())
}

fn lower(job: &Job, module: ir::Module<'_>) -> Result<Report, Error> {
    let time_limit = compiling_time(module);
    let steps = pipeline::steps(job.passes.as_deref());
    let mut later_steps = steps.iter().skip(1);
    let first = steps.first().map_or(String::new(), |step| format!(" and running {}", step.name));
    begin(job, format!("verifying the module{first}"), time_limit, OUR_FAULT);

    pipeline::lower(module, &job.options, job.passes.as_deref(), |pass, time| {
        say_time(job, pass.name, time);
        if job.print_after.iter().any(|wanted| wanted.name == pass.name) {
            say(format_args!("; *** IR after {} ***\n{}", pass.name, module.to_text()));
        }
        let next = later_steps.next().map_or("describing the result".into(), |step| format!("running {}", step.name));
        begin(job, next, time_limit, OUR_FAULT);
    })
}

fn write(job: &Job, module: &Module<'_>, format: Format) -> Result<Vec<u8>, Error> {
    let handle = ir::Module::from_inkwell(module);
    let is_ir = matches!(format, Format::Bitcode | Format::Text);
    let activity = if is_ir { "writing the module" } else { "running LLVM's SPIR-V back end" };
    begin(job, activity.into(), compiling_time(handle), BACK_END_FAULT);
    let bytes = timed(job, "emit", || match format {
        Format::Bitcode => Ok(handle.to_bitcode()),
        Format::Text => Ok(handle.to_text().into_bytes()),
        Format::Spirv | Format::GpuBinary => emit::spirv_in_place(module),
    })?;
    if format != Format::GpuBinary {
        return Ok(bytes);
    }
    // `gpu_binary_within` watches the time itself.
    let stage = Stage { activity: "running ocloc".into(), time_limit: Duration::MAX, remedy: OUR_FAULT.into() };
    send(&Event::Stage(stage), &[]);
    let time_limit = job.timeout.unwrap_or(limits::ocloc_time(bytes.len()));
    timed(job, "ocloc", || emit::gpu_binary_within(&bytes, job.options.target().unwrap_or(Device::Dg2), time_limit))
}
