//! Gives each fault's reproducer to the bare tool and expects the fault, so that a mended tool shows which workaround
//! can go. Through xelower the fault must be gone. The manual's page is checked against the table too.
//!
//! That page, `docs/workarounds.md`, explains the first lines of a reproducer.

use std::{fs, path::Path};

use xelower_harness::{Igc, Launch, Ocloc, Program, Result, Route, spirv_dis, stock_spirv};

use super::faults::{FAULTS, Fault, Tool};
use crate::{
    Device, Format, IgcVersion, Input, Options,
    driver::{Job, plan, plan::Plan, watcher::Unwatched},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const REPRODUCERS: &str = "src/passes/workarounds/reproducers";
/// Both releases of IGC know it, and so does the simulator.
const DEVICE: Device = Device::Pvc;

struct Reproducer(String);

impl Reproducer {
    fn of(fault: &Fault) -> Result<Self> {
        Ok(Self(fs::read_to_string(Path::new(ROOT).join(REPRODUCERS).join(fault.name).with_extension("ll"))?))
    }

    fn header(&self, key: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix("; ")?.strip_prefix(key)?.strip_prefix(": "))
    }

    fn device(&self) -> Device {
        self.header("DEVICE").map_or(DEVICE, |name| name.parse().expect("a device"))
    }

    fn symptom(&self) -> (&str, &str) {
        let line = self.header("SYMPTOM").expect("a symptom");
        line.split_once(' ').unwrap_or((line, ""))
    }

    fn compile(&self, plan: &Plan, options: &Options, format: Format) -> Result<Vec<u8>> {
        let (inputs, format) = (&[Input::new("reproducer", &self.0)], Some(format));
        Ok(Job { inputs, options, plan, format, timeout: None, is_last: false, watcher: &Unwatched }.run()?.bytes)
    }

    /// Whether the symptom shows in this SPIR-V, which `igc` builds and which runs on `route`.
    fn shows(&self, spirv: &[u8], igc: Igc, route: Route<'_>) -> Result<bool> {
        Ok(match self.symptom() {
            ("invalid", _) => false,
            ("writes", text) => spirv_dis(spirv)?.contains(text),
            ("lacks", text) => !spirv_dis(spirv)?.contains(text),
            ("no-build", _) => Ocloc::spirv(spirv)
                .igc(igc)
                .build(self.device().name())
                .and_then(|it| it.expect_kernels(&["k"]))
                .is_err(),
            ("needs", text) => {
                let (count, name) = text.split_once(' ').expect("a number and a name");
                let build = Ocloc::spirv(spirv).igc(igc).build(self.device().name())?;
                let assembly = fs::read_to_string(&build.dumps_ending_in(".asm")?[0])?;
                assembly.split_whitespace().filter(|&word| word == name).count() < count.parse()?
            }
            ("wrong", values) => {
                let (before, after) = values.split_once("->").expect("an arrow");
                let size = self.header("WORK-ITEMS").map_or(Ok(1), str::parse)?;
                let group = self.header("GROUP-SIZE").map_or(Ok(size), str::parse)?;
                let launch = Launch::new("k").buffer(&words(before)).global_size([size]).local_size([group]);
                let is_nan = |bits| f32::from_bits(bits).is_nan();
                let agree =
                    |(&got, wanted): (&u32, u32)| got == wanted || (wanted == f32::NAN.to_bits() && is_nan(got));
                let left = Program::on(route, spirv, self.header("OPTIONS").unwrap_or_default())?.run(&launch);
                !left.is_ok_and(|left| left.buffer::<u32>(0).iter().zip(words(after)).all(agree))
            }
            (other, _) => panic!("unknown symptom `{other}`"),
        })
    }
}

fn words(text: &str) -> Vec<u32> {
    let word = |text: &str| match text.parse::<i64>() {
        Ok(integer) => integer as u32,
        Err(_) => text.parse::<f32>().expect("a number").to_bits(),
    };
    text.split_whitespace().map(word).collect()
}

