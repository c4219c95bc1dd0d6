//! Kernels whose barriers rustc copies, and some that only look as if it had.

use xelower_harness::{Launch, Result, Route, SIMULATED_DEVICES, barriers::irreducible_functions, opt, rustc};

use crate::{KERNELS, host_c, warnings_of, xelower};

/// Checks buffer `at` on the CPU runtime and on one device, or with `XELOWER_FULL` on all.
fn expect<T>(module: &[u8], launch: &Launch, at: usize, expected: &[T]) -> Result<()>
where
    T: bytemuck::Pod + PartialEq + std::fmt::Debug,
{
    let mut routes = Route::both(&expected.len().to_string()).to_vec();
    if std::env::var_os("XELOWER_FULL").is_some() {
        routes.splice(1.., SIMULATED_DEVICES.map(Route::Gpu));
    }
    for route in routes {
        assert_eq!(xelower().program(module, route, KERNELS)?.run(launch)?.buffer::<T>(at), expected, "on {route}");
    }
    Ok(())
}

/// After `xe-retarget`, which has to leave it reducible.
fn retargeted(module: &[u8]) -> Result<String> {
    let text = xelower().text(module, &[KERNELS, &["--passes", "xe-retarget"]].concat())?;
    assert_eq!(irreducible_functions(text.as_bytes())?, [""; 0], "{text}");
    Ok(text)
}

fn barriers_in(text: &str) -> usize {
    text.lines().filter(|line| line.contains("call ") && line.contains("@_Z7barrierj(")).count()
}

#[test]
fn the_unswitched_loops_of_a_tiled_multiply_share_their_barriers() -> Result<()> {
    const N: usize = 40;
    let module = rustc(include_str!("kernels/tiled_multiply.rs"), &[])?;
    assert!(barriers_in(&opt(&module, &[])?) > 2, "rustc no longer copies these barriers");
    assert_eq!(barriers_in(&retargeted(&module)?), 2);

    let [a, b] = [7, 11].map(|modulus| Vec::from_iter((0..N * N).map(|at| (at % modulus) as f32)));
    let product = (0..N * N).map(|at| (0..N).map(|k| a[at / N * N + k] * b[k * N + at % N]).sum::<f32>());
    let launch = Launch::new("k_mm").buffer(&a).buffer(&b).buffer(&[0f32; N * N]).value(N as u64);
    expect(&module, &launch.global_size([48, 48]).local_size([16, 16]), 2, &Vec::from_iter(product))
}

#[test]
fn a_joined_loop_is_kept_from_the_optimiser_of_the_cpu_runtime() -> Result<()> {
    let [copied, unoptimised] = ["-O2", "-O0"].map(|level| host_c(include_str!("kernels/two_loops.c"), &[level]));
    let (copied, unoptimised) = (copied?, unoptimised?);
    let options = |module: &[u8], flags: &[&str]| -> Result<String> {
        Ok(xelower().spirv_and_report(module, &[KERNELS, flags].concat())?.1.build_options().to_owned())
    };
    assert_eq!(options(&copied, &["--portable"])?, "-cl-opt-disable");
    assert_eq!(options(&copied, &["--portable", "--device", "bmg"])?, "");
    assert_eq!(options(&unoptimised, &["--portable", "-O0"])?, "");

    // Each round triples a work-item's number and adds it again: 4, 13, 40 and 121 times it.
    let (before, total) = (Vec::from_iter(0..64u32), (4 + 13 + 40 + 121) * (0..64).sum::<u32>());
    let launch = Launch::new("k_rounds").buffer(&before).global_size([64]).local_size([64]);
    let expected = Vec::from_iter(before.iter().map(|me| total + 122 * me));
    let mut program = xelower().program(&copied, Route::Cpu, &[KERNELS, &["-O0"]].concat())?;
    assert_eq!(program.run(&launch)?.buffer::<u32>(0), expected);
    expect(&copied, &launch, 0, &expected)
}

