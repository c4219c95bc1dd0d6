//! Reads IGC's dumps to learn what it really made.
//!
//! "Build succeeded" proves little: IGC accepts an unresolved call and can drop a whole kernel.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{Scratch, Simulation, listing};

/// The kernel that IGC adds to hold symbols. It is not the user's.
const SYMBOL_TABLE_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

/// What IGC made of a module.
pub struct GpuBuild {
    /// The kernels that got code, sorted by name.
    pub kernels: Vec<GpuKernel>,
    /// Functions that are called, and that neither the module nor IGC defines.
    pub unresolved: BTreeSet<String>,
    dumps: Scratch,
}

/// One kernel's code.
#[derive(Debug)]
pub struct GpuKernel {
    /// Its symbol.
    pub name: String,
    /// Its virtual ISA, as text.
    pub visa: String,
    /// The number of machine instructions.
    pub instructions: u64,
}

impl GpuBuild {
    pub(crate) fn read(dumps: Scratch) -> Result<Self> {
        let mut build = Self { kernels: Vec::new(), unresolved: BTreeSet::new(), dumps };
        for path in build.dumps_ending_in(".visaasm")? {
            build.kernels.extend(read_kernel(&path)?);
        }
        // IGC may compile a kernel again after it spills. The last try, which sorts last, stands.
        build.kernels.reverse();
        build.kernels.sort_by(|a, b| a.name.cmp(&b.name));
        build.kernels.dedup_by(|a, b| a.name == b.name);
        for path in build.dumps_ending_in("_optimized.ll")? {
            build.unresolved.extend(unresolved_calls(&fs::read_to_string(path)?));
        }
        Ok(build)
    }

    /// Loads it into the simulator. It must be today's IGC's.
    pub fn simulate(&self) -> Result<Simulation> {
        let binary = fs::read(self.dumps.path(crate::ocloc::BINARY)).context("only today's IGC is simulated")?;
        Simulation::load(&binary, self.dumps.dir())
    }

    /// `Err` unless each of these kernels got code and no call is unresolved.
    pub fn expect_kernels(&self, names: &[impl AsRef<str>]) -> Result<()> {
        ensure!(self.unresolved.is_empty(), "unresolved calls: {:?}", self.unresolved);
        names.iter().try_for_each(|name| self.kernel(name.as_ref()).map(drop))
    }

    /// The kernel of that name.
    pub fn kernel(&self, name: &str) -> Result<&GpuKernel> {
        let found = self.kernels.iter().find(|kernel| kernel.name == name);
        found.with_context(|| format!("IGC made no code for kernel `{name}`"))
    }

    /// [`GpuKernel::atomics`] of all kernels.
    pub fn atomics(&self) -> Vec<String> {
        self.kernels.iter().flat_map(GpuKernel::atomics).collect()
    }

    /// [`GpuKernel::fences`] of all kernels.
    pub fn fences(&self) -> Vec<String> {
        self.kernels.iter().flat_map(GpuKernel::fences).collect()
    }

    /// The number of machine instructions in all kernels.
    pub fn instructions(&self) -> u64 {
        self.kernels.iter().map(|kernel| kernel.instructions).sum()
    }

    /// IGC's dump files with such a name, sorted. They last as long as `self`.
    pub fn dumps_ending_in(&self, suffix: &str) -> Result<Vec<PathBuf>> {
        crate::scratch::files_ending_in(self.dumps.dir(), suffix)
    }
}

impl GpuKernel {
    /// Its atomic messages in order, such as `svm_atomic.add.64` or `lsc_atomic_umax.slm`.
    ///
    /// Messages on local memory, and only those, hold `.slm`, and those on 16 or 64 bits end in
    /// `.16` or `.64`. Where vISA says either in an operand, it is added to the name.
    pub fn atomics(&self) -> Vec<String> {
        let atomics = self.operations().filter(|(opcode, _)| opcode.contains("_atomic"));
        atomics
            .map(|(opcode, line)| {
                let (name, width) = match opcode.rsplit_once('.') {
                    Some((name, "16")) => (name, ".16"),
                    Some((name, "64")) => (name, ".64"),
                    _ if line.contains(":d16") => (opcode, ".16"),
                    _ if line.contains(":d64") => (opcode, ".64"),
                    _ => (opcode, ""),
                };
                let memory = if line.contains("%slm") { ".slm" } else { "" };
                format!("{name}{memory}{width}")
            })
            .collect()
    }

    /// Its fences and barriers in order, such as `fence_local.E`, `lsc_fence.ugm.none.gpu` or
    /// `barrier`.
    pub fn fences(&self) -> Vec<String> {
        self.operations()
            .filter(|(opcode, _)| opcode.contains("fence") || *opcode == "barrier")
            .map(|(opcode, _)| opcode.to_owned())
            .collect()
    }

    /// The opcode and line of each instruction. These are indented, and may open with a predicate.
    fn operations(&self) -> impl Iterator<Item = (&str, &str)> {
        self.visa
            .lines()
            .filter(|line| line.starts_with(' '))
            .filter_map(|line| Some((line.split_whitespace().find(|word| !word.starts_with('('))?, line)))
    }
}

/// `None` for a function's or the symbol table's dump, and for a SIMD width that IGC gave up on.
fn read_kernel(visa_path: &Path) -> Result<Option<GpuKernel>> {
    let visa = fs::read_to_string(visa_path)?;
    let name = visa.lines().find_map(|line| line.strip_prefix(".kernel "));
    let name = name.map(|name| name.trim().trim_matches('"').to_owned());
    let assembly_path = visa_path.with_extension("asm");
    let Some(name) = name.filter(|name| name != SYMBOL_TABLE_KERNEL && assembly_path.exists()) else {
        return Ok(None);
    };
    let assembly = fs::read_to_string(assembly_path)?;
    let count = assembly.lines().find_map(|line| line.strip_prefix("//.instCount "));
    let instructions = count.context("IGC's assembly has no instCount")?.trim().parse()?;
    Ok(Some(GpuKernel { name, visa, instructions }))
}

/// IGC resolves these after the dump that is read here, when it tests a generic pointer's tag.
const RESOLVED_LATER: [&str; 2] = ["__builtin_IB_to_local", "__builtin_IB_to_private"];

fn unresolved_calls(optimized: &str) -> BTreeSet<String> {
    let declarations = optimized.lines().filter(|line| line.starts_with("declare "));
    let declared: BTreeSet<_> = declarations.flat_map(listing::symbols).collect();
    optimized
        .lines()
        .filter_map(listing::call)
        .filter(|call| declared.contains(call.callee) && !call.callee.starts_with("llvm."))
        .filter(|call| !RESOLVED_LATER.contains(&call.callee))
        .map(|call| call.callee.to_owned())
        .collect()
}
