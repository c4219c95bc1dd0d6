//! Operations of a sub-group, in IGC's own code.

use xelower_harness::{Launch, Result, Route, opt, rustc};

use crate::{KERNELS, warnings_of, xelower};

/// Every sub-group of up to 32 lanes has lanes on both sides of the tests.
fn kernel(body: &str) -> String {
    format!(
        r#"#![no_std]
        extern "C" {{
            #[link_name = "_Z12get_local_idj"] fn local_id(axis: u32) -> usize;
            #[link_name = "_Z18get_sub_group_sizev"] fn lane_count() -> u32;
            #[link_name = "_Z20sub_group_reduce_addj"] fn sum_of_all(value: u32) -> u32;
            #[link_name = "_Z32sub_group_non_uniform_reduce_addj"] fn sum_of_active(value: u32) -> u32;
            #[link_name = "_Z21sub_group_shuffle_xorjj"] fn exchange(value: u32, mask: u32) -> u32;
        }}
        #[no_mangle] pub unsafe extern "C" fn k_lanes(out: *mut u32, marks: *mut u32) {{
            let me = local_id(0);
            let (own, mark, is_odd) = (out.add(me), marks.add(me), me & 1 == 1);
            {body}
        }}"#
    )
}

/// `operation` stands between two tests of the same condition, which gives each side a copy of it.
fn between_tests(operation: &str) -> String {
    kernel(&format!("if is_odd {{ *mark = 1 }} let got = {operation}; if is_odd {{ *mark += got }} *own = got;"))
}

fn run(module: &[u8]) -> Result<Vec<u32>> {
    let launch = Launch::new("k_lanes").buffer(&[0u32; 64]).buffer(&[0u32; 64]).global_size([64]).local_size([64]);
    Ok(xelower().program(module, Route::Gpu("bmg"), KERNELS)?.run(&launch)?.buffer(0))
}

#[test]
fn copies_of_a_reduction_and_of_a_shuffle_are_joined() -> Result<()> {
    let neighbours: Vec<u32> = (0..64).map(|me| me ^ 1).collect();
    for (operation, name, expected) in
        [("sum_of_all(3)", "sub_group_reduce", None), ("exchange(me as u32, 1)", "sub_group_shuffle", Some(neighbours))]
    {
        let module = rustc(between_tests(operation), &[])?;
        assert!(opt(&module, &[])?.matches(name).count() > 2, "rustc no longer copies {name}");
        assert_eq!(warnings_of(&module)?, "");
        let got = run(&module)?;
        assert_eq!(got, expected.map_or_else(|| run(&rustc(between_tests(operation), &["-Copt-level=0"])?), Ok)?);
    }
    Ok(())
}

#[test]
fn operations_on_the_active_lanes_keep_their_lanes() -> Result<()> {
    let body = "if is_odd { *own = sum_of_active(2); *mark = 1 } else { *mark = 2; *own = 2 + sum_of_active(4) / 2 }
        *own -= lane_count();";
    let expected: Vec<u32> = (0..64).map(|me| if me % 2 == 1 { 0 } else { 2 }).collect();
    assert_eq!(run(&rustc(kernel(body), &[])?)?, expected);
    Ok(())
}

#[test]
fn a_copy_of_one_gets_a_remedy_that_works() -> Result<()> {
    let source = between_tests("sum_of_active(1)").replace("*own = got", "*own = got - lane_count() + 5");
    let warnings = warnings_of(&rustc(&source, &[])?)?;
    assert!(warnings.contains("may be one of several copies") && warnings.contains("`-Copt-level=0`"), "{warnings}");

    let module = rustc(&source, &["-Copt-level=0"])?;
    assert!(!warnings_of(&module)?.contains("copies"));
    assert_eq!(run(&module)?, [5; 64]);
    Ok(())
}
