//! Runs the `xelower` binary.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::{Output, Program, Report, Route, Scratch, Tool, spirv_val};

/// The binary under test. Each `module` below is IR text or bitcode.
#[derive(Clone, Debug)]
pub struct Xelower(PathBuf);

impl Xelower {
    /// In an integration test, `Xelower::new(env!("CARGO_BIN_EXE_xelower"))`.
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        Self(binary.into())
    }

    /// Where the binary is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// An empty command line, for tests that name their own files.
    pub fn tool(&self) -> Tool {
        Tool::new(&self.0)
    }

    fn reading(&self, module: impl AsRef<[u8]>, flags: &[&str]) -> Tool {
        self.tool().arg("-").args(flags).stdin(module)
    }

    /// The lowered module as text.
    pub fn text(&self, module: impl AsRef<[u8]>, flags: &[&str]) -> Result<String> {
        Ok(self.reading(module, flags).args(["-S", "-o", "-"]).run()?.text())
    }

    /// The lowered module as SPIR-V that `spirv-val` has accepted.
    pub fn spirv(&self, module: impl AsRef<[u8]>, flags: &[&str]) -> Result<Vec<u8>> {
        write_spirv(self.reading(module, flags))
    }

    /// As [`spirv`](Self::spirv), with what `--report` wrote.
    pub fn spirv_and_report(&self, module: impl AsRef<[u8]>, flags: &[&str]) -> Result<(Vec<u8>, Report)> {
        let scratch = Scratch::new();
        let report = scratch.path("report.json");
        let spirv = write_spirv(self.reading(module, flags).arg("--report").arg(&report))?;
        Ok((spirv, Report::parse(std::fs::read(report)?)?))
    }

    /// The module, lowered for a route and built there with the report's build options.
    pub fn program(&self, module: impl AsRef<[u8]>, route: Route, flags: &[&str]) -> Result<Program> {
        Ok(self.program_and_report(module, route, flags)?.0)
    }

    /// As [`program`](Self::program), with what `--report` wrote.
    pub fn program_and_report(
        &self,
        module: impl AsRef<[u8]>,
        route: Route,
        flags: &[&str],
    ) -> Result<(Program, Report)> {
        let target = route.flags();
        let flags: Vec<_> = target.iter().map(String::as_str).chain(flags.iter().copied()).collect();
        let (spirv, report) = self.spirv_and_report(module, &flags)?;
        Ok((Program::on(route, &spirv, report.build_options())?, report))
    }

    /// What `--check` says, whatever its exit status.
    pub fn check(&self, module: impl AsRef<[u8]>, flags: &[&str]) -> Result<Output> {
        self.reading(module, flags).arg("--check").output()
    }

    /// The messages with which the module is refused. `Err` unless the exit status is 1.
    pub fn errors(&self, module: impl AsRef<[u8]>, flags: &[&str]) -> Result<String> {
        let output = self.reading(module, flags).args(["-S", "-o", "-"]).output()?;
        ensure!(output.status.code() == Some(1), "expected exit status 1 from {output}");
        Ok(output.stderr)
    }
}

fn write_spirv(xelower: Tool) -> Result<Vec<u8>> {
    let scratch = Scratch::new();
    let path = scratch.path("module.spv");
    xelower.arg("-o").arg(&path).run()?;
    let spirv = std::fs::read(path)?;
    spirv_val(&spirv)?;
    Ok(spirv)
}
