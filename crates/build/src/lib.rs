//! Builds a crate of kernels from a host crate's `build.rs`. It runs `cargo xelower`, so the host links no LLVM.
//!
//! ```no_run
//! // build.rs
//! xelower_build::Kernels::new("kernels").device("bmg").build();
//! ```
//!
//! ```ignore
//! // src/main.rs: `kernels::MODULE`, `kernels::REPORT` and `kernels::BUILD_OPTIONS`
//! mod kernels {
//!     include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
//! }
//! ```

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{self, Command},
};

/// Names the program, if it is not the `cargo-xelower` that Cargo finds.
const PROGRAM: &str = "CARGO_XELOWER";

/// What Cargo sets for a build script that would change the kernels' build as it does the host's.
const OF_THE_HOST: [&str; 3] = ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_TARGET"];

/// One crate of kernels, and how to lower it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Kernels {
    folder: PathBuf,
    name: String,
    extension: &'static str,
    flags: Vec<OsString>,
}

impl Kernels {
    /// The crate in this folder, relative to the host's `Cargo.toml`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), name: "kernels".into(), extension: "spv", flags: Vec::new() }
    }

    /// Names the files in `OUT_DIR`, for a host that builds several modules. The default is `kernels`.
    pub fn name(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The GPU to lower for.
    pub fn device(self, name: &str) -> Self {
        self.flags(["--device", name])
    }

    /// Standard SPIR-V, for any driver.
    pub fn portable(self) -> Self {
        self.flags(["--portable"])
    }

    /// A GPU binary from `ocloc`, in place of SPIR-V.
    pub fn gpu_binary(self) -> Self {
        Self { extension: "bin", ..self }
    }

    /// Any other flags of `cargo xelower`, such as `--features`.
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Writes the module, the report, and `NAME.rs`, which embeds both, to `OUT_DIR`. Gives the path of the module.
    /// An error ends the build script, with the compilers' messages.
    pub fn build(self) -> PathBuf {
        self.try_build().unwrap_or_else(|message| {
            eprintln!("{message}");
            process::exit(1)
        })
    }

    /// As [`build`](Self::build), but gives an error's text.
    pub fn try_build(self) -> Result<PathBuf, String> {
        let out =
            PathBuf::from(env::var_os("OUT_DIR").ok_or("xelower-build is for build scripts: OUT_DIR is not set")?);
        let [module, report, sources, embedding] =
            [self.extension, "json", "sources", "rs"].map(|extension| out.join(format!("{}.{extension}", self.name)));
        let mut command = command();
        command.arg("--quiet").arg("--manifest-path").arg(self.folder.join("Cargo.toml"));
        // The Cargo that runs this script holds the lock of its own target folder.
        command.arg("--target-dir").arg(&out).args(&self.flags);
        command.arg("-o").arg(&module).arg("--report").arg(&report).arg("--dep-info").arg(&sources);
        println!("cargo::rerun-if-env-changed={PROGRAM}");
        let program = command.get_program().to_owned();
        let finished = command.output().map_err(|cause| format!("cannot run {program:?}: {cause}"))?;
        let messages = String::from_utf8_lossy(&finished.stderr);
        if !finished.status.success() {
            let hint =
                if messages.contains("no such command") { "\nInstall xelower, which has `cargo xelower`." } else { "" };
            return Err(format!("the kernels in {:?} do not build:\n{messages}{hint}", self.folder));
        }
        messages.lines().for_each(|line| println!("cargo::warning={line}"));
        read(&sources)?.lines().for_each(|file| println!("cargo::rerun-if-changed={file}"));

        let text = embedding_text(&module, &report, &read(&report)?);
        fs::write(&embedding, text).map_err(|cause| format!("cannot write {embedding:?}: {cause}"))?;
        Ok(module)
    }
}

fn command() -> Command {
    let program = env::var_os(PROGRAM).or(env::var_os("CARGO")).unwrap_or_else(|| "cargo".into());
    let mut command = Command::new(program);
    command.arg("xelower");
    let describes_host = |name: &str| name.starts_with("CARGO_FEATURE_") || name.starts_with("CARGO_CFG_");
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| describes_host(name) || OF_THE_HOST.contains(&name)) {
            command.env_remove(name);
        }
    }
    command
}

fn read(path: &Path) -> Result<String, String> {
    fs::read_to_string(path).map_err(|cause| format!("cannot read {path:?}: {cause}"))
}

fn embedding_text(module: &Path, report: &Path, json: &str) -> String {
    // The report has a key on each line, and this string of JSON's is one of Rust's too.
    let options = json.lines().find_map(|line| line.strip_prefix("  \"build_options\": ")).unwrap_or("\"\"");
    let options = options.trim_end_matches(',');
    format!(
        "/// The kernels, as SPIR-V or as a GPU binary. The bytes are aligned for a driver that reads words.
#[allow(dead_code)]
pub static MODULE: &[u8] = {{
    #[repr(C, align(8))]
    struct Aligned<Bytes: ?Sized>(Bytes);
    static ALIGNED: &Aligned<[u8]> = &Aligned(*include_bytes!({module:?}));
    &ALIGNED.0
}};
/// How to launch them, as JSON.
#[allow(dead_code)]
pub static REPORT: &str = include_str!({report:?});
/// For the driver's build call.
#[allow(dead_code)]
pub static BUILD_OPTIONS: &str = {options};
"
    )
}
