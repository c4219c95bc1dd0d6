//! What must hold for one real module. The tests apply each check to a sample of its corpus, and
//! `scripts/corpus` to all of it.

use anyhow::{Result, ensure};

use crate::corpus::Source;
use crate::piglit::Piglit;
use crate::{GpuBuild, GpuKernel, Igc, Listing, Ocloc, Program, Route, Xelower, opt, stock_spirv};

/// Builds through xelower, `spirv-val` and `ocloc`, with every kernel and no unresolved call.
pub fn builds(xelower: &Xelower, source: &Source, device: &str, igc: Igc) -> Result<GpuBuild> {
    let (spirv, report) = xelower.spirv_and_report(source.bitcode()?, &["--device", device])?;
    complete_build(Ocloc::spirv(&spirv).options(report.build_options()).igc(igc), source, device)
}

/// As [`builds`], on the stock route.
pub fn stock_builds(source: &Source, device: &str, igc: Igc) -> Result<GpuBuild> {
    complete_build(Ocloc::spirv(&stock_spirv(source.bitcode()?)?).igc(igc), source, device)
}

fn complete_build(ocloc: Ocloc, source: &Source, device: &str) -> Result<GpuBuild> {
    let build = ocloc.build(device)?;
    build.expect_kernels(&source.kernels()?)?;
    Ok(build)
}

/// A piglit atomics program gets the same atomic messages through GenISA as on Intel's own route.
pub fn same_atomic_messages(xelower: &Xelower, source: &Source, device: &str, igc: Igc) -> Result<()> {
    let lowered = xelower.text(source.bitcode()?, &["--device", device])?;
    ensure!(lowered.contains("@llvm.genx.GenISA."), "xelower left the atomics to IGC");
    let ours = builds(xelower, source, device, igc)?;
    let intels = source.intel_route().igc(igc).build(device)?;
    // There is more than one right way to emulate these.
    let emulated = source.name.contains("int64") && source.name.contains("local");
    for kernel in &ours.kernels {
        let (ours, intels) = (messages(kernel), messages(intels.kernel(&kernel.name)?));
        // IGC may make one lane add the negated sum of all lanes' subtractions, which it does not do for decrements.
        let as_sums = |names: &[String]| names.iter().map(|name| name.replace("isub", "iadd")).collect::<Vec<_>>();
        let agree = match emulated {
            true => ours.iter().all(|name| name.contains(".slm")),
            false => ours == intels || (source.name.contains("_dec") && as_sums(&ours) == as_sums(&intels)),
        };
        ensure!(agree && !ours.is_empty(), "`{}` has {ours:?}; Intel's has {intels:?}", kernel.name);
    }
    Ok(())
}

/// With an increment as an addition, and a decrement as a subtraction.
fn messages(kernel: &GpuKernel) -> Vec<String> {
    let atomics = kernel.atomics().into_iter();
    atomics.map(|name| name.replace("inc", "add").replace("dec", "sub")).collect()
}

/// Gives piglit's values on the stock route.
pub fn runs_stock(program: &Piglit) -> Result<()> {
    program.run(&stock_spirv(program.source.bitcode()?)?)
}

/// Gives piglit's values through xelower.
pub fn runs(xelower: &Xelower, program: &Piglit, route: Route) -> Result<()> {
    program.run_on(&mut xelower.program(program.source.bitcode()?, route, &[])?)
}

/// Gives piglit's values through `--portable`.
pub fn runs_portable(xelower: &Xelower, program: &Piglit) -> Result<()> {
    runs(xelower, program, Route::Cpu)
}

/// Gives piglit's values on Intel's own route, which xelower never touches.
pub fn runs_from_source(program: &Piglit, route: Route) -> Result<()> {
    program.run_on(&mut Program::from_source(route, &program.source.text, &program.source.options())?)
}

/// Inference alone leaves no generic access that a kernel reaches.
pub fn leaves_no_generic_access(xelower: &Xelower, source: &Source) -> Result<()> {
    let text = xelower.text(source.bitcode()?, &["--passes", "xe-infer-address-spaces"])?;
    let listing = Listing::new(&text);
    ensure!(listing.kernels() == source.kernels()?, "the kernels changed");
    let left = listing.generic_accesses();
    ensure!(left.is_empty(), "{} generic accesses are left, such as {:?}", left.len(), left[0]);
    Ok(())
}

/// How many generic accesses kernels reach after `opt` with these flags.
pub fn generic_accesses_after_opt(source: &Source, flags: &[&str]) -> Result<usize> {
    Ok(Listing::new(&opt(source.bitcode()?, flags)?).generic_accesses().len())
}

/// `--check` refuses the module only if the stock route cannot build it. True if it accepts it.
pub fn no_false_error(xelower: &Xelower, source: &Source, device: &str) -> Result<bool> {
    let verdict = xelower.check(source.bitcode()?, &["--device", device])?;
    let fair = match verdict.status.code() {
        Some(0) => true,
        Some(1) => Igc::knowing(device).iter().all(|&igc| stock_builds(source, device, igc).is_err()),
        _ => false,
    };
    ensure!(fair, "{verdict}");
    Ok(verdict.status.success())
}
