//! Cargo projects whose dependencies take too long to build for the tests: twelve real crates, and the example.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use xelower_harness::{Igc, Launch, Ocloc, Project, Report, Result, Rng, Route, Xelower, cache_dir, installed};

const CRATES: [&str; 12] = [
    "glam",
    "libm",
    "nalgebra",
    "sha2",
    "blake3",
    "rand",
    "rand_distr",
    "heapless",
    "num_complex",
    "half",
    "crypto_bigint",
    "memchr",
];
const ITEMS: usize = 32;

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// With `XELOWER_CRATES` set, only those that it names.
pub fn real_crates(xelower: &Xelower) -> Result<bool> {
    let project = Project::copy_of(xelower, &in_checkout("tests/harness/projects/real_crates"))?;
    let target = std::path::absolute(cache_dir().join("real-crates"))?;
    let cargo = |words: &str| project.cargo(words).env("CARGO_TARGET_DIR", &target);
    cargo("build --locked --example native").run()?;
    let mut rng = Rng::with_seed(1);
    let input: Vec<u32> = (0..16 * ITEMS).map(|_| rng.u32(..)).collect();

    let check = |name: &str| -> Result<String> {
        let kernel = format!("on_{name}");
        let native = project.tool(&target.join("debug/examples/native").to_string_lossy(), &[]).arg(&kernel);
        let expected: Vec<u32> =
            bytemuck::pod_collect_to_vec(&native.stdin(bytemuck::cast_slice(&input)).run()?.stdout);
        let lower = || cargo("xelower --locked --kernel").arg(&kernel);
        let (mut program, _) = project.program(lower(), Route::Gpu("bmg"))?;
        let got = program.run(&Launch::new(&kernel).buffer(&input).global_size([ITEMS]))?.buffer::<u32>(0);
        ensure!(got.len() == expected.len(), "the native run gave {} words", expected.len());
        for (at, (got, expected)) in got.into_iter().zip(expected).enumerate() {
            ensure!(got == expected, "word {} of work-item {} is {got:#x}, not {expected:#x}", at % 16, at / 16);
        }

        let for_dg2 = || lower().args("--device dg2 -o dg2.spv --report dg2.json".split(' '));
        let needs_doubles = !for_dg2().output()?.status.success();
        if needs_doubles {
            for_dg2().arg("--emulate-fp64").run()?;
        }
        let (spirv, report) = (fs::read(project.path("dg2.spv"))?, Report::parse(fs::read(project.path("dg2.json"))?)?);
        Ocloc::spirv(&spirv).igc(Igc::New).options(report.build_options()).build("dg2")?.expect_kernels(&[&kernel])?;
        Ok(format!(
            "equals native on bmg, and builds for dg2{}",
            if needs_doubles { " with --emulate-fp64" } else { "" }
        ))
    };
    let wanted = std::env::var("XELOWER_CRATES").unwrap_or(CRATES.join(" "));
    let passes = |name: &&str| {
        let outcome = check(name).inspect_err(|error| println!("FAIL {name}: {:.3000}", format!("{error:#}")));
        outcome.inspect(|verdict| println!("{name} {verdict}")).is_ok()
    };
    Ok(wanted.split_whitespace().filter(|name| !passes(name)).count() == 0)
}

/// The example's own tests, and its picture from the CPU runtime, which is to be the manual's.
pub fn example(xelower: &Xelower) -> Result<bool> {
    let project = Project::copy_of(xelower, &in_checkout("examples/path_tracer"))?;
    project.cargo("xelower --vendor gpu").run()?;
    project.write("Cargo.toml", &fs::read_to_string(project.path("Cargo.toml"))?.replace("../../crates", "gpu"))?;
    let cargo = |words| {
        project
            .cargo(words)
            .env("CARGO_TARGET_DIR", std::path::absolute(cache_dir().join("example")).unwrap_or_default())
    };
    fs::remove_file(project.path("picture.png"))?;
    cargo("test -p kernels").run()?;
    print!("{}", cargo("run --example render").env("OCL_ICD_VENDORS", installed("icd")?).run()?.text());
    let is_same = fs::read(project.path("picture.png"))? == fs::read(in_checkout("examples/path_tracer/picture.png"))?;
    println!("the picture {} the one in the checkout", if is_same { "is" } else { "differs from" });
    Ok(is_same)
}