#[test]
fn a_phi_of_constants_after_a_varying_branch_varies() -> Result<()> {
    let module = rustc(include_str!("kernels/missed_join.rs"), &[])?;
    assert_eq!(barriers_in(&retargeted(&module)?), 2);

    let mut before = vec![0u64; 4001];
    before[8 * 12 + 1] = 1;
    let (mut out, is_active) = (before.clone(), |me: usize| me < 8 || me == 12);
    let mut shared: [u32; 16] = std::array::from_fn(|me| if me < 8 { me as u32 } else { 1 + u32::from(me == 12) });
    (8..16).for_each(|me| if is_active(me) { out[8 * me + 4] = 6 } else { out[8 * me + 2] = 5 });
    for _ in 0..3 {
        let old = shared;
        for (me, next) in (0..16).map(|me| (me, old[(me + 1) % 16])) {
            shared[me] = if is_active(me) { old[me] + next } else { next * 3 };
            out[8 * me] += if is_active(me) { next.into() } else { 0 };
            out[8 * me + 3] = shared[me].into();
        }
    }
    expect(&module, &Launch::new("k_main").buffer(&before).global_size([16]).local_size([16]), 0, &out)
}

#[test]
fn loops_that_were_never_copied_are_left_alone() -> Result<()> {
    let source = include_str!("kernels/needless_join.rs");
    for flag in ["-Cno-prepopulate-passes", "-Copt-level=0"] {
        let text = retargeted(&rustc(source, &[flag])?)?;
        assert!(barriers_in(&text) == 5 && !text.contains("joined"), "with {flag}: {text}");
    }

    let of_group = |trips: usize| {
        let (mut x, mut shared): ([u32; 16], _) = (std::array::from_fn(|me| me as u32), [0; 16]);
        for _ in 0..trips {
            shared = x;
            (0..16).for_each(|me| x[me] += shared[(me + 1) % 16]);
        }
        for _ in 0..trips {
            shared[..8].copy_from_slice(&x[..8]);
            (1..16).step_by(2).for_each(|me| x[me] += shared[(me + 3) % 16]);
        }
        x.map(|own| u64::from(own + x[0]))
    };
    let expected: Vec<_> = (1..=3).flat_map(of_group).collect();
    let launch = Launch::new("k_main").buffer(&[0u64; 48]).global_size([48]).local_size([16]);
    expect(&rustc(source, &["-Cno-prepopulate-passes"])?, &launch, 0, &expected)?;
    expect(&rustc(source, &[])?, &launch, 0, &expected)
}

#[test]
fn copies_of_a_call_through_a_trait_object_are_joined() -> Result<()> {
    let module = rustc(include_str!("kernels/copied_reduction.rs"), &[])?;
    assert_eq!(warnings_of(&module)?, "");
    let input: Vec<u32> = (0..64).collect();
    let sum = (0..40).map(|it| it * it).sum::<u32>() + 24;
    let launch = Launch::new("k_sum").buffer(&input).buffer(&[0u32; 40]).value(40u64);
    expect(&module, &launch.global_size([64]).local_size([64]), 1, &[sum; 40])
}

#[test]
fn a_vtable_may_have_nothing_to_drop() -> Result<()> {
    for level in ["-Copt-level=3", "-Copt-level=0"] {
        let module = rustc(include_str!("kernels/drop_dyn.rs"), &[level])?;
        expect(&module, &Launch::new("k_d").buffer(&[6u32]), 0, &[36u32])?;
        expect(&module, &Launch::new("k_d").buffer(&[7u32]), 0, &[21u32])?;
    }
    Ok(())
}

/// Inlining cannot bring the barriers of a recursive function into the copies of its call.
#[test]
fn a_copy_that_cannot_be_joined_gets_a_remedy_that_works() -> Result<()> {
    let source = r#"
        unsigned long _Z12get_local_idj(unsigned);
        void _Z7barrierj(unsigned);
        __attribute__((noinline)) static void rounds(unsigned n) {
            if (n) { _Z7barrierj(3); rounds(n - 1); _Z7barrierj(3); }
        }
        void k_late(unsigned *out, unsigned n) {
            unsigned me = _Z12get_local_idj(0);
            if (me < 8) out[me] = me + 1;
            rounds(n);
            if (me >= 8) out[me] = out[me & 7] * 2;
        }"#;
    let warnings = warnings_of(&host_c(source, &["-O2"])?)?;
    assert!(warnings.contains("may reach different barriers") && warnings.contains("`-fconvergent-functions`"));

    let module = host_c(source, &["-O2", "-fconvergent-functions"])?;
    assert!(!warnings_of(&module)?.contains("different barriers"));
    let expected: Vec<u32> = (0..32).map(|me| (me % 8 + 1) * if me < 8 { 1 } else { 2 }).collect();
    let launch = Launch::new("k_late").buffer(&[0u32; 32]).value(2u32).global_size([32]).local_size([32]);
    assert_eq!(xelower().program(&module, Route::Gpu("bmg"), KERNELS)?.run(&launch)?.buffer::<u32>(0), expected);
    Ok(())
}
