//! The device crate: each kernel gives the same in the simulator as on the host's side of the crate.

#[path = "device_kernels.rs"]
mod kernels;

use xelower_device::{Shared, host, local_id, work_group};
use xelower_harness::{Launch, Result, Route};

use self::kernels::{HEIGHT, ROW, WIDTH};
use crate::project;

const GLOBAL: [usize; 2] = [2 * WIDTH, 2 * HEIGHT];
const WORDS: usize = GLOBAL[0] * GLOBAL[1] * ROW;

fn on_host(kernel: impl Fn(&[Shared<u32>]) + Sync) -> Vec<u32> {
    let mut out = vec![0; WORDS];
    let shared = Shared::slice(&mut out);
    host::launch(GLOBAL, [WIDTH, HEIGHT], || kernel(shared));
    out
}

fn launch(kernel: &str) -> Launch {
    Launch::new(kernel).global_size(GLOBAL).local_size([WIDTH, HEIGHT]).buffer(&[0u32; WORDS]).value(WORDS as u64)
}

#[test]
fn the_device_and_the_host_agree() -> Result<()> {
    // The manifest does not name the device crate, so `cargo xelower` supplies it.
    let project = project()?;
    project.library(".", "kernels", "", "#![no_std] #![deny(warnings)] pub mod kernels;")?;
    project.write("src/kernels.rs", include_str!("device_kernels.rs"))?;
    let (mut program, report) = project.program(project.cargo("xelower"), Route::Gpu("bmg"))?;
    let required = &report.kernel("ids")?.more;
    assert_eq!((required["work_group_size"].to_string(), &required["sub_group_size"]), ("[12,4,1]".into(), &32.into()));

    const ITEMS: usize = WIDTH * HEIGHT;
    let scratch = [const { Shared::new(0) }; ITEMS];
    let with_scratch = launch("memory").value(ITEMS as u64).value(3u32).local(4 * ITEMS);
    for (launch, expected) in [
        (launch("ids"), on_host(kernels::ids)),
        (launch("groups"), on_host(kernels::groups)),
        (with_scratch, on_host(|out| kernels::memory(out, &scratch, 3))),
        (launch("allocations"), on_host(kernels::allocations)),
    ] {
        let launch = launch.laid_out_by(&report)?;
        for (got, expected) in program.run(&launch)?.buffer::<u32>(0).chunks(ROW).zip(expected.chunks(ROW)) {
            assert_eq!(got, expected, "{:.40}", format!("{launch:?}"));
        }
    }

    let mut expected = [0.0; 31];
    kernels::maths(0.625, Shared::slice(&mut expected));
    assert_eq!([expected[5], expected[11], expected[15]], [0.625, 0.625f32.powi(-3), 0.625f32.ln()]);
    let got = program.run(&Launch::new("maths").value(0.625f32).buffer(&[0f32; 31]).value(31u64))?.buffer::<f32>(1);
    assert!(got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() <= 2e-6 * expected.abs()), "{got:?}");

    let printing = Launch::new("printing").value(-3).value(1.5f32);
    let source = include_str!("device_kernels.rs");
    project.write(
        "src/kernels.rs",
        &format!("use xelower_device::*; #[kernel] {}", &source[source.find("pub fn printing").expect("it")..]),
    )?;
    let (mut without_doubles, _) = project.program(project.cargo("xelower"), Route::Gpu("dg2"))?;
    for program in [&mut program, &mut without_doubles] {
        program.run(&printing)?;
        assert_eq!(program.printed()?, "-3 00fd 253 |+1.50 1.5 100% {true} x\n");
    }
    kernels::printing(-3, 1.5);
    Ok(())
}

#[test]
#[should_panic = "only some work-items"]
fn on_the_host_a_missed_barrier_fails() {
    host::launch([4], [4], || (local_id(0) > 0).then(work_group::barrier).unwrap_or_default());
}

#[test]
#[should_panic = "the first"]
fn on_the_host_a_panic_before_a_barrier_is_the_failure() {
    host::launch([8], [4], || {
        assert!(local_id(0) > 0, "the first");
        work_group::barrier();
    });
}

#[test]
#[should_panic = "requires a work-group of [12, 4, 1]"]
fn on_the_host_a_required_size_is_checked() {
    host::launch([4], [4], || kernels::ids(&[]));
}
