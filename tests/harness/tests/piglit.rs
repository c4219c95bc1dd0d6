//! Checks the piglit runner on the stock route: it passes right kernels and fails wrong ones.

use xelower_harness::piglit::Piglit;
use xelower_harness::{Result, checks};

#[test]
fn right_kernels_pass() -> Result<()> {
    checks::runs_stock(&Piglit::atomic("atomic_int64_add-local")?)?;
    checks::runs_stock(&Piglit::program("image-write-2d")?)
}

#[test]
fn wrong_kernels_fail() -> Result<()> {
    for (mut program, right, wrong) in [
        (Piglit::atomic("atomic_add-global")?, "atomic_add(", "atomic_sub("),
        (Piglit::program("scalar-arithmetic-float")?, "a + b", "a - b"),
    ] {
        program.source.text = program.source.text.replace(right, wrong);
        let error = checks::runs_stock(&program).unwrap_err();
        assert!(format!("{error:#}").contains("of argument 0 is"), "{error:#}");
    }
    Ok(())
}
