//! Runs many programs of one generator, and keeps those that fail.

use std::fmt;
use std::mem::discriminant;
use std::ops::Range;

use anyhow::Result;

use super::{Generator, Language, Native, Verdict, build, compile, judge, reduce::reduce};
use crate::{Rng, Scratch, Tool, Xelower, cache_dir, script::FuzzSettings};

/// How many programs got each [`Verdict`].
#[derive(Debug, Default)]
#[allow(missing_docs)]
pub struct Tally {
    pub right: usize,
    pub dropped: usize,
    pub refused: usize,
    pub not_built: usize,
    pub not_simulated: usize,
    pub wrong: usize,
}

/// A run of a generator. Its modules are numbered, and the number decides the programs, the flags and the device.
pub struct Campaign<'a> {
    /// The command under test.
    pub xelower: &'a Xelower,
    /// Where the programs come from.
    pub generator: &'a Generator,
    /// More flags for xelower.
    pub flags: Vec<String>,
    /// How many smaller versions of a failing program to try.
    pub reduction_tries: usize,
    native: Native,
}

#[derive(Clone)]
struct Program {
    kernel: String,
    text: String,
}

/// What the programs of a module share.
struct Setting {
    level: &'static str,
    device: &'static str,
    input: Vec<u64>,
}

impl<'a> Campaign<'a> {
    /// One with no more flags, and no reduction.
    pub fn new(xelower: &'a Xelower, generator: &'a Generator) -> Result<Self> {
        Ok(Self { xelower, generator, flags: Vec::new(), reduction_tries: 0, native: Native::new()? })
    }

    /// A job of `scripts/fuzz`. Only a wrong value or a refusal fails it.
    pub fn job(xelower: &'a Xelower, generator: &'a Generator) -> Result<bool> {
        let FuzzSettings { first_module, cases, reduction_tries, flags } = FuzzSettings::from_environment()?;
        let campaign = Self { flags, reduction_tries: reduction_tries as usize, ..Self::new(xelower, generator)? };
        let tally = campaign.run(first_module..u64::MAX, cases as usize)?;
        println!("{}: {tally}", generator.name);
        Ok(tally.wrong + tally.refused == 0 && tally.right > 0)
    }

    /// Goes through these modules until `wanted` programs have a verdict other than [`Verdict::Dropped`].
    pub fn run(&self, modules: Range<u64>, wanted: usize) -> Result<Tally> {
        let mut tally = Tally::default();
        for number in modules {
            if tally.compared() >= wanted {
                break;
            }
            self.run_module(number, &mut tally)?;
            if number % 20 == 19 {
                println!("after module {number}: {tally}");
            }
        }
        Ok(tally)
    }

    fn run_module(&self, number: u64, tally: &mut Tally) -> Result<()> {
        let (generator, mut rng) = (self.generator, Rng::with_seed(number));
        let setting = Setting {
            level: generator.levels[number as usize % generator.levels.len()],
            device: generator.devices[rng.usize(..generator.devices.len())],
            input: (0..generator.shape.words).map(|_| (generator.input)(&mut rng)).collect(),
        };
        let count = if rng.u8(..4) == 0 { 1 } else { generator.most_in_module };
        let program = |index| {
            let kernel = format!("k{number}_{index}");
            Ok(Program { text: (generator.program)(&mut rng.fork(), &kernel)?, kernel })
        };
        let programs = (0..count).map(program).collect::<Result<Vec<_>>>()?;
        for (program, together) in programs.iter().zip(self.verdicts(&programs, &setting)?) {
            let alone = std::slice::from_ref(program);
            let verdict = match together {
                Verdict::Right | Verdict::Dropped => together,
                _ => match (
                    if count == 1 { together.clone() } else { self.verdicts(alone, &setting)?.remove(0) },
                    together,
                ) {
                    (Verdict::Right, together @ Verdict::Wrong(_)) => {
                        self.keep(program, &programs, &setting, together)?
                    }
                    (Verdict::Right, _) => Verdict::Right,
                    (verdict, _) => {
                        self.keep(program, &[self.reduced(program, &setting, &verdict)], &setting, verdict)?
                    }
                },
            };
            tally.add(&verdict);
        }
        Ok(())
    }

    fn source(&self, programs: &[Program]) -> String {
        programs.iter().fold(self.generator.prelude.to_owned(), |source, program| source + &program.text + "\n")
    }

