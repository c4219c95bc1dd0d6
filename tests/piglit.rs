//! A sample of piglit's programs, built for GPUs and executed. `scripts/corpus` takes them all.

use xelower_harness::piglit::Piglit;
use xelower_harness::{Context, Igc, Result, Route, Xelower, checks};

const BUILDS: [(&str, Igc); 3] = [("dg2", Igc::Old), ("pvc", Igc::Old), ("bmg", Igc::New)];

/// Both memories, both widths, both signs, and each shape of call.
const ATOMICS: [&str; 6] = [
    "atomic_inc-local",
    "atomic_max-global-return",
    "atomic_cmpxchg-local",
    "atomic_int64_min-global-return",
    "atomic_int64_add-local",
    "atomic_int64_cmpxchg-local",
];

const PROGRAMS: [&str; 7] = [
    "calls-struct",
    "load-hi16-generic",
    "local-memory",
    "program-scope-arrays",
    "sampler",
    "switch-case",
    "v3i32-stack-array",
];

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

#[test]
fn atomics_get_the_messages_of_intels_route() -> Result<()> {
    for name in ATOMICS {
        for (device, igc) in BUILDS {
            checks::same_atomic_messages(&xelower(), &Piglit::atomic(name)?.source, device, igc)?;
        }
    }
    Ok(())
}

#[test]
fn atomics_give_their_values_both_ways() -> Result<()> {
    for name in ATOMICS {
        let program = Piglit::atomic(name)?;
        for route in [Route::Cpu, Route::Gpu("dg2"), Route::Gpu("bmg")] {
            checks::runs(&xelower(), &program, route).with_context(|| format!("on {route}"))?;
        }
    }
    Ok(())
}

#[test]
fn programs_give_their_values() -> Result<()> {
    for name in PROGRAMS {
        // The simulator has no images.
        for route in Route::both(name).into_iter().filter(|&route| route == Route::Cpu || name != "sampler") {
            checks::runs(&xelower(), &Piglit::program(name)?, route).with_context(|| format!("on {route}"))?;
        }
    }
    Ok(())
}

#[test]
fn the_checker_accepts_programs_that_work() -> Result<()> {
    for name in PROGRAMS {
        let verdict = xelower().check(Piglit::program(name)?.source.bitcode()?, &[])?;
        assert!(verdict.status.success(), "{name}: {verdict}");
    }
    Ok(())
}
