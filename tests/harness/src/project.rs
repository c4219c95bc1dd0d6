//! A Cargo project outside the checkout, on which `cargo xelower` runs as it would for a user.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

use crate::{Program, Report, Route, Scratch, Tool, Xelower, spirv_val};

/// A folder that is removed on drop. Its name has a space.
pub struct Project {
    scratch: Scratch,
    /// The folder of `cargo-xelower`.
    programs: PathBuf,
}

impl Project {
    /// An empty folder, for the `cargo-xelower` that lies beside this binary.
    pub fn new(xelower: &Xelower) -> Result<Self> {
        let project = Self { scratch: Scratch::new(), programs: xelower.path().canonicalize()?.with_file_name("") };
        fs::create_dir(project.path(""))?;
        Ok(project)
    }

    /// A copy of a folder, without what was built in it.
    pub fn copy_of(xelower: &Xelower, folder: &Path) -> Result<Self> {
        let project = Self::new(xelower)?;
        let entries = fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name() != "target");
        Tool::new("cp").arg("-R").args(entries.map(|entry| entry.path())).arg(project.path("")).run()?;
        Ok(project)
    }

    /// The path of a file in the project.
    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path("my project").join(name)
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        fs::create_dir_all(self.path(name).with_file_name(""))?;
        Ok(fs::write(self.path(name), text)?)
    }

    /// Writes a library in `folder`. `manifest` follows its `[package]` table.
    pub fn library(&self, folder: &str, name: &str, manifest: &str, source: &str) -> Result<()> {
        let package = format!("[package]\nname = \"{name}\"\nversion = \"1.2.3\"\nedition = \"2024\"\n");
        self.write(&format!("{folder}/Cargo.toml"), &(package + manifest))?;
        self.write(&format!("{folder}/src/lib.rs"), source)
    }

    /// A program to run in the project, with `cargo-xelower` and then `more` first on its `PATH`.
    pub fn tool(&self, program: &str, more: &[PathBuf]) -> Tool {
        let inherited = env::var_os("PATH").unwrap_or_default();
        // Cargo looks in its own `bin` first, unless `PATH` has that.
        let folders = [self.programs.clone()].into_iter().chain(more.iter().cloned());
        let path: OsString = env::join_paths(folders.chain(env::split_paths(&inherited))).expect("no colon in a path");
        Tool::new(program).current_dir(self.path("")).env("PATH", path).without_env("CARGO_TARGET_DIR")
    }

    /// `cargo` with these words.
    pub fn cargo(&self, words: &str) -> Tool {
        self.tool("cargo", &[]).args(words.split_whitespace())
    }

    /// Runs a `cargo xelower` for a route, and builds its output there.
    pub fn program(&self, command: Tool, route: Route) -> Result<(Program, Report)> {
        let [module, report] = ["module.spv", "report.json"].map(|name| self.path(name));
        command.args(route.flags()).arg("-o").arg(&module).arg("--report").arg(&report).run()?;
        let (spirv, report) = (fs::read(module)?, Report::parse(fs::read(report)?)?);
        spirv_val(&spirv)?;
        Ok((Program::on(route, &spirv, report.build_options())?, report))
    }
}
