//! Runs a job: within the limits, once for each of its devices, and on through `ocloc`.

use std::thread;

use super::{
    input::Input,
    job::{Compiled, Format, Job},
    limits,
    panics::contain_panics,
    watcher::{Activity, timed},
};
use crate::{
    diagnostic::{Diagnostic, Error},
    emit::{binary, ocloc::Ocloc},
    ir::Set,
    options::Options,
    report::DeviceReport,
};

/// LLVM recurses along chains of instructions and calls. Only the pages that are touched cost memory.
const STACK_BYTES: usize = 1 << 30;

/// The size to settle for under a tight limit on address space.
const SMALL_STACK_BYTES: usize = 16 << 20;

/// Does `work` on a thread whose stack is large enough for LLVM, and turns its panics into errors.
pub fn on_large_stack<T: Send>(work: impl Fn() -> Result<T, Error> + Sync) -> Result<T, Error> {
    let work = || contain_panics(&work);
    thread::scope(|scope| {
        let spawn = |bytes| thread::Builder::new().name("xelower".into()).stack_size(bytes).spawn_scoped(scope, work);
        let thread = spawn(STACK_BYTES).or_else(|_| spawn(SMALL_STACK_BYTES));
        let thread = thread.map_err(|cause| Diagnostic::error(format!("cannot start a thread: {cause}")))?;
        thread.join().expect("panics are contained")
    })
}

impl Job<'_> {
    /// Does the job on a thread with a large stack.
    pub fn run(&self) -> Result<Compiled, Error> {
        self.check_sizes()?;
        on_large_stack(|| self.for_each_device())
    }

    fn check_sizes(&self) -> Result<(), Diagnostic> {
        if self.inputs.is_empty() {
            return Err(Diagnostic::error("there is no input").help("give at least one module"));
        }
        let take = |room: u64, input: &Input<'_>| {
            room.checked_sub(input.bytes.len() as u64).ok_or_else(|| limits::too_large(input.name))
        };
        self.inputs.iter().try_fold(limits::INPUT_BYTES, take).map(drop)
    }

    fn for_each_device(&self) -> Result<Compiled, Error> {
        let mut options = self.options.clone();
        match self.format {
            Some(Format::GpuBinary) if options.igc.is_none() => {
                self.watcher.begin(Activity::Building);
                options.found_igc = self.ocloc(&options).igc_releases()?;
            }
            Some(Format::GpuBinary) | None => {}
            // The pipeline refuses several devices.
            Some(_) => return self.for_one_device(),
        }
        if options.more_devices.is_empty() {
            return Job { options: &options, ..*self }.built();
        }

        let devices =
            [options.target()].into_iter().chain(std::mem::take(&mut options.more_devices).into_iter().map(Some));
        let (mut binaries, mut reports, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut built_for, mut said) = (Set::default(), Set::default());
        for options in devices.map(|device| Options { device, ..options.clone() }) {
            if !built_for.insert(options.ocloc_device()) {
                continue;
            }
            let outcome = Job { options: &options, is_last: false, ..*self }.built();
            let Compiled { bytes, report } = outcome.map_err(|mut error| {
                error.diagnostics.retain(|it| !said.contains(it));
                error.after(warnings.clone())
            })?;
            if self.format.is_some() {
                binaries.push((self.ocloc(&options).hardware_version()?, bytes));
            }
            warnings.extend(report.warnings.iter().filter(|&it| said.insert(it.clone())).cloned());
            reports.push(DeviceReport { device: options.target_name().into(), report });
        }
        let mut report = reports[0].report.clone();
        (report.devices, report.warnings) = (reports, warnings);
        Ok(Compiled { bytes: binary::archive(&binaries), report })
    }

    fn ocloc<'a>(&self, options: &'a Options) -> Ocloc<'a> {
        Ocloc { options, time_limit: self.timeout }
    }

    /// As `for_one_device`, and on through `ocloc` if a binary is wanted.
    fn built(&self) -> Result<Compiled, Error> {
        let Compiled { mut bytes, mut report } = self.for_one_device()?;
        if self.format == Some(Format::GpuBinary) {
            self.watcher.begin(Activity::Building);
            let binary = timed(self.watcher, "ocloc", || binary::build(&self.ocloc(self.options), &bytes, &mut report));
            bytes = binary.map_err(|error| error.after(report.warnings.clone()))?;
        }
        Ok(Compiled { bytes, report })
    }
}
