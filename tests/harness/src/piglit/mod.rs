//! Runs piglit's OpenCL programs, each of which lists its launches and their results in a comment.

mod argument;
mod header;
mod number;

use anyhow::{Context, Result, ensure};

use crate::corpus::{self, Source};
use crate::{Launch, Program};
use argument::Argument;
use header::Section;

const ATOMICS: &str = "piglit/builtin/atomic";
const PROGRAMS: &str = "piglit";
const BUILTINS: &str = "piglit-builtins";
const BUILTIN_FOLDERS: [&str; 7] =
    ["builtin/common", "builtin/int", "builtin/math", "builtin/misc", "builtin/relational", "vload", "vstore"];

/// One file, with its test cases.
pub struct Piglit {
    /// The kernels, with the build options that the file asks for.
    pub source: Source,
    cases: Vec<Section>,
}

impl Piglit {
    fn new(mut source: Source) -> Result<Self> {
        let (config, cases) = header::parse(&source.text).context(source.name.clone())?;
        if config.get("clc_version_min") == Some("20") {
            source = source.with(["-cl-std=CL2.0"]);
        }
        let options = config.get("build_options").unwrap_or_default().split_whitespace();
        Ok(Self { source: source.with(options), cases })
    }

    /// One of the atomics programs, such as `atomic_add-local`.
    pub fn atomic(name: &str) -> Result<Self> {
        Self::new(corpus::source(ATOMICS, name)?)
    }

    /// One of the general programs, such as `calls-struct`.
    pub fn program(name: &str) -> Result<Self> {
        Self::new(corpus::source(PROGRAMS, name)?)
    }

    /// All 99 atomics programs.
    pub fn atomics() -> Result<Vec<Self>> {
        corpus::sources(ATOMICS)?.into_iter().map(Self::new).collect()
    }

    /// All 89 general programs.
    pub fn programs() -> Result<Vec<Self>> {
        corpus::sources(PROGRAMS)?.into_iter().map(Self::new).collect()
    }

    /// One of the generated programs, such as `builtin/math/builtin-float-cos-1.0.generated`.
    pub fn builtin(path: &str) -> Result<Self> {
        Self::new(corpus::source(BUILTINS, path)?)
    }

    /// All the generated programs, which try the builtins.
    pub fn builtins() -> Result<Vec<Self>> {
        let folders = BUILTIN_FOLDERS.iter().map(|folder| corpus::sources(&format!("{BUILTINS}/{folder}")));
        folders.collect::<Result<Vec<_>>>()?.into_iter().flatten().map(Self::new).collect()
    }

    /// Runs every test case on the CPU runtime. `Err` unless all give the expected values.
    pub fn run(&self, spirv: &[u8]) -> Result<()> {
        self.run_on(&mut Program::build(spirv)?)
    }

    /// As [`run`](Self::run), on a build of this program for any route.
    pub fn run_on(&self, program: &mut Program) -> Result<()> {
        ensure!(!self.cases.is_empty(), "{} has no test case", self.source.name);
        self.cases.iter().try_for_each(|case| {
            let name = case.get("name").unwrap_or_default();
            run_case(program, case).with_context(|| format!("{}: {name}", self.source.name))
        })
    }
}

impl AsRef<Source> for Piglit {
    fn as_ref(&self) -> &Source {
        &self.source
    }
}

fn run_case(program: &mut Program, case: &Section) -> Result<()> {
    let arguments = |key| case.all(key).map(Argument::parse).collect::<Result<Vec<_>>>();
    let (inputs, outputs) = (arguments("arg_in")?, arguments("arg_out")?);

    let mut launch = Launch::new(case.get("kernel_name").context("no kernel_name")?);
    for index in 0.. {
        let at_index = |argument: &&Argument| argument.index == index;
        launch = match (inputs.iter().find(at_index), outputs.iter().find(at_index)) {
            (Some(input), _) => input.pass(launch)?,
            (None, Some(output)) => output.pass_blank(launch)?,
            (None, None) => break,
        };
    }
    let dimensions = case.get("dimensions").unwrap_or("1").parse()?;
    let sizes = |key| -> Result<Option<Vec<usize>>> {
        let words = case.get(key).map(|sizes| sizes.split_whitespace().take(dimensions));
        Ok(words.map(|words| words.map(str::parse).collect()).transpose()?)
    };
    launch = launch.global_size(sizes("global_size")?.unwrap_or(vec![1; dimensions]));
    if let Some(size) = sizes("local_size")? {
        launch = launch.local_size(size);
    }
    if let Some(offset) = sizes("global_offset")? {
        launch = launch.global_offset(offset);
    }

    let after = program.run(&launch)?;
    outputs.iter().try_for_each(|output| output.compare(&after.buffer(output.index)))
}
