//! What strict floats cost, and who does not pay.

use xelower_harness::{Launch, Result, Route, clang};

use crate::xelower;

/// With a shield of nearly every kind.
const IDIOMS: &str = "
    kernel void k(global float *p) {
        float a = p[get_global_id(0)], total = 0;
        for (int i = 0; i < 20; i++) {
            float b = p[64 + i] * a;
            total -= b + 1 > 3 ? 0 - b * b : b - floor(b);
            total = b < total ? b : total;
        }
        p[get_global_id(0)] = total;
    }";

fn is_left_alone(module: &[u8], flags: &[&str]) -> Result<bool> {
    let lowered = |more: &[&str]| xelower().text(module, &[flags, more].concat());
    Ok(lowered(&[])? == lowered(&["--fast-math"])?)
}

#[test]
fn code_that_fits_no_pattern_or_allows_errors_is_left_alone() -> Result<()> {
    let plain = "
        kernel void k(global float4 *p, global float *q, float scale, int n) {
            float total = 0;
            for (int i = 0; i < n; i++) total += q[i] * scale;
            float4 v = p[get_global_id(0)];
            p[get_global_id(0)] = clamp(sqrt(v) / total, 0.0f, 1.0f) + (v.x > 0 ? v.y : v.z) - v * v;
        }";
    assert!(is_left_alone(&clang(plain, &[])?, &[])?);
    assert!(!is_left_alone(&clang(plain, &["-cl-fp32-correctly-rounded-divide-sqrt"])?, &[])?);
    assert!(is_left_alone(&clang(IDIOMS, &["-cl-fast-relaxed-math"])?, &[])?);
    assert!(!is_left_alone(&clang(IDIOMS, &[])?, &[])?);
    Ok(())
}

#[test]
fn a_release_that_lacks_a_fault_gets_no_shield_for_it() -> Result<()> {
    let module = clang("kernel void k(global float *p) { p[0] = p[1] - floor(p[1]); }", &[])?;
    assert!(is_left_alone(&module, &["--igc", "2.40"])?);
    assert!(!is_left_alone(&module, &["--igc", "1.0.12504"])?);
    Ok(())
}

#[test]
fn shields_add_little_work_even_where_they_are_dense() -> Result<()> {
    let module = clang(IDIOMS, &[])?;
    let work = |flags: &[&str]| -> Result<u64> {
        let mut program = xelower().program(&module, Route::Gpu("bmg"), flags)?;
        program.run(&Launch::new("k").buffer(&[1.5f32; 128]).global_size([64]))?;
        Ok(program.simulation().map_or(0, |simulation| simulation.work.weighted))
    };
    let (strict, fast) = (work(&[])?, work(&["--fast-math"])?);
    assert!(strict <= fast + fast / 6, "{strict} against {fast}");
    Ok(())
}
