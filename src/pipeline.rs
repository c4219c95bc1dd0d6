//! The one table of passes, and the loop that runs them for the binary, the plugin and the library.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

use crate::{
    diagnostic::{Diagnostic, Error},
    ir::Module,
    options::Options,
    passes::{self, housekeeping},
    report::Report,
    session::Session,
};

/// One step of the pipeline.
pub struct Pass {
    pub name: &'static str,
    /// What it does. A step without a summary is housekeeping, which cannot be asked for by name.
    pub summary: Option<&'static str>,
    run: fn(Module<'_>, &mut Session<'_>),
}

const fn pass(name: &'static str, run: fn(Module<'_>, &mut Session<'_>), summary: &'static str) -> Pass {
    Pass { name, summary: Some(summary), run }
}

const fn step(name: &'static str, run: fn(Module<'_>, &mut Session<'_>)) -> Pass {
    Pass { name, summary: None, run }
}

const PIPELINE: &[Pass] = &[
    step("drop-unreached", housekeeping::drop_unreached),
    pass(
        "xe-retarget",
        passes::retarget::run,
        "Turn host IR into device IR: triple, layout, pointers, globals, panics",
    ),
    pass("xe-kernel-abi", passes::kernel_abi::run, "Make kernel signatures and calls follow the SPIR-V ABI"),
    pass("igc-lower-byval-attribute", passes::lower_byval::run, "Give each byval argument an explicit copy"),
    step("drop-byval", housekeeping::drop_byval),
    pass("xe-expand-builtins", passes::expand_builtins::run, "Turn atomic builtins, memcmp and its kin into plain IR"),
    step("inline-sampled-images", housekeeping::inline_sampled_images),
    step("promote-slots", housekeeping::promote_slots),
    pass("xe-infer-address-spaces", passes::infer_spaces::run, "Narrow generic pointers, across calls and memory"),
    pass("xe-lower-atomics", passes::lower_atomics::run, "Turn each atomic into a message, a loop or a lock"),
    pass("igc-resolve-atomics", passes::resolve_atomics::run, "Turn IGC's atomic builtins into GenISA; make the locks"),
    pass("igc-image-sampler-resolution", passes::resolve_images::run, "Turn image and sampler getters into values"),
    pass("xe-legalize", passes::legalize::run, "Replace types and intrinsics that SPIR-V or IGC lacks"),
    step("shield-loads", passes::shield_loads::run),
    step("drop-unused", housekeeping::drop_unused),
    pass("xe-check", passes::check::run, "Report what would still fail, or be silently wrong"),
];

/// The passes that can be asked for by name, in pipeline order.
pub fn named_passes() -> impl Iterator<Item = &'static Pass> {
    PIPELINE.iter().filter(|pass| pass.summary.is_some())
}

pub fn find(name: &str) -> Result<&'static Pass, Diagnostic> {
    named_passes().find(|pass| pass.name == name).ok_or_else(|| {
        let known: Vec<_> = named_passes().map(|pass| pass.name).collect();
        Diagnostic::error(format!("unknown pass `{name}`")).help(format!("the passes are {}", known.join(", ")))
    })
}

/// The passes to run; `None` is the whole pipeline.
pub type Selection<'a> = Option<&'a [&'static Pass]>;

/// The steps that a selection runs, in order.
pub fn steps(selection: Selection<'_>) -> Vec<&'static Pass> {
    selection.map_or_else(|| PIPELINE.iter().collect(), <[_]>::to_vec)
}

/// Verifies the module, runs the passes, and describes the result. `after_pass` sees each one finish.
pub fn lower(
    module: Module<'_>,
    options: &Options,
    selection: Selection<'_>,
    after_pass: impl FnMut(&Pass, Duration),
) -> Result<Report, Error> {
    module.verify().map_err(|problems| {
        Diagnostic::error(format!("the module is not valid LLVM IR: {}", problems.trim_end()))
            .help("fix the front end that wrote it; `opt -passes=verify` gives the same message")
    })?;
    let mut session = Session::new(options, selection.is_none());
    contain_panics(|| {
        run(module, &mut session, selection, after_pass)?;
        if session.has_errors() {
            return Err(Error { diagnostics: session.diagnostics });
        }
        module.verify().map_err(|problems| internal_error(&format!("the lowered module is invalid: {problems}")))?;
        Ok(Report::new(module, session))
    })
}

/// Runs passes on a valid module. They go on after an error, so that one run finds all of them.
pub fn run(
    module: Module<'_>,
    session: &mut Session<'_>,
    selection: Selection<'_>,
    mut after_pass: impl FnMut(&Pass, Duration),
) -> Result<(), Error> {
    if session.whole_pipeline || !session.options.kernels.is_empty() {
        housekeeping::mark_kernels(module, session);
    }
    for pass in steps(selection) {
        let start = Instant::now();
        (pass.run)(module, session);
        after_pass(pass, start.elapsed());
        session.finish_pass(module);
        if cfg!(debug_assertions) {
            module
                .verify()
                .map_err(|problems| internal_error(&format!("{} broke the module: {problems}", pass.name)))?;
        }
    }
    Ok(())
}

/// Turns a panic, which is a fault of xelower's own, into an error.
pub fn contain_panics<T>(action: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(internal_error(text.unwrap_or("a pass panicked")).into())
    })
}

/// Leaves it to [`contain_panics`] to report a panic. With `XELOWER_BACKTRACE` set, its origin is printed too.
#[cfg(any(feature = "cli", feature = "plugin"))]
pub fn silence_panics() {
    std::panic::set_hook(Box::new(|panic| {
        if std::env::var_os("XELOWER_BACKTRACE").is_some() {
            eprintln!("{panic}\n{}", std::backtrace::Backtrace::force_capture());
        }
    }));
}

fn internal_error(cause: &str) -> Diagnostic {
    Diagnostic::error(format!("internal error: {}", cause.trim_end()))
        .help("this is a fault in xelower; please report it with the input")
}
