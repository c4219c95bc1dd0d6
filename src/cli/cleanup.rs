//! Makes sure that no process and no temporary file outlives the command, even when a signal ends it.

use std::{
    process::ExitStatus,
    sync::{Mutex, MutexGuard, PoisonError},
};

use signal_hook::{consts::*, iterator::Signals};
use tempfile::TempDir;

use super::{console, fork::Child};
use crate::diagnostic::Diagnostic;

/// What an interrupt has to remove.
pub struct Leftovers {
    /// `ocloc` is in its process group.
    pub worker: Option<Child>,
    /// Holds the worker's temporary files.
    pub scratch: Option<TempDir>,
}

/// An interrupt waits for as long as the guard is held.
pub fn leftovers() -> MutexGuard<'static, Leftovers> {
    static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers { worker: None, scratch: None });
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Leftovers {
    /// Ends the worker and its descendants, and says how the worker ended.
    pub fn remove(&mut self) -> Option<ExitStatus> {
        let status = self.worker.take().and_then(Child::end);
        self.scratch = None;
        status
    }
}

/// From now on, a signal that would end the command makes it clean up and exit with 1.
pub fn on_interrupt() -> Result<(), Diagnostic> {
    let failed = |cause: std::io::Error| Diagnostic::error(format!("cannot watch for signals: {cause}"));
    let ignored = ignored_signals();
    let interrupts = [SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    // With a handler for SIGXFSZ, a write past the file-size limit fails as any other does.
    let mut signals = Signals::new(interrupts.chain([SIGXFSZ])).map_err(failed)?;
    let watch = move || {
        if signals.forever().any(|signal| signal != SIGXFSZ) {
            let mut leftovers = leftovers();
            leftovers.remove();
            console::print("error: interrupted");
            std::process::exit(1);
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop).map_err(failed)
}

/// A bit for each signal that the caller chose to ignore, as `nohup` does.
fn ignored_signals() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0)
}
