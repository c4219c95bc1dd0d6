//! Splits the process in two. Running the program again would load LLVM twice, which takes longer than a small job.
#![allow(unsafe_code)]

use std::{
    io::{self, PipeReader, PipeWriter},
    os::unix::process::ExitStatusExt,
    process::ExitStatus,
};

use rustix::{
    io::retry_on_intr,
    process::{Pid, Signal, WaitOptions, kill_process_group, setpgid, waitpid},
    stdio::{dup2_stderr, dup2_stdin, dup2_stdout},
};

/// A copy of this process. It leads a process group of its own.
pub struct Child(Pid);

/// Our ends of a child's standard streams.
pub struct Streams {
    pub input: PipeWriter,
    pub output: PipeReader,
    pub errors: PipeReader,
}

/// Runs `work` in a child, which exits with 1 if that returns. Call it before any thread is started.
pub fn fork(work: impl FnOnce()) -> io::Result<(Child, Streams)> {
    let ((its_input, input), (output, its_output), (errors, its_errors)) = (io::pipe()?, io::pipe()?, io::pipe()?);
    let streams = Streams { input, output, errors };
    grow_heap_in_large_steps();
    // SAFETY: the command has only this thread, so the child inherits no lock that it could never take.
    let id = unsafe { libc::fork() };
    if id < 0 {
        return Err(io::Error::last_os_error());
    }
    // Both set the group, so that it exists whichever runs first.
    let child = Pid::from_raw(id);
    _ = setpgid(child, child);
    if let Some(child) = child {
        return Ok((Child(child), streams));
    }
    drop(streams);
    if dup2_stdin(its_input).and(dup2_stdout(its_output)).and(dup2_stderr(its_errors)).is_ok() {
        work();
    }
    std::process::exit(1)
}

/// Only one thread of each process does much, and glibc would grow that thread's arena a page at a time.
fn grow_heap_in_large_steps() {
    // Setting one size stops glibc from raising the others by itself.
    #[cfg(target_env = "gnu")]
    for (setting, value) in [(libc::M_ARENA_MAX, 1), (libc::M_TOP_PAD, 4 << 20), (libc::M_MMAP_THRESHOLD, 4 << 20)] {
        // SAFETY: no other thread is allocating.
        unsafe { libc::mallopt(setting, value) };
    }
}

impl Child {
    /// Ends it and its descendants, and says how it ended.
    pub fn end(self) -> Option<ExitStatus> {
        // Before the wait, so that the id cannot have passed to another process.
        _ = kill_process_group(self.0, Signal::KILL);
        let (_, status) = retry_on_intr(|| waitpid(Some(self.0), WaitOptions::empty())).ok()??;
        Some(ExitStatus::from_raw(status.as_raw()))
    }
}
