//! Differential testing: a program has to leave the same words on the host and in the simulator.
//!
//! A program is Rust or C source with a kernel `k(const u64 *input, u64 *out)`. A [`Generator`] makes random ones. A
//! [`Campaign`] compiles them, several to a module, compares the two runs, and reduces what differs.

mod campaign;
mod native;
mod reduce;

use std::path::Path;

use anyhow::Result;

pub use self::campaign::{Campaign, Tally};
pub use self::native::Native;
use crate::{FailureKind, Launch, Ocloc, Rng, Scratch, Simulation, Tool, Xelower, failure_kind};

/// Far more than any generated program needs, so that a hang costs about a second.
const STEP_LIMIT: u64 = 20_000_000;

/// The language of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// For `rustc`, as a library with `-Cpanic=abort`.
    Rust,
    /// For `clang`, as host code.
    C,
    /// For `clang`, as OpenCL C 2.0. The host has none of its builtins but those of [`Native`].
    OpenClC,
}

/// How a kernel is launched, in one dimension.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The global size.
    pub work_items: usize,
    /// The local size.
    pub group_size: usize,
    /// The length of `input` and of `out`, which starts as zeros.
    pub words: usize,
}

impl Shape {
    /// The launch of one kernel.
    pub fn launch(self, kernel: &str, input: &[u64]) -> Launch {
        let launch = Launch::new(kernel).buffer(input).buffer(&vec![0u64; self.words]);
        launch.global_size([self.work_items]).local_size([self.group_size])
    }
}

/// A source of random programs.
pub struct Generator {
    /// Its job in `scripts/fuzz`.
    pub name: &'static str,
    /// What it writes.
    pub language: Language,
    /// What comes once, before the programs of a module.
    pub prelude: &'static str,
    /// Writes a program whose kernel has this name, and whose other names differ from those of other kernels' programs.
    /// For the reducer, a statement has a line of its own, and a block opens at the end of a line.
    pub program: fn(&mut Rng, &str) -> Result<String>,
    /// Gives a word of `input`.
    pub input: fn(&mut Rng) -> u64,
    /// The compiler's flags, separated by spaces. Modules take them in turn.
    pub levels: &'static [&'static str],
    /// How its kernels are launched.
    pub shape: Shape,
    /// The most programs in a module. Some modules get only one, since IGC decides some things for a whole module.
    pub most_in_module: usize,
    /// The devices that can run its programs.
    pub devices: &'static [&'static str],
}

/// What became of a program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It left the same words.
    Right,
    /// It does not end soon on the host, or crashes there, or its bitcode is wrong there too.
    Dropped,
    /// xelower gave an error.
    Refused(String),
    /// IGC crashed or gave an error.
    NotBuilt(String),
    /// It needs something that the simulator lacks.
    NotSimulated(String),
    /// It left other words, or the simulator stopped it.
    Wrong(String),
}

/// Compiles for the host, and gives the bitcode. The object file for [`Native`] is `kernel.o` in the folder.
pub fn compile(language: Language, source: &str, flags: &str, folder: &Scratch) -> Result<Vec<u8>> {
    let run = |tool: Tool| tool.current_dir(folder.dir()).run();
    match language {
        Language::Rust => {
            let rustc = Tool::new("rustc").args(["--edition=2021", "--crate-type=lib", "--emit=llvm-bc,obj"]);
            let rustc = rustc.args(["-Awarnings", "-Cpanic=abort", "-Ccodegen-units=1"]).args(flags.split_whitespace());
            run(rustc.arg(folder.write("kernel.rs", source)))?;
        }
        Language::C | Language::OpenClC => {
            let file = folder.write(format!("kernel.{}", language.extension()), source);
            let is_opencl = language == Language::OpenClC;
            let clang = || {
                let clang = Tool::new("clang-22").args(["-c", "-Werror=return-type", "-ffp-contract=off"]).arg(&file);
                clang.args(is_opencl.then_some("-cl-std=CL2.0"))
            };
            run(clang()
                .arg("-emit-llvm")
                .args(is_opencl.then_some("--target=spirv64"))
                .args(flags.split_whitespace()))?;
            // Unoptimised, since an optimiser may delete a loop that never ends. The driver counts the calls.
            run(clang().args(["-O0", "-fsanitize-coverage=trace-pc,no-prune", "-Werror=uninitialized"]))?;
        }
    }
    Ok(std::fs::read(folder.path("kernel.bc"))?)
}

/// Lowers bitcode, and builds it with no cache. `Err` is the verdict on all its kernels.
pub fn build(xelower: &Xelower, bitcode: &[u8], device: &str, flags: &[&str]) -> Result<Simulation, Verdict> {
    let lowered = xelower.spirv_and_report(bitcode, &[&["--device", device], flags].concat());
    let (spirv, report) = lowered.map_err(|error| Verdict::Refused(format!("{error:#}")))?;
    let built = Ocloc::spirv(&spirv).options(report.build_options()).simulate_uncached(device);
    let mut simulation = built.map_err(|error| match failure_kind(&error) {
        Some(FailureKind::Unsupported) => Verdict::NotSimulated(format!("{error:#}")),
        _ => Verdict::NotBuilt(format!("{error:#}")),
    })?;
    simulation.settings.step_limit = STEP_LIMIT;
    Ok(simulation)
}

/// Runs a launch of [`Shape::launch`], and compares `out`.
pub fn judge(simulation: &mut Simulation, launch: &Launch, expected: &[u64]) -> Verdict {
    match simulation.run(launch).map(|after| after.buffer::<u64>(1)) {
        Ok(words) => match words.iter().zip(expected).position(|(word, expected)| word != expected) {
            None => Verdict::Right,
            Some(at) => Verdict::Wrong(format!("word {at} is {:#x}, not {:#x}", words[at], expected[at])),
        },
        Err(error) if failure_kind(&error) == Some(FailureKind::Unsupported) => {
            Verdict::NotSimulated(format!("{error:#}"))
        }
        Err(error) => Verdict::Wrong(format!("{error:#}")),
    }
}

impl Language {
    /// That of a source file.
    pub fn of(path: &Path) -> Option<Self> {
        [Self::Rust, Self::C, Self::OpenClC].into_iter().find(|it| path.extension() == Some(it.extension().as_ref()))
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Rust => "rs",
            Self::C => "c",
            Self::OpenClC => "cl",
        }
    }
}
