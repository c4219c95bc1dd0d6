//! Runs a program under a time limit and keeps what it printed.

use std::ffi::OsStr;
use std::fmt;
use std::io::{Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// Long enough for the slowest real module on a busy machine.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(600);

/// A command line to run.
#[must_use]
pub struct Tool {
    command: Command,
    input: Vec<u8>,
    time_limit: Duration,
}

impl Tool {
    /// A program, by path or by name.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { command: Command::new(program), input: Vec::new(), time_limit: DEFAULT_TIME_LIMIT }
    }

    /// Adds an argument.
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Removes an environment variable.
    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// Sets the working directory.
    pub fn current_dir(mut self, dir: impl AsRef<Path>) -> Self {
        self.command.current_dir(dir);
        self
    }

    /// Sets standard input, which is otherwise empty.
    pub fn stdin(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.input = bytes.as_ref().to_vec();
        self
    }

    /// Replaces the time limit of ten minutes.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    /// Runs it, whatever its exit status. `Err` if it cannot start or runs out of time.
    pub fn output(mut self) -> Result<Output> {
        let command_line = format!("{:?}", self.command);
        let mut input = tempfile::tempfile()?;
        input.write_all(&self.input)?;
        input.rewind()?;

        let start = Instant::now();
        let child = self
            .command
            .stdin(input)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .with_context(|| format!("cannot start {command_line}: run scripts/setup"))?;
        let group = libc::pid_t::try_from(child.id())?;
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(child.wait_with_output()));
        let Ok(finished) = receiver.recv_timeout(self.time_limit) else {
            // SAFETY: takes no pointer. The group holds only the child and its descendants.
            unsafe { libc::killpg(group, libc::SIGKILL) };
            bail!("{command_line} did not end within {:?}", self.time_limit);
        };
        let finished = finished?;
        Ok(Output {
            status: finished.status,
            stdout: finished.stdout,
            stderr: String::from_utf8_lossy(&finished.stderr).into_owned(),
            elapsed: start.elapsed(),
            command_line,
        })
    }

    /// Runs it, and is `Err` unless it succeeds.
    pub fn run(self) -> Result<Output> {
        let output = self.output()?;
        ensure!(output.status.success(), "{output}");
        Ok(output)
    }
}

/// How a [`Tool`] ended. Its `Display` makes a good assertion message.
#[derive(Debug)]
pub struct Output {
    /// The exit code or signal.
    pub status: ExitStatus,
    /// Standard output, which may be bitcode or SPIR-V.
    pub stdout: Vec<u8>,
    /// Standard error.
    pub stderr: String,
    /// Wall-clock time.
    pub elapsed: Duration,
    command_line: String,
}

impl Output {
    /// Standard output as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Standard output may be a whole module, so it is cut short.
        write!(f, "{}: {}\n{}{:.4000}", self.command_line, self.status, self.stderr, self.text())
    }
}
