//! Random barrier kernels, compiled as host code, on both routes against a run on the host.

mod generator;

use std::{fmt, ops::Range};

use anyhow::{Result, ensure};

use self::generator::GROUP_SIZE;
use crate::differential::{Language, Native, Shape, Verdict, build, compile, judge};
use crate::script::FuzzSettings;
use crate::{Program, Report, Rng, Route, SIMULATED_DEVICES, Scratch, Tool, Xelower, cache_dir, spirv_val};

const SHAPE: Shape = Shape { work_items: 2 * GROUP_SIZE, group_size: GROUP_SIZE, words: 2 * GROUP_SIZE };
/// Starting the tools takes longer than a kernel does.
pub const KERNELS_IN_MODULE: usize = 5;
const C_LEVELS: [&str; 5] = ["-O2", "-O3", "-O1", "-O3", "-O0"];
const RUST_LEVELS: [&str; 5] = ["3", "2", "3 -Cno-prepopulate-passes", "1", "0"];

/// Counts of kernels.
#[derive(Debug, Default)]
pub struct Tally {
    /// All that were tried.
    pub kernels: usize,
    /// Those in which, or in whose helpers, xelower joined something.
    pub joined: usize,
    /// Those that a warning names.
    pub warned: usize,
    /// Those whose control flow `xe-retarget` made irreducible.
    pub irreducible: usize,
    /// Those that failed to build, failed to run or left other words on the CPU runtime.
    pub wrong_on_cpu: usize,
    /// The same for IGC and the simulator.
    pub wrong_on_gpu: usize,
    /// Modules that the front end or xelower failed on. Their kernels are not counted.
    pub failed_modules: usize,
}

impl Tally {
    /// Whether all were right and reducible, and under 2% got a warning.
    pub fn passes(&self) -> bool {
        self.wrong_on_cpu + self.wrong_on_gpu + self.irreducible + self.failed_modules == 0
            && self.warned * 50 < self.kernels
    }
}

/// A job of `scripts/fuzz`.
pub fn job(xelower: &Xelower, language: Language) -> Result<bool> {
    let FuzzSettings { first_module, cases, flags, .. } = FuzzSettings::from_environment()?;
    let modules = first_module..first_module + cases.div_ceil(KERNELS_IN_MODULE as u64);
    let tally = run(xelower, language, modules, &Vec::from_iter(flags.iter().map(String::as_str)))?;
    println!("barriers in {language:?}: {tally}");
    Ok(tally.passes())
}

/// Tries these modules. The number decides the kernels, the compiler's level and the device.
pub fn run(xelower: &Xelower, language: Language, modules: Range<u64>, flags: &[&str]) -> Result<Tally> {
    let (native, mut tally) = (Native::new()?, Tally::default());
    for number in modules {
        let module = Module::new(language, number);
        let checked = module.check(xelower, &native, &[&["--kernel", "k*_"], flags].concat(), &mut tally);
        let problems = checked.unwrap_or_else(|error| {
            tally.failed_modules += 1;
            vec![format!("{error:#}")]
        });
        if !problems.is_empty() {
            let extension = if language == Language::Rust { "rs" } else { "c" };
            let path = cache_dir().join(format!("fuzz/barriers_{number}.{extension}"));
            std::fs::create_dir_all(cache_dir().join("fuzz"))?;
            std::fs::write(&path, format!("// {}, on {}\n{}", module.level, module.device, module.source))?;
            std::fs::write(path.with_extension("input"), bytemuck::cast_slice(&module.input))?;
            problems.iter().for_each(|problem| println!("{} with {}: {problem:.600}", path.display(), module.level));
        }
        if number % 5 == 4 {
            println!("after module {number}: {tally}");
        }
    }
    Ok(tally)
}

struct Module {
    language: Language,
    kernels: Vec<String>,
    source: String,
    level: String,
    device: &'static str,
    input: Vec<u64>,
}

impl Module {
    fn new(language: Language, number: u64) -> Self {
        let mut random = Rng::with_seed(number);
        let kernels: Vec<_> = (0..KERNELS_IN_MODULE).map(|index| format!("k{index}_")).collect();
        let programs: String = kernels.iter().map(|name| generator::program(&mut random, language, name)).collect();
        let turn = number as usize;
        let level = match language {
            Language::Rust => format!("-Cdebug-assertions=off -Copt-level={}", RUST_LEVELS[turn % RUST_LEVELS.len()]),
            _ => C_LEVELS[turn % C_LEVELS.len()].into(),
        };
        let (source, device) = (format!("{}{programs}", generator::prelude(language)), SIMULATED_DEVICES[turn % 4]);
        Self { language, kernels, source, level, device, input: (0..SHAPE.words).map(|_| random.u64(..)).collect() }
    }

