//! `xelower-sim`: runs one kernel in the simulator, on buffers from files. Its interface is unstable.

mod arguments;
mod ocloc;

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result, bail};
use clap::{ArgAction, ArgMatches, Command, arg, value_parser};
use xelower_simulator::{Launch, Program, Settings};

use arguments::Argument;

fn command() -> Command {
    let path = || value_parser!(PathBuf);
    let sizes = |arg: clap::Arg| arg.value_parser(value_parser!(usize)).value_delimiter(',');
    Command::new("xelower-sim")
        .about("Runs a kernel as Intel's GPU compiler builds it, with no GPU. This interface is unstable.")
        .arg(arg!(<INPUT> "SPIR-V or OpenCL C to build with ocloc, or a GPU binary with --dumps").value_parser(path()))
        .arg(arg!([ARG]... "The kernel's arguments, in order: see below"))
        .arg(arg!(-k --kernel <NAME> "The kernel to run, if there are several"))
        .arg(sizes(arg!(-g --global <SIZES> "The number of work-items, as X[,Y[,Z]]")).default_value("1"))
        .arg(sizes(arg!(-l --local <SIZES> "The size of a work-group")))
        .arg(sizes(arg!(--offset <IDS> "The first global id")))
        .arg(arg!(--device <NAME> "The device to build for, such as dg2, pvc, bmg or ptl").default_value("bmg"))
        .arg(arg!(--ocloc <PATH> "An ocloc with IGC 2.x").value_parser(path()).default_value("ocloc"))
        .arg(arg!(--"ocloc-options" <TEXT> "Build options, such as a report's build_options").allow_hyphen_values(true))
        .arg(
            arg!(--dumps <DIR> "Where IGC dumped as it built INPUT, with IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=DIR")
                .value_parser(path())
                .conflicts_with_all(["device", "ocloc", "ocloc-options"]),
        )
        .arg(arg!(--"keep-dumps" <DIR> "Have ocloc dump into this new folder").value_parser(path()).conflicts_with("dumps"))
        .arg(arg!(--seed <N> "Decides the order of threads, and what uninitialised memory holds").value_parser(value_parser!(u64)))
        .arg(arg!(--"step-limit" <N> "The instructions after which the kernel has hung").value_parser(value_parser!(u64)))
        .arg(arg!(--"allow-races" "Do not look for data races"))
        .arg(arg!(--"allow-divergent-barriers" "Count only hardware threads at a barrier, as the GPU does"))
        .arg(arg!(--"rough-maths" "Round approximate instructions up or down, by the seed"))
        .arg(arg!(--work "Print what IGC chose, and the work that was executed").action(ArgAction::SetTrue))
        .after_help(arguments::HELP)
}

fn main() -> ExitCode {
    match run(&command().get_matches()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(matches: &ArgMatches) -> Result<()> {
    let texts = matches.get_many::<String>("ARG").unwrap_or_default();
    let arguments = texts.map(|text| Argument::parse(text).with_context(|| format!("argument `{text}`")));
    let mut arguments = arguments.collect::<Result<Vec<_>>>()?;
    let program = load(matches)?;
    let kernel = kernel_name(matches, &program)?;

    let sizes = |name| matches.get_many::<usize>(name).unwrap_or_default().copied().collect();
    let mut launch = Launch {
        global_size: sizes("global"),
        local_size: sizes("local"),
        global_offset: sizes("offset"),
        ..Launch::new(&kernel)
    };
    arguments.iter_mut().for_each(|argument| argument.pass(&mut launch));
    let defaults = Settings::default();
    let settings = Settings {
        seed: *matches.get_one("seed").unwrap_or(&defaults.seed),
        step_limit: *matches.get_one("step-limit").unwrap_or(&defaults.step_limit),
        detect_races: !matches.get_flag("allow-races"),
        strict_barriers: !matches.get_flag("allow-divergent-barriers"),
        rough_maths: matches.get_flag("rough-maths"),
    };
    let outcome = program.run(launch, &settings)?;

    io::stdout().write_all(outcome.printed.as_bytes())?;
    arguments.iter().try_for_each(|argument| argument.deliver(&outcome.buffers))?;
    if matches.get_flag("work") {
        let (info, work) = (program.kernel(&kernel)?, outcome.work);
        eprintln!(
            "SIMD{}; {} private and {} spill bytes for each hardware thread",
            info.simd, info.private_bytes, info.spill_bytes
        );
        eprintln!("{} instructions, {} weighed by lanes; {} messages", work.instructions, work.weighted, work.messages);
    }
    Ok(())
}

fn load(matches: &ArgMatches) -> Result<Program> {
    let path = |name| matches.get_one::<PathBuf>(name).map(PathBuf::as_path);
    let text = |name| matches.get_one::<String>(name).map_or("", String::as_str);
    let input = path("INPUT").context("no input")?;
    let contents = fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
    if let Some(dumps) = path("dumps") {
        return Ok(Program::load(&contents, dumps)?);
    }
    let build = ocloc::Build {
        ocloc: path("ocloc").context("no ocloc")?,
        device: text("device"),
        options: text("ocloc-options"),
        dumps: path("keep-dumps"),
    };
    build.run(input, &contents)
}

fn kernel_name(matches: &ArgMatches, program: &Program) -> Result<String> {
    let names: Vec<_> = program.kernels().map(|kernel| &kernel.name).collect();
    match (matches.get_one::<String>("kernel"), names.as_slice()) {
        (Some(name), _) | (None, &[name]) => Ok(name.clone()),
        (None, []) => bail!("the build has no kernel"),
        (None, _) => bail!("choose one of {names:?} with --kernel"),
    }
}
