//! One compilation for one device, from bytes to bytes.

use std::{mem::ManuallyDrop, time::Duration};

use inkwell::{context::Context, module::Module};

use super::{
    archive::is_archive,
    input::Input,
    libraries, link,
    plan::Plan,
    read::read,
    watcher::{Activity, Unwatched, Watcher, timed},
};
use crate::{
    diagnostic::{Diagnostic, Error},
    emit, ir,
    options::Options,
    report::Report,
};

/// What [`compile`](crate::compile) writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// LLVM bitcode.
    Bitcode,
    /// LLVM IR as text.
    Text,
    /// A SPIR-V module, for `clCreateProgramWithIL` or `zeModuleCreate`.
    Spirv,
    /// A binary for the device, made by `ocloc`; for several devices, an archive of them.
    GpuBinary,
}

/// The result of [`compile`](crate::compile).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The module, in the format that was asked for.
    pub bytes: Vec<u8>,
    /// How to launch its kernels, and the warnings.
    pub report: Report,
}

pub struct Job<'a> {
    pub inputs: &'a [Input<'a>],
    pub options: &'a Options,
    pub plan: &'a Plan,
    /// `None` gives a report and no bytes.
    pub format: Option<Format>,
    /// Replaces `ocloc`'s time limit.
    pub timeout: Option<Duration>,
    /// Whether the process ends with the job, so that freeing the module would only take time.
    pub is_last: bool,
    pub watcher: &'a dyn Watcher,
}

impl<'a> Job<'a> {
    /// The job of a library call, which nothing watches.
    pub fn unwatched(inputs: &'a [Input<'a>], plan: &'a Plan, options: &'a Options, format: Format) -> Self {
        Self { inputs, options, plan, format: Some(format), timeout: None, is_last: false, watcher: &Unwatched }
    }

    /// Lowers the inputs for one device, and writes them. For a GPU binary that gives its SPIR-V.
    pub(super) fn for_one_device(&self) -> Result<Compiled, Error> {
        let mut warnings = Vec::new();
        with_warnings(self.compile(&mut warnings), warnings)
    }

    fn compile(&self, warnings: &mut Vec<Diagnostic>) -> Result<Compiled, Error> {
        // After damaged bitcode or a panic, freeing the context could crash.
        let (context, mut is_half_read) = (ManuallyDrop::new(Context::create()), false);
        let mut options = self.options.clone();
        let module = timed(self.watcher, "read", || self.read(&context, &mut options, warnings, &mut is_half_read));
        let job = Job { options: &options, ..*self };
        // The context frees the modules that it still holds.
        let outcome = module.map(ManuallyDrop::new).map_err(Error::from).and_then(|it| job.finish(&it, warnings));
        if !self.is_last && !is_half_read {
            drop(ManuallyDrop::into_inner(context));
        }
        outcome
    }

    fn read<'ir>(
        &self,
        context: &'ir Context,
        options: &mut Options,
        warnings: &mut Vec<Diagnostic>,
        is_half_read: &mut bool,
    ) -> Result<Module<'ir>, Diagnostic> {
        if self.inputs.iter().any(is_archive) {
            self.watcher.begin(Activity::Linking);
            let modules = libraries::read(context, self.inputs, options, warnings);
            *is_half_read = modules.is_err();
            return link::link(modules?);
        }
        // What the roots reach is known only once all inputs are linked.
        let prune_for = (self.inputs.len() == 1 && self.plan.prunes_first()).then_some(self.options);
        let mut modules = Vec::new();
        for &Input { name, bytes } in self.inputs {
            self.watcher.begin(Activity::Reading(name));
            modules.push((read(context, name, bytes, prune_for, warnings, is_half_read)?, name));
        }
        self.watcher.begin(Activity::Linking);
        link::link(modules)
    }

    fn finish(&self, module: &Module<'_>, warnings: &mut Vec<Diagnostic>) -> Result<Compiled, Error> {
        let module = ir::Module::from_inkwell(module);
        // A check of the whole pipeline runs the writer too, so that it gives the same errors.
        let format = self.format.or(self.plan.is_whole_pipeline().then_some(Format::Spirv));
        let bypasses_back_end = matches!(format, Some(Format::Spirv | Format::GpuBinary));
        let mut report =
            self.plan.lower(module, &Options { bypasses_back_end, ..self.options.clone() }, self.watcher)?;
        warnings.append(&mut report.warnings);
        let bytes = format.map_or(Ok(Vec::new()), |format| self.write(module, format, &mut report))?;
        Ok(Compiled { bytes: if self.format.is_some() { bytes } else { Vec::new() }, report })
    }

    fn write(&self, module: ir::Module<'_>, format: Format, report: &mut Report) -> Result<Vec<u8>, Error> {
        self.watcher.begin(Activity::Writing(module));
        timed(self.watcher, "emit", || match format {
            Format::Bitcode => Ok(module.to_bitcode()),
            Format::Text => Ok(module.to_text().into_bytes()),
            Format::Spirv | Format::GpuBinary => emit::spirv_in_place(module, self.options).map(|written| {
                report.extensions = written.extensions;
                written.bytes
            }),
        })
    }
}

/// Gives what the command would write for a module, which stays as it is.
#[cfg(feature = "plugin")]
pub fn spirv_of_copy(module: &Module<'_>, plan: &Plan, options: &Options) -> Result<Compiled, Error> {
    let copy = emit::copy_of(module)?;
    let mut warnings = Vec::new();
    let outcome = Job::unwatched(&[], plan, options, Format::Spirv).finish(&copy, &mut warnings);
    with_warnings(outcome, warnings)
}

fn with_warnings(outcome: Result<Compiled, Error>, warnings: Vec<Diagnostic>) -> Result<Compiled, Error> {
    match outcome {
        Ok(Compiled { bytes, report }) => Ok(Compiled { bytes, report: Report { warnings, ..report } }),
        Err(error) => Err(error.after(warnings)),
    }
}
