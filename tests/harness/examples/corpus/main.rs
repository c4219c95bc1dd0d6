//! Applies each check to the whole of its corpus and prints counts. Run it by `scripts/corpus`.

mod calibration;
mod crates;
mod cuda;
mod front_ends;

use std::process::ExitCode;

use xelower_harness::corpus::{self, Source};
use xelower_harness::overloads::{self, Batch};
use xelower_harness::piglit::Piglit;
use xelower_harness::script::{parallel_map, run_jobs};
use xelower_harness::{Igc, Program, Result, Route, SIMULATED_DEVICES, Xelower, checks, oracle};

/// One with the older atomic messages and no doubles, one with the newer ones and doubles.
const DEVICES: [&str; 2] = ["dg2", "pvc"];
const BUILDS: [(&str, Igc); 4] = [("dg2", Igc::Old), ("pvc", Igc::Old), ("dg2", Igc::New), ("bmg", Igc::New)];

fn main() -> ExitCode {
    run_jobs(&[
        ("atomic-messages", atomic_messages),
        ("atomic-values", atomic_values),
        ("programs", programs),
        ("builtins", builtins),
        ("overloads", every_overload),
        ("oracle", igc_oracle),
        ("generic", generic_accesses),
        ("checker", checker),
        ("darktable", darktable),
        ("cuda", cuda::kernels),
        ("cuda-maths", cuda::libraries),
        ("cuda-hashcat", cuda::hashcat),
        ("crates", crates::real_crates),
        ("example", crates::example),
        ("calibration", calibration::on_intels_route),
        ("decoding", calibration::decoding),
        ("sycl", front_ends::sycl),
        ("zig", front_ends::zig),
        ("julia", front_ends::julia),
    ])
}

/// Prints each failure and how many passed. Gives what the check returned, if all did.
fn tally<T: AsRef<Source> + Sync, R: Send>(
    claim: &str,
    modules: &[T],
    check: impl Fn(&T) -> Result<R> + Sync,
) -> Option<Vec<R>> {
    let mut passed = Vec::new();
    for (module, outcome) in modules.iter().zip(parallel_map(modules, check)) {
        match outcome {
            Ok(value) => passed.push(value),
            Err(error) => println!("FAIL {}: {:.1000}", module.as_ref().name, format!("{error:#}")),
        }
    }
    println!("{} of {} {claim}", passed.len(), modules.len());
    (passed.len() == modules.len()).then_some(passed)
}

fn atomic_messages(xelower: &Xelower) -> Result<bool> {
    let programs = Piglit::atomics()?;
    let outcomes = BUILDS.map(|(device, igc)| {
        tally(&format!("piglit atomics get Intel's messages on {device} with {igc}"), &programs, |program| {
            checks::same_atomic_messages(xelower, &program.source, device, igc)
        })
    });
    Ok(outcomes.iter().all(Option::is_some))
}

fn atomic_values(xelower: &Xelower) -> Result<bool> {
    let programs = Piglit::atomics()?;
    let mut outcomes = vec![
        tally("piglit atomics are right on the stock route", &programs, checks::runs_stock),
        tally("are right with --portable", &programs, |one| checks::runs_portable(xelower, one)),
    ];
    outcomes.extend(SIMULATED_DEVICES.map(Route::Gpu).map(|route| {
        tally(&format!("are right on {route}"), &programs, |program| checks::runs(xelower, program, route))
    }));
    Ok(outcomes.iter().all(Option::is_some))
}

