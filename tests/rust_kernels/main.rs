//! Ordinary Rust and C, compiled for the host: each kernel leaves the same bytes as natively, on Intel's CPU runtime and
//! as today's GPU code in the simulator, and builds with the older IGC.
//!
//! By default each kernel gets one or two sets of compiler flags, and one device of each IGC. With `XELOWER_FULL=1` it gets all.

mod arguments;
mod case;
mod features;

use xelower_harness::{Context, Result, Route, SIMULATED_DEVICES, Xelower, ocloc};

const RUST_FLAGS: &[&str] = &[
    "-Copt-level=3",
    "-Copt-level=1",
    "-Copt-level=0 -g",
    "-Copt-level=2 -g -Coverflow-checks",
    "-Copt-level=s",
    "-Copt-level=3 -Ctarget-cpu=x86-64-v4",
];
const C_FLAGS: &[&str] = &["-O2", "-O0 -g", "-O3 -march=x86-64-v4"];
const DEVICES: &[&str] = &["tgllp", "dg2", "pvc"];

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

/// `quick` picks the flags of a quick run.
fn check(file: &str, quick: &[usize], devices: &[&str]) {
    let case = arguments::case(file);
    let native = case.run_natively().unwrap();
    let before: Vec<_> = case.arguments.iter().map(case::Argument::bytes).collect();
    assert!(native.buffers.iter().zip(before).any(|(after, before)| !after.is_empty() && after != before));

    let is_full = std::env::var_os("XELOWER_FULL").is_some();
    let mut failures = Vec::new();
    for (index, flags) in if case.is_c() { C_FLAGS } else { RUST_FLAGS }.iter().enumerate() {
        let devices = match quick.iter().position(|&chosen| chosen == index) {
            _ if is_full => devices,
            // IGC takes minutes over the float code of `core`.
            Some(0) if !file.starts_with("lto/") => &devices[file.len() % devices.len()..][..1],
            Some(_) => &[],
            None => continue,
        };
        let simulated = SIMULATED_DEVICES.into_iter().filter(|&device| device != "dg2" || !file.contains("doubles"));
        let mut routes: Vec<_> = simulated.map(Route::Gpu).collect();
        if !is_full {
            routes =
                if file.starts_with("lto/") { Vec::new() } else { vec![routes[(file.len() + index) % routes.len()]] };
        }
        let bitcode = case.bitcode(flags).unwrap();
        let runs = [Route::Cpu]
            .into_iter()
            .chain(routes)
            .map(|route| check_run(&case, &bitcode, route, &native).with_context(|| format!("on {route}")));
        let builds = devices.iter().map(|device| check_build(&case, &bitcode, device));
        failures
            .extend(runs.chain(builds).filter_map(Result::err).map(|error| format!("{file} with {flags}: {error:#}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn check_run(case: &case::Case, bitcode: &[u8], route: Route, native: &case::Native) -> Result<()> {
    let (program, report) = xelower().program_and_report(bitcode, route, &["--kernel", "k_*"])?;
    expect_same_bytes(&case.run(program, &report)?, native)
}

fn check_build(case: &case::Case, bitcode: &[u8], device: &str) -> Result<()> {
    let spirv = xelower().spirv(bitcode, &["--kernel", "k_*", "--device", device])?;
    ocloc(&spirv, device).and_then(|build| build.expect_kernels(&[&case.kernel])).context(device.to_string())
}

fn expect_same_bytes(buffers: &[Vec<u8>], native: &case::Native) -> Result<()> {
    for (index, (ours, expected)) in buffers.iter().zip(&native.buffers).enumerate() {
        let difference = ours.iter().zip(expected).position(|(ours, expected)| ours != expected);
        (ours == expected).then_some(()).with_context(|| format!("argument {index} differs at byte {difference:?}"))?;
    }
    Ok(())
}

/// Defines a module with a test for each kernel of a folder.
macro_rules! kernels {
    ($folder:ident, $extension:literal: $($name:ident $quick:tt $(on $device:literal)?),* $(,)?) => {
        mod $folder {
            $(#[test]
            fn $name() {
                let only: &[&str] = &[$($device)?];
                let file = concat!(stringify!($folder), "/", stringify!($name), $extension);
                super::check(file, &$quick, if only.is_empty() { super::DEVICES } else { only });
            })*
        }
    };
}

kernels! { samples, ".rs":
    byval [0, 1], cas_f32 [0], enums [0, 1], flags [1], histogram [0], reduce [1], saxpy [0], slices [0, 2], sret [1],
    table [0], wide [1],
}
kernels! { plain, ".rs":
    cells [0, 1, 2], codecs [0, 1], conversions [0, 1], graphs [0, 1],
    big_integers [0], dispatch [0, 2], doubles [0] on "pvc", floats [1], grids [4], hashes [0, 1], iterators [5],
    linked_data [0], linked_statics [1], machine [0], panics [3, 2], parser [1], scanning [0], selection [4], sorting [0], text [0],
}
kernels! { lto, ".rs": formatting [0], strings [0] }
kernels! { c, ".c": records [0, 1] }
