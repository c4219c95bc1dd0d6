//! The modules of `tests/cases` whose atomics or fences stock tools get wrong.

use half::f16;
use xelower_harness::{GpuBuild, Launch, Program, Result, Route, ocloc};

use crate::xelower;

const ROUTES: [Route; 3] = [Route::Cpu, Route::Gpu("dg2"), Route::Gpu("bmg")];

fn case(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/cases/{name}.ll", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn program(name: &str, route: Route) -> Result<Program> {
    xelower().program(case(name), route, &[])
}

fn build(name: &str, device: &str) -> Result<GpuBuild> {
    let build = ocloc(&xelower().spirv(case(name), &["--device", device])?, device)?;
    build.expect_kernels(&["k"])?;
    Ok(build)
}

#[test]
fn a_byte_wraps_and_its_neighbours_stay() -> Result<()> {
    for route in ROUTES {
        let after = program("atomic-i8", route)?.run(&Launch::new("k").buffer(&[255u8, 1, 2, 3]))?;
        assert_eq!(after.buffer::<u8>(0), [0, 1, 2, 3]);
    }
    Ok(())
}

#[test]
fn each_work_item_adds_one_to_a_float_and_a_half() -> Result<()> {
    for route in ROUTES {
        let launch = Launch::new("k").buffer(&[0u32]).global_size([1000]);
        assert_eq!(program("atomic-fadd", route)?.run(&launch)?.buffer::<f32>(0), [1000.0]);
        assert_eq!(program("atomic-half", route)?.run(&launch)?.buffer::<u16>(0), [f16::from_f32(1000.0).to_bits(), 0]);
    }
    Ok(())
}

#[test]
fn a_wide_local_atomic_stays_in_local_memory() -> Result<()> {
    assert_eq!(build("atomic-i64-local", "dg2")?.atomics(), ["dword_atomic.cmpxchg.slm", "dword_atomic.xchg.slm"]);
    assert_eq!(build("atomic-i64-local", "pvc")?.atomics(), ["lsc_atomic_icas.slm.64"]);
    Ok(())
}

#[test]
fn a_work_group_scope_fences_local_memory_and_flushes_nothing() -> Result<()> {
    let fences = build("syncscope", "pvc")?.fences();
    assert_eq!(fences.iter().filter(|fence| *fence == "lsc_fence.slm.none.group").count(), 2, "{fences:?}");
    // The order covers global memory too. Only a device-wide fence writes the caches back.
    assert!(fences.iter().all(|fence| !fence.contains("evict") && !fence.contains("flush")), "{fences:?}");
    Ok(())
}

#[test]
fn a_fence_stands_between_its_two_stores() -> Result<()> {
    let build = build("fence", "pvc")?;
    let code = &build.kernel("k")?.visa;
    let fence = code.find("lsc_fence.ugm").expect("a fence on global memory");
    assert!(code[..fence].contains("lsc_store") && code[fence..].contains("lsc_store"), "{code}");
    Ok(())
}

#[test]
fn a_wait_loop_reads_on_every_trip() -> Result<()> {
    let build = build("spin-wait", "pvc")?;
    let code = &build.kernel("k")?.visa;
    let (before, after) = code.split_once("lsc_atomic_or").expect("an atomic read");
    let label = before.lines().rev().find_map(|line| line.strip_suffix(':')).expect("a label");
    assert!(after.lines().any(|line| line.contains("goto") && line.contains(label)), "{code}");
    let after = xelower().programs(case("spin-wait"), &[])?.run(&Launch::new("k").buffer(&[5]).buffer(&[0]))?;
    assert_eq!(after.buffer::<i32>(1), [5]);
    Ok(())
}

#[test]
fn a_relaxed_atomic_costs_no_fence() -> Result<()> {
    for name in ["atomic-fadd", "atomic-i8"] {
        assert_eq!(build(name, "dg2")?.fences(), [""; 0]);
    }
    Ok(())
}
