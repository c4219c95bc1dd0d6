//! Tries the simulator on code that xelower never touched: OpenCL C that `ocloc` compiles itself.

use xelower_harness::corpus::{self, Source};
use xelower_harness::piglit::Piglit;
use xelower_harness::script::parallel_map;
use xelower_harness::{Result, Route, Xelower, checks};

const DEVICES: [&str; 2] = ["bmg", "dg2"];

/// Takes one of piglit's generated programs in so many.
const BUILTIN_STEP: usize = 5;

/// Programs that must fail, and how.
pub struct Exception {
    /// Each is a part of a program's name.
    programs: &'static [&'static str],
    /// `None` for all.
    device: Option<&'static str>,
    symptom: &'static str,
    cause: &'static str,
}

const fn everywhere(programs: &'static [&'static str], symptom: &'static str, cause: &'static str) -> Exception {
    Exception { programs, device: None, symptom, cause }
}

/// The first that names a program counts.
const EXCEPTIONS: &[Exception] = &[
    Exception { programs: &["double", "f64"], device: Some("dg2"), symptom: "fp64", cause: "dg2 has no doubles" },
    everywhere(&["amdgcn-callee-saved", "call-clobbers-amdgcn"], "only for amdgcn", "it is for AMD's compiler alone"),
    everywhere(&["image-", "sampler"], "no images", "the simulator has no images"),
    everywhere(&["should-skip"], "at most 1024", "it asks for a group that no device has, on purpose"),
    everywhere(
        &["bswap", "clz-optimizations", "constant-load", "pyrit-wpa-psk"],
        "out of bounds",
        "its header gives a buffer less room than its kernel uses",
    ),
    everywhere(&["fdiv-modifiers"], "fdiv 4.0, y: element 10", "it expects 4 / 0 to be NaN"),
    everywhere(&["amdgcn-f16-inline-immediates"], "add integer 64", "it asks to flush denormals, and expects one"),
    everywhere(&["float-frexp", "float-remquo"], "two lanes store", "all its work-items write one local variable"),
    everywhere(&["float-lgamma_r"], "is 0x7f800000, not 0x7fc00000", "it expects lgamma(0) to be NaN"),
];

pub fn exception(program: &Piglit, device: &str) -> Option<&'static Exception> {
    let names_it = |exception: &Exception| exception.programs.iter().any(|part| program.source.name.contains(part));
    EXCEPTIONS.iter().find(|exception| exception.device.is_none_or(|only| only == device) && names_it(exception))
}

pub fn on_intels_route(_: &Xelower) -> Result<bool> {
    let builtins = Piglit::builtins()?.into_iter().step_by(BUILTIN_STEP).collect();
    let mut is_calibrated = true;
    for (kind, programs) in [("programs", Piglit::programs()?), ("atomics", Piglit::atomics()?), ("builtins", builtins)]
    {
        for device in DEVICES {
            let outcomes = parallel_map(&programs, |program| checks::runs_from_source(program, Route::Gpu(device)));
            let right = outcomes.iter().filter(|outcome| outcome.is_ok()).count();
            println!("{right} of piglit's {} {kind} give their values on {device}", programs.len());
            for (program, outcome) in programs.iter().zip(outcomes) {
                is_calibrated &= is_explained(&program.source.name, outcome, exception(program, device));
            }
        }
    }
    Ok(is_calibrated)
}

fn is_explained(name: &str, outcome: Result<()>, exception: Option<&Exception>) -> bool {
    match (outcome.map_err(|error| format!("{error:#}")), exception) {
        (Ok(()), None) => return true,
        (Err(error), Some(exception)) if error.contains(exception.symptom) => {
            println!("  {name}: {}", exception.cause);
            return true;
        }
        (Ok(()), Some(_)) => println!("FAIL {name}: it is listed as an exception, but passes"),
        (Err(error), _) => println!("FAIL {name}: {error:.1000}"),
    }
    false
}

/// The simulator knows every instruction in darktable's and hashcat's kernels, but for those on images.
pub fn decoding(_: &Xelower) -> Result<bool> {
    let mut sources = corpus::darktable_modules()?;
    sources.push(corpus::hashcat("m00000_a0-pure")?);
    let decoded = DEVICES.map(|device| {
        let decode = |source: &Source| {
            let program = source.intel_route().simulate(device)?.program;
            for kernel in program.kernels() {
                let mut unknown = program.unsupported_instructions(&kernel.name)?;
                unknown.retain(|reason| !reason.contains("on an image"));
                anyhow::ensure!(unknown.is_empty(), "{}", unknown[0]);
            }
            Ok(program.kernels().count())
        };
        let kernels = crate::tally(&format!("modules are decoded whole for {device}"), &sources, decode);
        kernels.inspect(|kernels| println!("  with {} kernels", kernels.iter().sum::<usize>()))
    });
    Ok(decoded.iter().all(Option::is_some))
}