/// What is not as the table says.
fn surprises(fault: &Fault) -> Result<Vec<String>> {
    let (reproducer, pipeline, mut found) = (Reproducer::of(fault)?, Plan::whole_pipeline(), Vec::new());
    let mut compare = |tool: String, is_listed: bool, bare: bool, lowered: bool| {
        let verdict = if bare { "has the fault" } else { "does not have the fault" };
        found.extend((bare != is_listed).then(|| format!("{}: {tool} {verdict}", fault.name)));
        found.extend(lowered.then(|| format!("{}: xelower does not avoid it in {tool}", fault.name)));
    };
    let Tool::Igc(releases) = &fault.tool else {
        let shows = |module: &[u8]| match stock_spirv(module) {
            Ok(spirv) => reproducer.shows(&spirv, Igc::Old, Route::Cpu),
            Err(_) if reproducer.symptom().0 == "invalid" => Ok(true),
            Err(error) => Err(error),
        };
        let lowered = reproducer.compile(&pipeline, &Options::portable(), Format::Text)?;
        compare("llc".into(), true, shows(reproducer.0.as_bytes())?, shows(&lowered)?);
        return Ok(found);
    };
    // Only today's IGC writes code that the simulator runs.
    for igc in [Igc::Old, Igc::New].into_iter().filter(|&igc| igc == Igc::New || reproducer.symptom().0 != "wrong") {
        let release: IgcVersion = igc.version()?.split('+').next().unwrap().parse().unwrap();
        let options = Options { igc: Some(release), ..Options::new(reproducer.device()) };
        let shows = |plan| {
            reproducer.shows(
                &reproducer.compile(plan, &options, Format::Spirv)?,
                igc,
                Route::Gpu(reproducer.device().name()),
            )
        };
        let no_stage = Plan::named(&[""; 0], &options).unwrap();
        compare(igc.to_string(), releases.contains(&release), shows(&no_stage)?, shows(&pipeline)?);
    }
    Ok(found)
}

fn check(is_chosen: impl Fn(&Tool) -> bool) {
    let chosen = FAULTS.iter().filter(|fault| is_chosen(&fault.tool));
    let all = chosen.flat_map(|fault| surprises(fault).unwrap_or_else(|it| vec![format!("{}: {it:#}", fault.name)]));
    let all: Vec<_> = all.collect();
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn the_back_end_has_each_listed_fault_and_xelower_avoids_it() {
    check(|tool| matches!(tool, Tool::BackEnd));
}

#[test]
fn igc_has_each_fault_in_the_listed_releases_and_xelower_avoids_it() {
    check(|tool| matches!(tool, Tool::Igc(_)));
}

#[test]
fn every_workaround_has_a_fault_and_every_fault_a_stage_and_one_reproducer() -> Result<()> {
    for stage in plan::stages().filter(|stage| stage.name.starts_with("xe-avoid-")) {
        assert!(FAULTS.iter().any(|fault| fault.stage == stage.name), "{}", stage.name);
    }
    for fault in FAULTS {
        assert!(plan::stages().any(|stage| stage.name == fault.stage), "{}", fault.stage);
    }
    assert_eq!(fs::read_dir(Path::new(ROOT).join(REPRODUCERS))?.count(), FAULTS.len());
    Ok(())
}

#[test]
fn the_manual_holds_the_table_of_workarounds() {
    let link = |fault: &Fault| format!("[{0}](../{REPRODUCERS}/{0}.ll)", fault.name);
    let (mut igc, mut back_end) = (String::new(), String::new());
    for fault @ Fault { stage, effect, .. } in FAULTS {
        let Tool::Igc(releases) = &fault.tool else {
            back_end += &format!("| {} | {effect} | `{stage}` |\n", link(fault));
            continue;
        };
        let from = (releases.start != IgcVersion::FIRST).then(|| format!("from {}", releases.start));
        let until = (releases.end != IgcVersion::LAST).then(|| format!("before {}", releases.end));
        let releases = from.into_iter().chain(until).reduce(|from, until| format!("{from}, {until}"));
        igc += &format!("| {} | {} | {effect} | `{stage}` |\n", link(fault), releases.as_deref().unwrap_or("all"));
    }
    crate::manual::expect_section(
        "workarounds.md",
        "IGC",
        &format!("| Reproducer | Releases | What goes wrong | Stage |\n|---|---|---|---|\n{igc}"),
    );
    crate::manual::expect_section(
        "workarounds.md",
        "back end",
        &format!("| Reproducer | What goes wrong | Stage |\n|---|---|---|\n{back_end}"),
    );
}
