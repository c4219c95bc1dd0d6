//! Runs either of the two `ocloc`s that `scripts/setup` installs.

use std::fmt;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xelower_simulator::{DUMP_FILTER, DUMP_FOLDER, DUMP_SWITCH, dumps_in_binary};

use crate::cache::{cache_dir, installed};
use crate::{GpuBuild, Scratch, Simulation, Tool};

/// What today's `ocloc` calls its output.
pub(crate) const BINARY: &str = "module.bin";

/// A release of Intel's GPU compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Igc {
    /// Debian 12's, of 2022. It knows no device later than pvc.
    Old,
    /// Today's, from Debian's unstable suite. It knows tgllp and later, and is the one that the simulator covers.
    New,
}

impl Igc {
    /// Those that know the device.
    pub fn knowing(device: &str) -> &'static [Self] {
        match device {
            "skl" | "icllp" => &[Self::Old],
            "tgllp" | "dg1" | "dg2" | "acm-g10" | "acm-g11" | "pvc" => &[Self::Old, Self::New],
            _ => &[Self::New],
        }
    }

    /// Its `ocloc`, as a path or as a name on `PATH`.
    pub fn ocloc(self) -> Result<PathBuf> {
        match self {
            Self::Old => Ok("ocloc".into()),
            Self::New => installed("igc2/bin/ocloc"),
        }
    }

    /// Its version, such as `2.40.14+0`.
    pub fn version(self) -> Result<String> {
        if self == Self::Old {
            let package = Tool::new("dpkg-query").args(["-W", "-f", "${Version}", "libigc1"]).run()?.text();
            return Ok(package.split('.').take(3).collect::<Vec<_>>().join("."));
        }
        let files = fs::read_dir(installed("igc2/root/usr/lib/x86_64-linux-gnu")?)?;
        let names = files.flatten().filter_map(|file| file.file_name().into_string().ok());
        let versions = names.filter_map(|name| Some(name.strip_prefix("libigc.so.")?.to_owned()));
        versions.max_by_key(String::len).context("IGC is missing: run scripts/setup")
    }
}

impl fmt::Display for Igc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IGC {}", self.version().as_deref().unwrap_or("of unknown version"))
    }
}

/// Builds SPIR-V for a device, as `ocloc` spells it, with the oldest IGC that knows it.
pub fn ocloc(spirv: &[u8], device: &str) -> Result<GpuBuild> {
    Ocloc::spirv(spirv).build(device)
}

/// `Err` unless each IGC that knows the device makes code for these kernels, with no call unresolved.
pub fn builds_with_each_igc(spirv: &[u8], device: &str, kernels: &[impl AsRef<str>]) -> Result<()> {
    Igc::knowing(device).iter().try_for_each(|&igc| {
        let build = Ocloc::spirv(spirv).igc(igc).build(device)?;
        build.expect_kernels(kernels).with_context(|| format!("{igc} for {device}"))
    })
}

/// An `ocloc` run that is yet to start.
#[derive(Clone, Hash)]
#[must_use]
pub struct Ocloc {
    input: Vec<u8>,
    is_spirv: bool,
    options: String,
    igc: Option<Igc>,
    environment: Vec<(String, String)>,
}

impl Ocloc {
    /// Takes SPIR-V.
    pub fn spirv(spirv: &[u8]) -> Self {
        Self { input: spirv.to_vec(), is_spirv: true, options: String::new(), igc: None, environment: Vec::new() }
    }

    /// Intel's own route: takes OpenCL C and its build options.
    pub fn opencl_c(source: impl AsRef<[u8]>, options: &str) -> Self {
        Self { is_spirv: false, ..Self::spirv(source.as_ref()) }.options(options)
    }

    /// Adds build options.
    pub fn options(mut self, options: &str) -> Self {
        self.options = format!("{} {options}", self.options).trim().to_owned();
        self
    }

    /// Chooses the compiler, which is otherwise the oldest that knows the device.
    pub fn igc(self, igc: Igc) -> Self {
        Self { igc: Some(igc), ..self }
    }

    /// Sets an environment variable, such as one of IGC's switches.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Has IGC dump the module after each of its passes too.
    pub fn dump_each_pass(self) -> Self {
        self.env("IGC_ShaderDumpEnableAll", "1")
    }

    /// Runs it. `Err` if `ocloc` itself fails; see [`GpuBuild::expect_kernels`] for the rest.
    pub fn build(self, device: &str) -> Result<GpuBuild> {
        GpuBuild::read(self.run(self.igc.unwrap_or(Igc::knowing(device)[0]), device)?)
    }

    /// Builds with today's IGC, for the simulator. The build is kept in the cache, under a hash of all that went in.
    pub fn simulate(self, device: &str) -> Result<Simulation> {
        let mut key = DefaultHasher::new();
        (&self, device, Igc::New.version()?).hash(&mut key);
        let kept = cache_dir().join("builds").join(format!("{:016x}", key.finish()));
        if !kept.exists() {
            keep(self.run_for_simulator(device)?.dir(), &kept)?;
        }
        Simulation::load(&fs::read(kept.join(BINARY))?, &kept)
    }

    /// As [`simulate`](Self::simulate), for an input that will not come again, such as a fuzzer's.
    pub fn simulate_uncached(self, device: &str) -> Result<Simulation> {
        let folder = self.run_for_simulator(device)?;
        Simulation::load(&fs::read(folder.path(BINARY))?, folder.dir())
    }

    fn run_for_simulator(self, device: &str) -> Result<Scratch> {
        self.env(DUMP_FILTER.0, DUMP_FILTER.1).run(Igc::New, device)
    }

    fn run(&self, igc: Igc, device: &str) -> Result<Scratch> {
        let folder = Scratch::new();
        let mut tool = Tool::new(igc.ocloc()?)
            .args(["compile", "-device", device, "-output", "module", "-output_no_suffix", "-file"])
            .arg(folder.write(if self.is_spirv { "input.spv" } else { "input.cl" }, &self.input))
            .args(self.is_spirv.then_some("-spirv_input"))
            .current_dir(folder.dir())
            .env(DUMP_SWITCH, "1")
            .env(DUMP_FOLDER, folder.dir());
        if !self.options.is_empty() {
            tool = tool.args(["-options", &self.options]);
        }
        let tool = self.environment.iter().fold(tool, |tool, (name, value)| tool.env(name, value));
        tool.run().with_context(|| format!("{igc} for {device}"))?;
        Ok(folder)
    }
}

/// Copies what the simulator needs of a build. It is renamed into place, since other tests share the cache.
fn keep(build: &Path, kept: &Path) -> Result<()> {
    let parent = kept.parent().context("the cache has no folder")?;
    fs::create_dir_all(parent)?;
    let partial = tempfile::tempdir_in(parent)?;
    let binary = build.join(BINARY);
    for path in dumps_in_binary(&fs::read(&binary)?, build)?.into_iter().chain([binary]) {
        fs::copy(&path, partial.path().join(path.file_name().unwrap_or_default()))?;
    }
    // If it fails, another test was quicker.
    fs::rename(partial.path(), kept).or_else(|error| if kept.exists() { Ok(()) } else { Err(error.into()) })
}
