//! Private memory: stacks of the depth that can be proved, and slots that share their bytes.

use xelower_harness::{Launch, Result, Route};

use crate::{KERNELS, plain_rust, xelower};

include!("kernels/stacks.rs");

#[test]
fn a_bounded_recursion_gets_only_the_stack_that_it_needs() -> Result<()> {
    let kernel = "#[no_mangle] pub extern \"C\" fn k_main(words: &mut [u32; 48]) { run(words) }";
    let module = plain_rust(&[include_str!("kernels/stacks.rs"), kernel].concat())?;
    assert_eq!(xelower().check(&module, KERNELS)?.stderr, "");
    let mut program = xelower().program(&module, Route::Gpu("bmg"), KERNELS)?;
    // The first word chooses the depth, up to the deepest.
    for first in [7, 2] {
        let mut words: [u32; 48] = std::array::from_fn(|at| (at as u32).wrapping_mul(0x9e37_79b9) ^ first);
        let after = program.run(&Launch::new("k_main").buffer(&words))?;
        run(&mut words);
        assert_eq!(after.buffer::<u32>(0), words);
    }
    if let Some(simulation) = program.simulation() {
        let kernel = simulation.program.kernel("k_main")?;
        // One table of 1 KiB at a time, and no frame has it. IGC rounds up to a power of two.
        assert!(kernel.private_bytes <= 2048 * kernel.simd, "{kernel:?}");
    }
    Ok(())
}

#[test]
fn a_depth_that_depends_on_data_keeps_its_stack_and_its_warning() -> Result<()> {
    let kernel = "#[no_mangle] pub extern \"C\" fn k_main(words: &mut [u32; 48]) { words[0] = down(words, words[1]) }";
    let module = plain_rust(&[include_str!("kernels/stacks.rs"), kernel].concat())?;
    assert!(xelower().check(&module, KERNELS)?.stderr.contains("down` has stack for"));
    Ok(())
}
