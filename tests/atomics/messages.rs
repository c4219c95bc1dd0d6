//! What Intel's compiler makes of every atomic: only messages that the device has, in the right memory.

use xelower_harness::{Igc, Ocloc, Result};

use crate::{contention, xelower};

/// Whether the device has a message such as `svm_atomic.fadd` or `lsc_atomic_icas.slm.64`. IGC does not check.
fn device_has(device: &str, message: &str) -> bool {
    let has = |part: &str| message.split(['.', '_']).any(|own| own == part);
    let (is_local, is_xe_hp) = (has("slm"), ["dg2", "acm-g11", "pvc", "bmg"].contains(&device));
    let has_wide_atomics = ["pvc", "bmg"].contains(&device);
    let is_min_max = has("fmin") || has("fmax");
    match (has("16"), has("64"), has("fadd") || has("fsub")) {
        (true, _, adds_floats) => device != "skl" && !adds_floats && (is_xe_hp || !is_min_max),
        (_, true, true) => has_wide_atomics && !is_local,
        (_, true, false) => !is_min_max && (!is_local || (has_wide_atomics && has("icas"))),
        (_, _, adds_floats) => !adds_floats || (is_xe_hp && !is_local),
    }
}

fn check(device: &str, igc: Igc, flags: &[&str]) -> Result<()> {
    let flags = [&["--device", device], flags].concat();
    let build = Ocloc::spirv(&xelower().spirv(contention::module(device), &flags)?).igc(igc).build(device)?;
    for ty in contention::types_of(device) {
        for (space, in_local, in_global) in [("global", false, true), ("local", true, false), ("generic", true, true)] {
            let name = format!("{}_{space}", ty.name);
            build.expect_kernels(&[&name])?;
            let messages = build.kernel(&name)?.atomics();
            assert_eq!(messages.iter().any(|message| message.contains(".slm")), in_local, "{name}: {messages:?}");
            assert_eq!(messages.iter().any(|message| !message.contains(".slm")), in_global, "{name}: {messages:?}");
            assert!(messages.len() >= ty.operations().len(), "{name}: {messages:?}");
            assert!(messages.iter().all(|message| device_has(device, message)), "{name}: {messages:?}");
        }
    }
    Ok(())
}

#[test]
fn skl() -> Result<()> {
    check("skl", Igc::Old, &[])
}

#[test]
fn tgllp() -> Result<()> {
    check("tgllp", Igc::Old, &[])
}

#[test]
fn dg2() -> Result<()> {
    check("dg2", Igc::Old, &[])
}

#[test]
fn dg2_portable() -> Result<()> {
    check("dg2", Igc::Old, &["--portable"])
}

#[test]
fn acm_g11() -> Result<()> {
    check("acm-g11", Igc::Old, &[])
}

#[test]
fn pvc() -> Result<()> {
    check("pvc", Igc::Old, &[])
}

#[test]
fn bmg() -> Result<()> {
    check("bmg", Igc::New, &[])
}