    fn verdicts(&self, programs: &[Program], setting: &Setting) -> Result<Vec<Verdict>> {
        let (folder, shape) = (Scratch::new(), self.generator.shape);
        let bitcode = compile(self.generator.language, &self.source(programs), setting.level, &folder)?;
        let kernels: Vec<_> = programs.iter().map(|program| program.kernel.as_str()).collect();
        let expected = self.native.run(&folder, &kernels, shape, &setting.input)?;

        let ending = kernels.iter().zip(&expected).filter(|(_, words)| words.is_some());
        let mut flags: Vec<_> = ending.flat_map(|(kernel, _)| ["--kernel", kernel]).collect();
        let mut built = Err(Verdict::Dropped);
        if !flags.is_empty() {
            flags.extend(self.flags.iter().map(String::as_str));
            built = build(self.xelower, &bitcode, setting.device, &flags);
        }
        let verdict = |(kernel, expected): (&&str, Option<Vec<u64>>)| match (&mut built, expected) {
            (_, None) => Verdict::Dropped,
            (Err(verdict), _) => verdict.clone(),
            (Ok(simulation), Some(words)) => judge(simulation, &shape.launch(kernel, &setting.input), &words),
        };
        let mut verdicts: Vec<_> = kernels.iter().zip(expected).map(verdict).collect();

        // The reference for C is unoptimised, and clang's optimiser has faults of its own.
        let is_wrong = |verdict: &Verdict| matches!(verdict, Verdict::Wrong(_));
        if let Ok(simulation) = &mut built
            && self.generator.language == Language::C
            && verdicts.iter().any(is_wrong)
        {
            Tool::new("clang-22").args(["-c", "-O0", "kernel.bc"]).current_dir(folder.dir()).run()?;
            let of_bitcode = self.native.run(&folder, &kernels, shape, &setting.input)?;
            for ((kernel, verdict), words) in kernels.iter().zip(&mut verdicts).zip(of_bitcode) {
                let launch = shape.launch(kernel, &setting.input);
                if is_wrong(verdict) && words.is_some_and(|words| judge(simulation, &launch, &words) == Verdict::Right)
                {
                    println!("clang {} miscompiles {kernel}, also for the host", setting.level);
                    *verdict = Verdict::Dropped;
                }
            }
        }
        Ok(verdicts)
    }

    fn reduced(&self, program: &Program, setting: &Setting, verdict: &Verdict) -> Program {
        let with_text = |text: &str| Program { kernel: program.kernel.clone(), text: text.to_owned() };
        let fails_alike = |text: &str| {
            self.verdicts(&[with_text(text)], setting).is_ok_and(|new| discriminant(&new[0]) == discriminant(verdict))
        };
        with_text(&reduce(&program.text, self.reduction_tries, fails_alike))
    }

    /// Writes the module and its input to the cache, and says so.
    fn keep(&self, failed: &Program, module: &[Program], setting: &Setting, verdict: Verdict) -> Result<Verdict> {
        let (folder, Setting { level, device, input }) = (cache_dir().join("fuzz"), setting);
        let path =
            folder.join(format!("{}_{}.{}", self.generator.name, failed.kernel, self.generator.language.extension()));
        std::fs::create_dir_all(&folder)?;
        std::fs::write(&path, format!("// {level}, on {device}\n{}", self.source(module)))?;
        std::fs::write(path.with_extension("input"), bytemuck::cast_slice(input))?;
        println!("{} with {level} on {device}: {:.600}", path.display(), format!("{verdict:?}"));
        Ok(verdict)
    }
}

impl Tally {
    fn add(&mut self, verdict: &Verdict) {
        *match verdict {
            Verdict::Right => &mut self.right,
            Verdict::Dropped => &mut self.dropped,
            Verdict::Refused(_) => &mut self.refused,
            Verdict::NotBuilt(_) => &mut self.not_built,
            Verdict::NotSimulated(_) => &mut self.not_simulated,
            Verdict::Wrong(_) => &mut self.wrong,
        } += 1;
    }

    /// All but the dropped ones.
    pub fn compared(&self) -> usize {
        self.right + self.refused + self.not_built + self.not_simulated + self.wrong
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { right, dropped, refused, not_built, not_simulated, wrong } = self;
        write!(f, "{right} right, {wrong} wrong, {refused} refused by xelower, {not_built} not built by IGC, ")?;
        write!(f, "{not_simulated} not simulated, {dropped} dropped on the host")
    }
}
