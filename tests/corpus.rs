//! darktable's and hashcat's kernels: large real modules, with images and generic pointers.

use xelower_harness::{Context, Igc, Result, Xelower, checks, corpus};

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

#[test]
fn inference_leaves_no_generic_access() -> Result<()> {
    for source in corpus::generic_pointer_modules()? {
        let before = checks::generic_accesses_after_opt(&source, &[])?;
        assert!(before > 0, "{} has no generic access to begin with", source.name);
        checks::leaves_no_generic_access(&xelower(), &source).context(source.name)?;
    }
    Ok(())
}

#[test]
fn darktable_modules_that_stock_tools_fail_on_build() -> Result<()> {
    for (name, igc) in [("basic", Igc::Old), ("blendop", Igc::Old), ("liquify", Igc::Old), ("liquify", Igc::New)] {
        checks::builds(&xelower(), &corpus::darktable(name)?, "dg2", igc).context(name)?;
    }
    Ok(())
}

#[test]
fn the_checker_accepts_hashcat() -> Result<()> {
    let verdict = xelower().check(corpus::hashcat("m00000_a0-pure")?.bitcode()?, &[])?;
    assert!(verdict.status.success(), "{verdict}");
    Ok(())
}
