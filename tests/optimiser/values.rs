//! Narrowed indices and merged checks give what the source gives, where 32 and 64 bits wrap.

use std::panic::{catch_unwind, resume_unwind};

use xelower_harness::{Launch, Result, Route, rustc, twins};

use crate::{KERNELS, xelower};

include!("kernels/probes.rs");

fn fail() -> ! {
    resume_unwind(Box::new(()))
}

type Probe = fn(u64, u64, u64, u64) -> u64;

const PROBES: [(&str, Probe); 9] = [
    ("ids", ids),
    ("strides", strides),
    ("search", search),
    ("signs", signs),
    ("neighbours", neighbours),
    ("short_neighbours", short_neighbours),
    ("signed_neighbours", signed_neighbours),
    ("trips", trips),
    ("short_trips", short_trips),
];
/// What a work-item that has stopped leaves.
const UNWRITTEN: u64 = 0x5eed;

fn source() -> String {
    let kernel = |(name, _): (&str, Probe)| {
        format!(
            "#[no_mangle] pub unsafe extern \"C\" fn k_{name}(x: *const u64, out: *mut u64, n: u64, w: u64) {{
                 *out.add(local_id(0)) = {name}(global_id(0), *x.add(local_id(0)), n, w);
             }}"
        )
    };
    let head = "#![no_std]
        extern \"C\" {
            #[link_name = \"_Z13get_global_idj\"] fn global_id(axis: u32) -> u64;
            #[link_name = \"_Z12get_local_idj\"] fn local_id(axis: u32) -> usize;
        }
        fn fail() -> ! { panic!() }";
    [head, include_str!("kernels/probes.rs"), &PROBES.map(kernel).concat()].concat()
}

#[test]
fn narrowed_and_merged_code_is_right_at_the_edges() -> Result<()> {
    let near = |edge: u64| (0..8).map(move |step| edge.wrapping_add(step).wrapping_sub(5));
    let own: Vec<_> = [0, 1 << 31, 1 << 32, 1 << 63].into_iter().flat_map(near).collect();
    let shared =
        [0, 1, 3, 9, 1 << 31, (1 << 32) - 2, (1 << 32) - 1, (1 << 32) + 2, (1 << 63) + 1, u64::MAX - 1, u64::MAX];
    for ((build, flags), device) in twins::BUILDS.into_iter().zip(["dg2", "bmg"]) {
        let module = rustc(source(), flags)?;
        let text = xelower().text(&module, KERNELS)?;
        assert!(text.contains("doubt") && text.contains("get_enqueued_local_size"), "nothing was optimised");
        let mut program = xelower().program(&module, Route::Gpu(device), KERNELS)?;
        for (name, probe) in PROBES {
            let pairs = shared.into_iter().flat_map(|n| shared.map(|w| (n, w)));
            for ((n, w), first_id) in pairs.zip([0, u64::from(u32::MAX) - 20].into_iter().cycle()) {
                let launch = Launch::new(&format!("k_{name}")).buffer(&own).buffer(&[UNWRITTEN; 32]).value(n).value(w);
                let launch = launch.global_size([32]).local_size([32]).global_offset([first_id as usize]);
                let natively = |(&x, id)| catch_unwind(|| probe(id, x, n, w)).unwrap_or(UNWRITTEN);
                let expected: Vec<_> = own.iter().zip(first_id..).map(natively).collect();
                assert_eq!(program.run(&launch)?.buffer::<u64>(1), expected, "{name}, {build}, n = {n}, w = {w}");
            }
        }
    }
    Ok(())
}

/// `scripts/bench twins` runs them all.
#[test]
fn twins_agree_and_do_about_the_same_work() -> Result<()> {
    for twin in twins::TWINS.iter().filter(|twin| ["stencil", "multiply", "median", "search"].contains(&twin.name)) {
        let peer = twin.peer("bmg")?;
        for (build, flags) in twins::BUILDS {
            let ratio = twin.ours(&xelower(), flags, "bmg", &peer)?.work as f64 / peer.work as f64;
            assert!(ratio <= 1.3, "{}, {build}: {ratio}", twin.name);
        }
    }
    Ok(())
}

#[test]
fn a_denormal_keeps_its_class_though_its_function_asks_to_flush() -> Result<()> {
    let module = r#"target triple = "spirv64"
        define spir_kernel void @k(ptr addrspace(1) %out) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
          %number = load float, ptr addrspace(1) %out
          %is_tiny = call i1 @llvm.is.fpclass.f32(float %number, i32 240) ; zero or denormal
          %word = select i1 %is_tiny, i32 7, i32 9
          store i32 %word, ptr addrspace(1) %out
          ret void
        }"#;
    for route in Route::of_this_test() {
        let after = xelower().program(module, route, &[])?.run(&Launch::new("k").buffer(&[64u32]))?;
        assert_eq!(after.buffer::<u32>(0), [7], "on {route}");
    }
    Ok(())
}

#[test]
fn a_narrowed_switch_can_lead_to_a_phi_that_stays_wide() -> Result<()> {
    let module = r#"target triple = "spirv64"
        define spir_kernel void @k(ptr addrspace(1) %out) {
        entry:
          %word = load i32, ptr addrspace(1) %out
          %wide = zext i32 %word to i64
          %third = udiv i64 %wide, 3
          %choice = and i64 %wide, 7
          switch i64 %choice, label %end [ i64 1, label %one
                                           i64 4, label %four ]
        one:
          %loaded = load volatile i64, ptr addrspace(1) %out
          br label %end
        four:
          store volatile i32 0, ptr addrspace(1) %out
          br label %end
        end:
          %result = phi i64 [ %third, %entry ], [ %loaded, %one ], [ -1, %four ]
          store i64 %result, ptr addrspace(1) %out
          ret void
        }"#;
    let narrowed = xelower().text(module, &["--passes", "xe-kernel-abi,xe-optimise-widths"])?;
    assert!(narrowed.contains("switch i32"), "{narrowed}");
    for route in Route::of_this_test() {
        let mut program = xelower().program(&narrowed, route, &[])?;
        for (start, end) in [(30, 10), (5 << 32 | 9, 5 << 32 | 9), (4, u64::MAX)] {
            assert_eq!(program.run(&Launch::new("k").buffer::<u64>(&[start]))?.buffer::<u64>(0), [end], "on {route}");
        }
    }
    Ok(())
}
