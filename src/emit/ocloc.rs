//! Runs Intel's offline compiler, in a temporary directory and on fixed file names, so that no text of the user's
//! reaches its command line.

use std::{
    fs::{self, File},
    io,
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use super::{contents, fail_on, words::Spirv};
use crate::{
    diagnostic::{Diagnostic, Error, last_words},
    target::{device::Device, mangling::demangle},
};

const INPUT: &str = "module.spv";
const OUTPUT: &str = "module";
const LOG: &str = "log";
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Compiles SPIR-V to a GPU binary with the `ocloc` on `PATH`, in the format that its own driver prefers.
///
/// `ocloc` gets 3 seconds for each kilobyte, and at least 20.
///
/// # Errors
/// The module has no kernel; `ocloc` is missing, fails or runs out of time; or its binary lacks a kernel or has an
/// unresolved symbol.
pub fn gpu_binary(spirv: &[u8], device: Device) -> Result<Vec<u8>, Error> {
    gpu_binary_within(spirv, device, time_limit_for(spirv.len()))
}

/// `ocloc` inlines and unrolls, so real modules take it minutes.
pub(crate) fn time_limit_for(spirv_bytes: usize) -> Duration {
    Duration::from_secs(20).max(Duration::from_millis(3 * spirv_bytes as u64))
}

/// As [`gpu_binary`], with a time limit of your own.
///
/// # Errors
/// As for [`gpu_binary`].
pub fn gpu_binary_within(spirv: &[u8], device: Device, time_limit: Duration) -> Result<Vec<u8>, Error> {
    let kernels =
        Spirv::parse(spirv).ok_or_else(|| Diagnostic::error("the input for ocloc is not SPIR-V"))?.entry_points();
    if kernels.is_empty() {
        let help = "mark a function `spir_kernel`, or name it with --kernel; write a library as SPIR-V";
        return Err(Diagnostic::error("the module has no kernel to put in a GPU binary").help(help).into());
    }
    let directory = tempfile::TempDir::with_prefix("xelower-").map_err(no_room)?;
    fs::write(directory.path().join(INPUT), spirv).map_err(no_room)?;

    let status = wait(start(directory.path(), device)?, time_limit)?;
    let log = fs::read(directory.path().join(LOG)).map_err(no_room)?;
    let log = String::from_utf8_lossy(&log);
    if !status.success() {
        return Err(failure(status, &log, device).into());
    }
    // Newer releases add the extension.
    let binary = fs::read(directory.path().join(OUTPUT))
        .or_else(|_| fs::read(directory.path().join(OUTPUT).with_extension("bin")))
        .map_err(|_| Diagnostic::error(format!("ocloc reported success, but wrote no binary{}", last_words(&log))))?;
    check(&binary, &kernels)?;
    Ok(binary)
}

fn check(binary: &[u8], kernels: &[String]) -> Result<(), Error> {
    let contents = contents::read(binary).ok_or_else(|| {
        Diagnostic::error("what ocloc wrote is not a whole GPU binary").help("check that TMPDIR has free space")
    })?;
    let dropped = kernels.iter().filter(|&name| !contents.kernels.contains(name)).map(|name| {
        Diagnostic::error(format!("ocloc reported success, but its binary has no code for kernel `{name}`"))
            .help("IGC drops a kernel whose signature it cannot take; run the whole pipeline, or xe-kernel-abi")
    });
    let unresolved = contents.unresolved.iter().map(|name| {
        Diagnostic::error(format!("ocloc reported success, but left `{}` unresolved", demangle(name)))
            .help("give its definition as another input, or write SPIR-V and link that later")
    });
    fail_on(dropped.chain(unresolved))
}

fn no_room(cause: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot use a temporary directory for ocloc: {cause}"))
        .help("set TMPDIR to a writable directory with free space")
}

fn start(directory: &Path, device: Device) -> Result<Child, Diagnostic> {
    let log = File::create(directory.join(LOG)).map_err(no_room)?;
    let mut command = Command::new("ocloc");
    command
        .args(["compile", "-spirv_input", "-file", INPUT, "-device", device.name()])
        .args(["-output", OUTPUT, "-output_no_suffix"])
        .current_dir(directory)
        .stdin(Stdio::null())
        .stdout(log.try_clone().map_err(no_room)?)
        .stderr(log);
    command.spawn().map_err(|cause| {
        let cause =
            if cause.kind() == io::ErrorKind::NotFound { "it is not on PATH".into() } else { cause.to_string() };
        Diagnostic::error(format!("cannot run ocloc, which makes GPU binaries: {cause}")).help(
            "install it (`apt install intel-opencl-icd` on Debian 12, `intel-ocloc` on later systems), \
             or write SPIR-V, which the driver compiles itself",
        )
    })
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

fn failure(status: ExitStatus, log: &str, device: Device) -> Diagnostic {
    if log.contains("Cannot get HW Info for device") || log.contains("Could not determine device target") {
        return Diagnostic::error(format!("the installed ocloc does not know the device `{device}`"))
            .help("install a newer release of Intel's compute runtime, or write SPIR-V");
    }
    let verb = if status.code().is_some() { "failed" } else { "crashed" };
    let log: Vec<_> = log.lines().filter(|line| !line.starts_with("Compilation from IR")).collect();
    Diagnostic::error(format!("ocloc {verb} for {device} ({status}){}", last_words(&log.join("\n"))))
        .help("to look into it, write SPIR-V and run `ocloc compile -spirv_input` on that")
}