fn programs(xelower: &Xelower) -> Result<bool> {
    let programs = Piglit::programs()?;
    let stock = parallel_map(&programs, checks::runs_stock);
    let (mut running, mut others) = (Vec::new(), Vec::new());
    for (program, outcome) in programs.into_iter().zip(stock) {
        if outcome.is_ok() { &mut running } else { &mut others }.push(program);
    }
    let portable = |program: &Piglit| checks::runs_portable(xelower, program);
    let kept = tally("piglit programs that run on the stock route run with --portable", &running, portable);

    let outcomes = parallel_map(&others, portable);
    let gained = outcomes.iter().filter(|outcome| outcome.is_ok()).count();
    println!("{gained} of the other {} run with --portable too; the rest:", others.len());
    for (program, outcome) in others.iter().zip(outcomes) {
        if let Err(error) = outcome {
            println!("  {}: {:.400}", program.source.name, format!("{error:#}").replace('\n', " "));
        }
    }

    let mut simulated = Piglit::programs()?;
    // The first expects denormals to be flushed, by an option that clang ignores for SPIR-V. clang 22 refuses the second.
    simulated.retain(|it| !["amdgcn-f32-inline-immediates", "store-hi16-generic"].contains(&it.source.name.as_str()));
    let on_gpus = ["dg2", "bmg"].map(|device| {
        let mut fair: Vec<_> = simulated.iter().collect();
        fair.retain(|program| calibration::exception(program, device).is_none());
        tally(&format!("of those that run on Intel's route for {device} run through xelower"), &fair, |program| {
            checks::runs(xelower, program, Route::Gpu(device))
        })
    });
    Ok(kept.is_some() && !running.is_empty() && on_gpus.iter().all(Option::is_some))
}

fn builtins(xelower: &Xelower) -> Result<bool> {
    let programs = Piglit::builtins()?;
    let outcomes = parallel_map(&programs, |program| checks::runs_portable(xelower, program));
    let mut lost = 0;
    for (program, error) in
        programs.iter().zip(&outcomes).filter_map(|(it, outcome)| Some((it, outcome.as_ref().err()?)))
    {
        let from_source =
            Program::from_source(Route::Cpu, &program.source.text, "").and_then(|mut it| program.run_on(&mut it));
        lost += usize::from(from_source.is_ok());
        let verdict = if from_source.is_ok() { "FAIL" } else { "fails from its source too:" };
        println!("{verdict} {}: {:.300}", program.source.name, format!("{error:#}").replace('\n', " "));
    }
    let passed = outcomes.iter().filter(|outcome| outcome.is_ok()).count();
    println!(
        "{passed} of {} piglit builtin programs pass; {lost} of the others pass from their source",
        programs.len()
    );
    Ok(lost == 0)
}

/// With `XELOWER_OVERLOADS` set, only those whose names start with one of its words. With `XELOWER_LANES`, only those
/// whose longest vector has one of those numbers of lanes.
fn every_overload(xelower: &Xelower) -> Result<bool> {
    let mut all = overloads::all()?;
    if let Ok(starts) = std::env::var("XELOWER_OVERLOADS") {
        all.retain(|overload| starts.split_whitespace().any(|start| overload.name.starts_with(start)));
    }
    if let Ok(lanes) = std::env::var("XELOWER_LANES") {
        all.retain(|overload| lanes.split_whitespace().any(|lanes| lanes.parse() == Ok(overload.lanes())));
    }
    let counts = parallel_map(&Batch::split(&all, 128), |&batch| {
        let (mut pending, [mut linked, mut lacked, mut compared, mut failed]) = (vec![batch], [0; 4]);
        while let Some(batch) = pending.pop() {
            let (count, has_one_name) = (batch.0.len(), batch.0.iter().all(|it| it.name == batch.0[0].name));
            let outcome = batch.bitcode().and_then(|bitcode| {
                let spirv = batch.spirv(xelower, &bitcode)?;
                match batch.links(xelower, &bitcode) {
                    Ok(()) => Ok(Some(batch.computes(&spirv)?)),
                    Err(_) if count == 1 && !batch.links_from_source() => Ok(None),
                    Err(error) => Err(error),
                }
            });
            match (outcome, batch.halves()) {
                // The CPU runtime may lack only one of the names.
                (Ok(Some(false)), Some(halves)) if !has_one_name && batch.0[0].has_value() => pending.extend(halves),
                (Ok(Some(has_value)), _) => {
                    (linked, compared) = (linked + count, compared + if has_value { count } else { 0 })
                }
                (Ok(None), _) => {
                    println!("IGC lacks {} from the source too", batch.0[0].text);
                    lacked += count;
                }
                (Err(_), Some(halves)) => pending.extend(halves),
                (Err(error), None) => {
                    println!("FAIL {}: {:.1500}", batch.title(), format!("{error:#}"));
                    failed += count;
                }
            }
        }
        println!("{linked} link and {compared} are compared, of {}", batch.title());
        [linked, lacked, compared, failed]
    });
    let [linked, lacked, compared, failed] = std::array::from_fn(|at| counts.iter().map(|it| it[at]).sum::<usize>());
    println!("of {} overloads, {} links {linked} and lacks {lacked}; {failed} fail", all.len(), Igc::New);
    println!("{compared} give the values of the CPU runtime's own compile");
    Ok(failed == 0)
}

