//! The front ends that are large to install. Their kernels are in `tests/front_ends/kernels`.

use std::{fs, time::Duration};

use anyhow::{Context, ensure};
use xelower_harness::front_ends::{self, SHAPE, compare, source};
use xelower_harness::{Igc, Launch, Ocloc, Program, Result, Route, Scratch, Tool, Xelower, installed};

/// Each device, with and without the optimiser.
const BUILDS: [(&str, &str); 4] = [("dg2", "-O0"), ("dg2", "-O2"), ("bmg", "-O0"), ("bmg", "-O2")];

fn tool(path: &str, folder: &Scratch) -> Result<Tool> {
    Ok(Tool::new(installed(path)?).current_dir(folder.dir()).time_limit(Duration::from_secs(600)))
}

pub fn zig(xelower: &Xelower) -> Result<bool> {
    let folder = Scratch::new();
    let zig = tool("zig/bin/zig", &folder)?.args(["build-obj", "-O", "ReleaseSafe", "-fllvm", "-fstrip", "-fPIC"]);
    zig.args(["-fcompiler-rt", "-femit-bin=kernel.o", "-femit-llvm-bc=kernel.bc"]).arg(source("zig.zig")).run()?;
    let (module, expected) = (fs::read(folder.path("kernel.bc"))?, front_ends::run_natively(&folder)?);
    for (device, level) in BUILDS {
        compare(&mut xelower.program(&module, Route::Gpu(device), &["--kernel", "k_*", level])?, &expected)?;
        println!("{} kernels equal native on {device} at {level}", expected.len());
    }

    let flags = ["--kernel", "panics", "--panic-status"];
    let (mut program, report) = xelower.program_and_report(&module, Route::Gpu("bmg"), &flags)?;
    for (input, text) in [(7, "seven is unlucky"), (u64::MAX, "integer overflow")] {
        let status =
            program.run(&Launch::new("panics").buffer(&[input]).buffer(&[0u64]).buffer(&[0u32; 3]))?.buffer::<u32>(2);
        let site = &report.more["panic_sites"][status[2] as usize];
        ensure!(status[0] == 1 && site["message"] == text, "{status:?} names {site}, not `{text}`");
    }
    Ok(true)
}

pub fn julia(xelower: &Xelower) -> Result<bool> {
    let folder = Scratch::new();
    folder.write("input", bytemuck::cast_slice(&front_ends::input()));
    // conda's Julia leaves its packages in the home folder otherwise.
    let julia = tool("julia/bin/julia", &folder)?.env("JULIA_DEPOT_PATH", format!("{}:", folder.dir().display()));
    julia.arg(source("julia.jl")).arg(".").run()?;
    let mut files: Vec<_> = fs::read_dir(folder.dir())?.map(|file| Ok(file?.path())).collect::<Result<_>>()?;
    files.sort();
    let with_extension =
        |wanted: &'static str| files.iter().filter(move |file| file.extension() == Some(wanted.as_ref()));

    let mut is_right = true;
    for (index, file) in with_extension("ll").enumerate() {
        let check = || -> Result<()> {
            let words = bytemuck::pod_collect_to_vec(&fs::read(file.with_extension("").with_extension("out"))?);
            // The three forms of a kernel share the builds, and the first gets two.
            for (device, level) in BUILDS.into_iter().skip(index % 3).step_by(3) {
                let flags = ["--kernel", "julia_k_*", level];
                let (mut program, report) = xelower.program_and_report(fs::read(file)?, Route::Gpu(device), &flags)?;
                compare(&mut program, &[(report.kernels[0].name.clone(), Vec::clone(&words))])?;
            }
            Ok(())
        };
        is_right &= check().inspect_err(|error| println!("FAIL {}: {error:#}", file.display())).is_ok();
    }
    println!("ran {} kernels, each in three forms", with_extension("out").count());
    for file in with_extension("refused") {
        let errors = xelower.errors(fs::read(file)?, &["--kernel", "julia_k_*"])?;
        ensure!(errors.contains("Julia's runtime"), "{}: {errors}", file.display());
    }
    Ok(is_right && with_extension("out").count() >= 8)
}

pub fn sycl(xelower: &Xelower) -> Result<bool> {
    let folder = Scratch::new();
    let compile = |flags: &[&str], file: &str| -> Result<Vec<u8>> {
        let icpx = tool("dpcpp/bin/icpx", &folder)?.args(["-fsycl", "-fsycl-device-only"]).args(flags);
        icpx.arg(source("sycl.cpp")).args(["-o", file]).run()?;
        Ok(fs::read(folder.path(file))?)
    };
    let module = compile(&[], "kernel.bc")?;
    // DPC++'s own SPIR-V leaves `assert` and `<cmath>` to a library that its runtime links.
    let theirs = compile(&["-DNDEBUG", "-DNO_LIBRARY", "-fsycl-device-obj=spirv"], "kernel.spv")?;
    let twin = compile(&["-DNDEBUG", "-DNO_LIBRARY"], "twin.bc")?;

    let input: Vec<u32> = front_ends::input().into_iter().map(|word| word as u32).collect();
    let run = |program: &mut Program, kernel: &str| -> Result<Vec<u32>> {
        let launch = Launch::new(kernel).buffer(&input).buffer(&[0u32; SHAPE.words]).value(SHAPE.words as u32);
        let launch = launch.global_size([SHAPE.work_items]).local_size([SHAPE.group_size]);
        Ok(program.run(&launch).context(kernel.to_owned())?.buffer(1))
    };
    for (device, level) in BUILDS {
        let (mut ours, report) = xelower.program_and_report(&module, Route::Gpu(device), &[level])?;
        let mut reference = Program::on(Route::Gpu(device), &theirs, "")?;
        for kernel in report.kernels.iter().map(|kernel| &kernel.name) {
            let (out, expected) = (run(&mut ours, kernel)?, run(&mut reference, kernel)?);
            ensure!(out == expected, "{kernel} on {device} at {level} leaves {out:?}, not {expected:?}");
        }
        ensure!(ours.printed()? == format!("item 3 has the value {}\n", input[3]), "it printed {:?}", ours.printed()?);
        println!("{} kernels equal DPC++'s own route on {device} at {level}", report.kernels.len());
    }

    let mut is_no_larger = true;
    for (device, igc) in [("dg2", Igc::Old), ("dg2", Igc::New), ("bmg", Igc::New)] {
        let (spirv, report) = xelower.spirv_and_report(&module, &["--device", device])?;
        let names: Vec<_> = report.kernels.iter().map(|kernel| &kernel.name).collect();
        Ocloc::spirv(&spirv).igc(igc).build(device)?.expect_kernels(&names)?;
        let count = |spirv: &[u8]| Ocloc::spirv(spirv).igc(igc).build(device).map(|build| build.instructions());
        let ours = count(&xelower.spirv(&twin, &["--device", device])?)?;
        match count(&theirs) {
            Ok(theirs) => {
                println!("{device} with {igc}: {ours} GPU instructions, against {theirs} from DPC++'s SPIR-V");
                is_no_larger &= ours <= theirs;
            }
            Err(_) => println!("{device} with {igc}: {ours} GPU instructions; it does not build DPC++'s SPIR-V"),
        }
    }
    Ok(is_no_larger)
}
