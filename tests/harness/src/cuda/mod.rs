//! CUDA and HIP: clang's commands for them, and kernels with their right values.

mod everyday;
pub mod hashcat;
pub mod maths;
mod vendors;

use std::fmt::{self, Debug};

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;

use crate::{Launch, Program, Report, Results, Route, Tool, Xelower};

const HEADERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../include/xelower-cuda");

/// A language, and what clang compiles it for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontEnd {
    /// CUDA for NVPTX.
    Cuda,
    /// HIP for AMDGPU.
    Hip,
    /// HIP for SPIR-V.
    HipSpirv,
}

impl FrontEnd {
    /// Each of them.
    pub const ALL: [Self; 3] = [Self::Cuda, Self::Hip, Self::HipSpirv];

    /// Bitcode, by the manual's command.
    pub fn compile(self, source: &str, flags: &[&str]) -> Result<Vec<u8>> {
        self.compile_bare(source, &[&["-include", "cuda_runtime.h"], flags].concat())
    }

    /// The same without xelower's header, unless the source includes it.
    pub fn compile_bare(self, source: &str, flags: &[&str]) -> Result<Vec<u8>> {
        const HIP: &str = "-x hip --offload-device-only -nogpulib -nogpuinc --no-gpu-bundle-output";
        let (language, target) = match self {
            Self::Cuda => {
                ("-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-feature=+ptx78", "--cuda-gpu-arch=sm_80")
            }
            Self::Hip => (HIP, "--offload-arch=gfx1100"),
            Self::HipSpirv => (HIP, "--offload=spirv64"),
        };
        let clang = Tool::new("clang-22").args(language.split(' ')).args([target, "-I", HEADERS, "-w"]).args(flags);
        Ok(clang.args(["-emit-llvm", "-c", "-", "-o", "-"]).stdin(source).run()?.stdout)
    }
}

/// One way from a source to the simulator.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    /// Which compiles it.
    pub front_end: FrontEnd,
    /// clang's `-O0` or `-O2`.
    pub level: &'static str,
    /// What it is lowered for.
    pub device: &'static str,
    /// More flags for xelower.
    pub flags: &'static [&'static str],
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at clang{} on {} with xelower{}", self.front_end, self.level, self.device, self.flags.concat())
    }
}

/// A kernel's name, and what launches it and looks at the results.
type Check = (&'static str, fn(&mut Built) -> Result<()>);

/// A source file with a check for each of its kernels.
#[derive(Clone, Copy)]
pub struct Suite {
    source: &'static str,
    checks: &'static [Check],
    /// Those that can compile it.
    pub front_ends: &'static [FrontEnd],
}

/// Kernels with shared memory, atomics, classes, asserts and `printf`.
pub const BLOCKS: Suite =
    Suite { source: include_str!("kernels/blocks.cu"), checks: everyday::BLOCKS, front_ends: &FrontEnd::ALL };
/// Kernels that depend on the warp.
pub const WARPS: Suite =
    Suite { source: include_str!("kernels/warps.cu"), checks: everyday::WARPS, front_ends: &FrontEnd::ALL };
/// Inline PTX, and masks across branches.
pub const NVVM: Suite =
    Suite { source: include_str!("kernels/nvvm.cu"), checks: vendors::NVVM, front_ends: &[FrontEnd::Cuda] };
/// AMD's builtins.
pub const AMDGCN: Suite =
    Suite { source: include_str!("kernels/amdgcn.cu"), checks: vendors::AMDGCN, front_ends: &[FrontEnd::Hip] };

impl Suite {
    /// Gives the number of kernels, if each is right.
    pub fn run(&self, xelower: &Xelower, way: Way) -> Result<usize> {
        let module = way.front_end.compile(self.source, &[way.level])?;
        let flags = [&["--panic-status"], way.flags].concat();
        let (program, report) = xelower.program_and_report(module, Route::Gpu(way.device), &flags).context(way)?;
        ensure!(report.kernels.len() == self.checks.len(), "each kernel needs a check");
        let mut built = Built { program, report, kernel: "", status: Vec::new() };
        let mut failures = String::new();
        for (kernel, check) in self.checks {
            built.kernel = kernel;
            failures.extend(check(&mut built).err().map(|error| format!("\n{kernel}: {error:#}")));
        }
        ensure!(failures.is_empty(), "{way}:{failures}");
        Ok(self.checks.len())
    }
}

struct Built {
    program: Program,
    report: Report,
    /// The one that is being checked.
    kernel: &'static str,
    /// What its last launch left in the status buffer.
    status: Vec<u32>,
}

impl Built {
    /// A launch with no arguments yet, in CUDA's terms.
    fn grid<const N: usize>(&self, blocks: [usize; N], threads: [usize; N]) -> Launch {
        let items: [usize; N] = std::array::from_fn(|axis| blocks[axis] * threads[axis]);
        Launch::new(self.kernel).global_size(items).local_size(threads)
    }

    fn block(&self, threads: usize) -> Launch {
        self.grid([1], [threads])
    }

    fn run_to_any_end(&mut self, launch: Launch) -> Result<Results> {
        let launch = launch.buffer(&[0u32; 3]).laid_out_by(&self.report)?;
        let results = self.program.run(&launch)?;
        self.status = results.buffer(launch.args.len() - 1);
        Ok(results)
    }

    fn run(&mut self, launch: Launch) -> Result<Results> {
        let results = self.run_to_any_end(launch)?;
        ensure!(self.status[0] == 0, "a work-item stopped");
        Ok(results)
    }

    /// Runs a launch, and compares the buffer that is the argument at `index`.
    fn expect<T: Pod + PartialEq + Debug>(
        &mut self,
        launch: Launch,
        index: usize,
        expected: impl IntoIterator<Item = T>,
    ) -> Result<()> {
        same(self.run(launch)?.buffer(index), expected.into_iter().collect())
    }
}

fn same<T: PartialEq + Debug>(found: Vec<T>, expected: Vec<T>) -> Result<()> {
    ensure!(found == expected, "found {found:?},\nexpected {expected:?}");
    Ok(())
}

/// The same numbers from -50 to 50 each time.
fn numbers(count: usize) -> Vec<i32> {
    let mut rng = crate::Rng::with_seed(15);
    (0..count).map(|_| rng.i32(-50..=50)).collect()
}
