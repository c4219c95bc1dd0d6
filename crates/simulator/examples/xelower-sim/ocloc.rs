//! Has `ocloc` build the input, with IGC's dumps switched on.

use std::{
    fs,
    path::{self, Path},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use xelower_simulator::{DUMP_FILTER, DUMP_FOLDER, DUMP_SWITCH, Program};

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203u32.to_le_bytes();

pub struct Build<'a> {
    pub ocloc: &'a Path,
    pub device: &'a str,
    pub options: &'a str,
    /// A temporary folder, if `None`.
    pub dumps: Option<&'a Path>,
}

impl Build<'_> {
    pub fn run(&self, input: &Path, contents: &[u8]) -> Result<Program> {
        ensure!(!contents.starts_with(b"\x7fELF"), "a binary holds no vISA: add --dumps, or give the SPIR-V");
        let is_spirv = contents.starts_with(&SPIRV_MAGIC);
        ensure!(
            is_spirv || input.extension().is_some_and(|it| it == "cl"),
            "{} is neither SPIR-V nor a .cl file",
            input.display()
        );
        let temporary = tempfile::TempDir::with_prefix("xelower-sim-").context("cannot make a temporary folder")?;
        if let Some(dumps) = self.dumps {
            fs::create_dir(dumps).with_context(|| format!("cannot make the folder {}", dumps.display()))?;
        }
        let folder = path::absolute(self.dumps.unwrap_or(temporary.path()))?;

        let mut command = Command::new(self.ocloc);
        command.args(["compile", "-device", self.device, "-output", "module", "-output_no_suffix", "-file"]).arg(input);
        command.arg("-out_dir").arg(&folder).args(is_spirv.then_some("-spirv_input"));
        if !self.options.is_empty() {
            command.args(["-options", self.options]);
        }
        if self.dumps.is_none() {
            command.env(DUMP_FILTER.0, DUMP_FILTER.1);
        }
        let output = command.env(DUMP_SWITCH, "1").env(DUMP_FOLDER, &folder).output();
        let output =
            output.with_context(|| format!("cannot run {}: name an ocloc with --ocloc", self.ocloc.display()))?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(
            output.status.success(),
            "ocloc failed ({}); it must have IGC 2.x, see --ocloc\n{}",
            output.status,
            log.trim_end()
        );
        // Older releases add no extension.
        let binary =
            fs::read(folder.join("module.bin")).context("this ocloc is too old: name one with IGC 2.x with --ocloc")?;
        Ok(Program::load(&binary, &folder)?)
    }
}