fn igc_oracle(xelower: &Xelower) -> Result<bool> {
    let atomics = Piglit::atomics()?.into_iter().map(|program| program.source).collect();
    let corpora = [
        ("piglit atomics", oracle::ATOMICS, atomics),
        ("darktable modules", oracle::IMAGES, corpus::darktable_modules()?),
    ];
    let outcomes = corpora.map(|(name, pass, sources)| {
        let calls = tally(&format!("{name} get IGC's function bodies"), &sources, |source| {
            oracle::compare(xelower, pass, source, "dg2")
        });
        let calls = calls.map(|calls| calls.iter().sum::<usize>());
        calls.inspect(|calls| println!("  with {calls} builtin calls resolved"))
    });
    Ok(outcomes.iter().all(|calls| calls.is_some_and(|calls| calls > 0)))
}

fn generic_accesses(xelower: &Xelower) -> Result<bool> {
    let sources = corpus::generic_pointer_modules()?;
    println!("generic accesses that a kernel reaches");
    println!("{:16}{:>8}{:>30}", "module", "input", "LLVM's infer-address-spaces");
    for source in &sources {
        let input = checks::generic_accesses_after_opt(source, &[])?;
        let llvm = checks::generic_accesses_after_opt(source, &["-passes=infer-address-spaces"])?;
        println!("{:16}{input:>8}{llvm:>30}", source.name);
    }
    let claim = "modules have none left after xe-infer-address-spaces";
    Ok(tally(claim, &sources, |source| checks::leaves_no_generic_access(xelower, source)).is_some())
}

fn checker(xelower: &Xelower) -> Result<bool> {
    let piglit = Piglit::atomics()?.into_iter().chain(Piglit::programs()?);
    let mut sources: Vec<_> = piglit.map(|program| program.source).collect();
    // A few of piglit's programs are for AMD's compiler alone.
    sources.retain(|source| source.bitcode().inspect_err(|_| println!("clang refuses {}", source.name)).is_ok());
    sources.extend(corpus::darktable_modules()?);
    for name in corpus::HASHCAT_MODULES {
        sources.push(corpus::hashcat(name)?);
    }
    let outcomes = DEVICES.map(|device| {
        let accepted = tally(&format!("modules get no false error for {device}"), &sources, |source| {
            checks::no_false_error(xelower, source, device)
        })?;
        let refused = sources.iter().zip(accepted).filter(|(_, accepted)| !accepted);
        let names: Vec<_> = refused.map(|(source, _)| source.name.as_str()).collect();
        println!("  refused, and failing on the stock route too: {names:?}");
        Some(())
    });
    Ok(outcomes.iter().all(Option::is_some))
}

fn darktable(xelower: &Xelower) -> Result<bool> {
    let modules = corpus::darktable_modules()?;
    let built = [Igc::Old, Igc::New].map(|igc| {
        tally(&format!("darktable modules build for dg2 with {igc}"), &modules, |source| {
            checks::builds(xelower, source, "dg2", igc).map(drop)
        })
    });
    Ok(built.iter().all(Option::is_some))
}
