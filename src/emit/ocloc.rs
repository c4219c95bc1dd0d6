//! Runs Intel's offline compiler, in a temporary directory and on fixed file names, with no shell in between.

use std::{
    fs::{self, File},
    io,
    ops::Range,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::{
    diagnostic::{Diagnostic, last_words},
    options::Options,
    target::{device::Device, igc::IgcVersion},
};

const INPUT: &str = "module.spv";
const OUTPUT: &str = "module";
const LOG: &str = "log";
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// What any run may take, however small its input.
const LEAST_TIME: Duration = Duration::from_secs(20);

/// The `ocloc` that some options name, for their device.
pub struct Ocloc<'a> {
    pub options: &'a Options,
    /// Replaces the limit of 3 seconds for each kilobyte. It inlines and unrolls, so real modules take it minutes.
    pub time_limit: Option<Duration>,
}

struct Run {
    directory: TempDir,
    status: ExitStatus,
    log: String,
}

impl Ocloc<'_> {
    pub fn compile(&self, spirv: &[u8], build_options: &str) -> Result<Vec<u8>, Diagnostic> {
        let Run { directory, status, log } = self.run(spirv, |command| {
            self.compile_arguments(command);
            if !build_options.is_empty() {
                command.args(["-options", build_options]);
            }
        })??;
        if !status.success() {
            return Err(self.failure(status, &log));
        }
        // Newer releases add the extension.
        let output = directory.path().join(OUTPUT);
        fs::read(&output)
            .or_else(|_| fs::read(output.with_extension("bin")))
            .map_err(|_| Diagnostic::error(format!("ocloc reported success, but wrote no binary{}", last_words(&log))))
    }

    /// The releases that its IGC can be. `None` if that cannot be told; if it cannot even start, the build says so.
    ///
    /// No query gives IGC's version, but the name of its library does. So `ocloc` is started on a file that is no module, and
    /// the dynamic loader tells which library it opens.
    pub fn igc_releases(&self) -> Result<Option<Range<IgcVersion>>, Diagnostic> {
        let started = self.run(b"none", |command| _ = self.compile_arguments(command).env("LD_DEBUG", "libs"))?;
        let Ok(Run { log, .. }) = started else { return Ok(None) };
        let libraries =
            log.lines().filter_map(|line| Path::new(line.split_once("calling init: ")?.1).canonicalize().ok());
        let version = |library: PathBuf| {
            library.file_name()?.to_str()?.strip_prefix("libigc.so.")?.split('+').next()?.parse::<IgcVersion>().ok()
        };
        Ok(libraries.filter_map(version).next().map(|version| match version.0 {
            // Debian leaves out the build number, which is all that tells the first releases apart.
            [1, 0, 0 | 1] => IgcVersion::FIRST..IgcVersion([2, 0, 0]),
            [major, 0, 0] => version..IgcVersion([major.saturating_add(1), 0, 0]),
            _ => version.only(),
        }))
    }

    /// The number of the device's hardware, such as `12.55.8`, by which a driver finds its binary in an archive.
    pub fn hardware_version(&self) -> Result<String, Diagnostic> {
        let Run { status, log, .. } =
            self.run(&[], |command| _ = command.args(["ids", self.options.ocloc_device()]))??;
        let version = log.lines().rfind(|line| line.split('.').map(|part| part.parse::<u32>().is_ok()).eq([true; 3]));
        version.map(str::to_owned).ok_or_else(|| self.failure(status, &log))
    }

    fn compile_arguments<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.args(["compile", "-spirv_input", "-file", INPUT, "-device", self.options.ocloc_device()]);
        command.args(["-output", OUTPUT, "-output_no_suffix"])
    }

    /// The inner error is that it could not be started.
    fn run(
        &self,
        input: &[u8],
        add_arguments: impl FnOnce(&mut Command),
    ) -> Result<Result<Run, Diagnostic>, Diagnostic> {
        let directory = TempDir::with_prefix("xelower-").map_err(no_room)?;
        fs::write(directory.path().join(INPUT), input).map_err(no_room)?;
        let log = File::create(directory.path().join(LOG)).map_err(no_room)?;
        let program = self.options.ocloc.as_deref().unwrap_or(Path::new("ocloc"));
        // A path has to hold in the other directory too. A bare name is looked up on `PATH`.
        let absolute = program.components().nth(1).and_then(|_| std::path::absolute(program).ok());
        let mut command = Command::new(absolute.as_deref().unwrap_or(program));
        add_arguments(command.current_dir(directory.path()).env("TMPDIR", directory.path()));
        command.stdin(Stdio::null()).stdout(log.try_clone().map_err(no_room)?).stderr(log);
        let child = match command.spawn() {
            Ok(child) => child,
            Err(cause) => return Ok(Err(cannot_start(program, &cause))),
        };
        let by_size = LEAST_TIME.max(Duration::from_millis(3 * input.len() as u64));
        let status = wait(child, self.time_limit.unwrap_or(by_size))?;
        let log = String::from_utf8_lossy(&fs::read(directory.path().join(LOG)).map_err(no_room)?).into_owned();
        Ok(Ok(Run { directory, status, log }))
    }

    fn failure(&self, status: ExitStatus, log: &str) -> Diagnostic {
        let device = self.options.target().unwrap_or(Device::Dg2);
        if log.contains("Cannot get HW Info for device") || log.contains("Could not determine device target") {
            let release = match device.is_legacy() {
                true => {
                    "Intel dropped it after release 24.35, so it needs that one (packaged as `legacy1`) or an older one, such as Debian 12's"
                }
                false => "it needs a newer release of Intel's compute runtime, such as 26.27",
            };
            return Diagnostic::error(format!(
                "the installed ocloc does not know the device `{}`",
                self.options.ocloc_device()
            ))
            .help(format!("{release}; name that ocloc with --ocloc PATH, or write SPIR-V"));
        }
        let help = match self.options.emulates_fp64() && log.contains("Double type is not supported") {
            true => "this ocloc's IGC is too old to emulate `double`; name one with IGC 2 in --ocloc PATH",
            false => "to look into it, write SPIR-V and run `ocloc compile -spirv_input` on that",
        };
        let verb = if status.code().is_some() { "failed" } else { "crashed" };
        let log: Vec<_> = log.lines().filter(|line| !line.starts_with("Compilation from IR")).collect();
        Diagnostic::error(format!("ocloc {verb} for {device} ({status}){}", last_words(&log.join("\n")))).help(help)
    }
}