    /// Counts the kernels, and says what is wrong with them.
    fn check(&self, xelower: &Xelower, native: &Native, flags: &[&str], tally: &mut Tally) -> Result<Vec<String>> {
        let folder = Scratch::new();
        let bitcode = compile(self.language, &self.source, &self.level, &folder)?;
        let kernels: Vec<_> = self.kernels.iter().map(String::as_str).collect();
        let expected = native.run(&folder, &kernels, SHAPE, &self.input)?;
        let retargeted = xelower.text(&bitcode, &[flags, &["--passes", "xe-retarget"]].concat())?;
        let irreducible_before = irreducible_functions(&bitcode)?;
        let irreducible_after = irreducible_functions(retargeted.as_bytes())?;

        let (path, report) = (folder.path("portable.spv"), folder.path("report.json"));
        let portable = xelower.tool().arg("-").args(flags).args(["--portable", "-o"]).arg(&path);
        let lowered = portable.arg("--report").arg(&report).stdin(&bitcode).run()?;
        let (spirv, report) = (std::fs::read(path)?, Report::parse(std::fs::read(report)?)?);
        spirv_val(&spirv)?;
        let mut gpu = build(xelower, &bitcode, self.device, flags);
        let mut cpu = None;
        let mut problems = Vec::new();
        for (kernel, expected) in kernels.into_iter().zip(expected) {
            let (expected, launch) = (expected.unwrap_or_default(), SHAPE.launch(kernel, &self.input));
            ensure!(!expected.is_empty(), "{kernel} does not end on the host");
            let on_cpu = cpu
                .take()
                .map_or_else(|| Program::on(Route::Cpu, &spirv, report.build_options()), Ok)
                .and_then(|mut program| {
                    let words = program.run(&launch)?.buffer::<u64>(1);
                    cpu = Some(program);
                    ensure!(words == expected, "it left other words");
                    Ok(())
                });
            let on_gpu = gpu.as_mut().map_or_else(|verdict| verdict.clone(), |it| judge(it, &launch, &expected));
            let is_irreducible = |functions: &[String]| functions.iter().any(|name| name.contains(kernel));
            let mut note = |count: &mut usize, problem: Option<String>| {
                *count += usize::from(problem.is_some());
                problems.extend(problem.map(|problem| format!("{kernel} {problem}")));
            };
            note(&mut tally.warned, lowered.stderr.contains(kernel).then(|| format!("got {}", lowered.stderr)));
            let became_irreducible = is_irreducible(&irreducible_after) && !is_irreducible(&irreducible_before);
            note(&mut tally.irreducible, became_irreducible.then(|| "became irreducible".into()));
            note(&mut tally.wrong_on_cpu, on_cpu.err().map(|error| format!("on the CPU runtime: {error:#}")));
            note(
                &mut tally.wrong_on_gpu,
                (on_gpu != Verdict::Right).then(|| format!("on {}: {on_gpu:?}", self.device)),
            );
            let has_hub =
                |body: &str| body.lines().next().is_some_and(|it| it.contains(kernel)) && body.contains("\njoined");
            tally.joined += usize::from(retargeted.split("\ndefine ").skip(1).any(has_hub));
            tally.kernels += 1;
        }
        Ok(problems)
    }
}

/// The functions in which LLVM finds a cycle with several entries.
pub fn irreducible_functions(module: &[u8]) -> Result<Vec<String>> {
    let printed = Tool::new("opt-22").args(["-passes=print<cycles>", "-disable-output"]).stdin(module).run()?.stderr;
    let has_several_entries = |cycles: &&str| {
        cycles.split("entries(").skip(1).any(|rest| rest.split(')').next().is_some_and(|entries| entries.contains(' ')))
    };
    let functions = printed.split("CycleInfo for function: ").filter(has_several_entries);
    Ok(functions.filter_map(|cycles| cycles.lines().next().map(String::from)).collect())
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernels, joined, warned, irreducible, wrong_on_cpu, wrong_on_gpu, failed_modules } = self;
        write!(f, "{kernels} kernels, {joined} joined, {warned} warned of, {irreducible} made irreducible, ")?;
        write!(f, "{wrong_on_cpu} wrong on the CPU runtime, {wrong_on_gpu} wrong in the simulator, ")?;
        write!(f, "{failed_modules} modules failed")
    }
}
