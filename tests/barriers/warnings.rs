//! The user's own traps: a spin lock, and `noalias` on shared memory.

use xelower_harness::{FailureKind, Launch, Result, Route, clang, failure_kind, rustc};

use crate::{KERNELS, host_c, warnings_of, xelower};

const SPIN_LOCK: &str = "spin lock is released after its loop";
const NOALIAS: &str = "write it and share it across a barrier";

/// The kernels that have this warning, or call a function that has it.
fn warned(module: &[u8], message: &str) -> Result<Vec<String>> {
    let warnings = warnings_of(module)?;
    let kernel_of = |warning: &str| Some(warning.split("kernel `").nth(1)?.split('`').next()?.to_owned());
    let mut kernels: Vec<_> =
        warnings.split("warning: ").filter(|it| it.contains(message)).filter_map(kernel_of).collect();
    kernels.sort();
    Ok(kernels)
}

#[test]
fn a_spin_lock_hangs_and_its_remedy_does_not() -> Result<()> {
    let trap = include_str!("kernels/spin_lock.rs");
    for level in ["-Copt-level=0", "-Cno-prepopulate-passes"] {
        assert_eq!(warned(&rustc(trap, &[level])?, SPIN_LOCK)?, ["k_spin"], "with {level}");
    }
    let remedy = include_str!("kernels/spin_lock_in_lockstep.rs");
    assert_eq!(warned(&rustc(remedy, &["-Copt-level=0"])?, SPIN_LOCK)?, [""; 0]);

    let launch = Launch::new("k_spin").buffer(&[0u32]).buffer(&[0u64]).global_size([64]).local_size([32]);
    let run = |source, expected_warnings: &[&str]| {
        let module = rustc(source, &[])?;
        assert_eq!(warned(&module, SPIN_LOCK)?, expected_warnings);
        let mut program = xelower().program(&module, Route::Gpu("bmg"), KERNELS)?;
        program.simulation().into_iter().for_each(|simulation| simulation.settings.step_limit = 200_000);
        program.run(&launch)
    };
    assert_eq!(failure_kind(&run(trap, &["k_spin"]).expect_err("a hang")), Some(FailureKind::Hang));
    assert_eq!(run(remedy, &[])?.buffer::<u64>(1), [64]);
    Ok(())
}

#[test]
fn locks_are_told_from_other_loops() -> Result<()> {
    let source = include_str!("kernels/locks.c");
    for level in ["-O0", "-O2"] {
        let warned = warned(&host_c(source, &[level])?, SPIN_LOCK)?;
        assert_eq!(warned, ["k_exchange", "k_helper", "k_look_first", "k_test_and_set", "k_ticket"], "with {level}");
    }
    let opencl = "
        kernel void k_old(global int *lock, global int *n) { while (atomic_cmpxchg(lock, 0, 1)); ++*n; atomic_xchg(lock, 0); }
        kernel void k_new(global atomic_int *lock, global int *n) {
            int free = 0;
            while (!atomic_compare_exchange_weak(lock, &free, 1)) free = 0;
            ++*n;
            atomic_store(lock, 0);
        }
        kernel void k_emulated(local atomic_long *n) { atomic_fetch_add(n, 2); }";
    assert_eq!(warned(&clang(opencl, &["-cl-std=CL2.0"])?, SPIN_LOCK)?, ["k_new", "k_old"]);
    Ok(())
}

#[test]
fn shared_noalias_memory_is_told_from_private() -> Result<()> {
    let trap = include_str!("kernels/noalias.rs");
    assert_eq!(warned(&rustc(trap, &[])?, NOALIAS)?, ["k_rot"]);
    assert_eq!(warned(&rustc(include_str!("kernels/references.rs"), &[])?, NOALIAS)?, ["k_called", "k_inlined"]);

    let remedy = rustc(trap.replace("&mut [u32; 16]", "*mut [u32; 16]").replace("buf[", "(*buf)["), &[])?;
    assert_eq!(warnings_of(&remedy)?, "");
    let launch = Launch::new("k_rot").buffer(&Vec::from_iter(0..16u32)).buffer(&[0u32; 16]);
    let after =
        xelower().program(&remedy, Route::Gpu("dg2"), KERNELS)?.run(&launch.global_size([16]).local_size([16]))?;
    assert_eq!(after.buffer::<u32>(1), Vec::from_iter((0..16).map(|me| (me + 15) % 16)));
    Ok(())
}