fn cannot_start(program: &Path, cause: &io::Error) -> Diagnostic {
    let is_off_path = cause.kind() == io::ErrorKind::NotFound && program.components().count() == 1;
    let cause = if is_off_path { "it is not on PATH".into() } else { cause.to_string() };
    Diagnostic::error(format!("cannot run {}, which makes GPU binaries: {cause}", program.display())).help(
        "install ocloc (`apt install intel-opencl-icd` on Debian 12, `intel-ocloc` on later systems), name it with \
         --ocloc PATH, or write SPIR-V, which the driver compiles itself",
    )
}

fn no_room(cause: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot use a temporary directory for ocloc: {cause}"))
        .help("set TMPDIR to a writable directory with free space")
}

fn wait(mut child: Child, time_limit: Duration) -> Result<ExitStatus, Diagnostic> {
    let lost = |cause: io::Error| Diagnostic::error(format!("cannot wait for ocloc: {cause}"));
    let start = Instant::now();
    while start.elapsed() < time_limit {
        if let Some(status) = child.try_wait().map_err(lost)? {
            return Ok(status);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    child.kill().and_then(|()| child.wait()).map_err(lost)?;
    Err(Diagnostic::error(format!("ocloc timed out: it did not finish within {time_limit:.0?}"))
        .help("if it is only slow, raise the time limit (--timeout SECONDS)"))
}
