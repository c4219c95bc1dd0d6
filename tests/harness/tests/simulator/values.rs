//! The simulator computes what Intel's CPU runtime does, on every device.

use xelower_harness::{
    Context, FailureKind, Launch, Ocloc, Program, Programs, Result, Rng, Route, Tool, cache_dir, failure_kind,
};

const OPTIONS: &str = "-cl-std=CL2.0 -cl-fp32-correctly-rounded-divide-sqrt";

fn with_random_words(kernel: &str, items: usize) -> Launch {
    let mut rng = Rng::with_seed(11);
    let words: Vec<_> = (0..32 * items).map(|_| rng.u32(..)).collect();
    Launch::new(kernel).buffer(&words).buffer(&vec![0u32; words.len()])
}

fn agrees_with_the_cpu_runtime(device: &str) -> Result<()> {
    let source = include_str!("kernels/features.cl");
    let mut programs = Programs::new([Route::Cpu, Route::Gpu(device)], |route| match route {
        Route::Cpu => Program::from_source(route, source, &format!("{OPTIONS} -DNO_RECURSION -cl-opt-disable")),
        Route::Gpu(_) => Program::from_source(route, source, OPTIONS),
    })?;

    let kernels = [
        "ids",
        "stack_calls",
        "integers",
        "conversions",
        "doubles",
        "control_flow",
        "program_scope",
        "work_groups",
        "sub_groups",
    ];
    for kernel in kernels.into_iter().filter(|&kernel| kernel != "doubles" || device != "dg2") {
        let after =
            programs.run(&with_random_words(kernel, 240).global_size([240]).local_size([80])).context(kernel)?;
        assert!(after.buffer::<u32>(1).iter().any(|&word| word != 0), "{kernel}");
    }
    // The last group is smaller in every dimension, but for stack calls, in which IGC assumes that it is not.
    for (kernel, size) in [("ids", [13, 7, 3]), ("stack_calls", [15, 8, 4])] {
        let launch = with_random_words(kernel, size.iter().product()).global_size(size).local_size([5, 4, 2]);
        programs.run(&launch.global_offset([100, 20, 3])).context(kernel)?;
    }
    let launch =
        Launch::new("arguments").buffer(&[0i64; 130]).value([-3, 1 << 40, -5, 77, 1234i64]).local(65).local(65 * 32);
    programs.run(&launch.value(-9i8).value([1, 2, 3, 0]).buffer(&[500, 600]).global_size([130]).local_size([65]))?;

    programs.run(&Launch::new("print").value(-42).value(1234.5625f32))?;
    assert!(programs.printed()?.starts_with("-42|  -42|-42  |-0042|+42|"));
    Ok(())
}

fn runs_intels_extensions(device: &str) -> Result<()> {
    let mut program = Program::from_source(Route::Gpu(device), include_str!("kernels/intel.cl"), "-cl-std=CL3.0")?;
    for kernel in ["split_barrier", "packed_dot", "non_uniform", "bfloats"] {
        let after = program.run(&Launch::new(kernel).buffer(&[0; 64]).global_size([64]).local_size([64]))?;
        assert_eq!(after.buffer::<i32>(0), (1..=64).rev().collect::<Vec<_>>(), "{kernel}");
    }
    Ok(())
}

#[test]
fn calls_go_through_a_table_of_functions() -> Result<()> {
    let bitcode = Tool::new("llvm-as-22").stdin(include_str!("kernels/indirect.ll")).run()?.stdout;
    let translator = Tool::new(cache_dir().join("llvm-spirv/bin/llvm-spirv-22"));
    let spirv = translator.args(["--spirv-ext=+SPV_INTEL_function_pointers", "-o", "-"]).stdin(bitcode).run()?.stdout;
    for device in ["dg2", "bmg"] {
        let launch = Launch::new("k").buffer(&[1, 2, 30, 41]).global_size([4]);
        assert_eq!(Program::on(Route::Gpu(device), &spirv, "")?.run(&launch)?.buffer::<i32>(0), [2, -2, -30, 85]);
    }
    Ok(())
}

#[test]
fn a_named_barrier_orders_only_its_own_threads() -> Result<()> {
    let source = "__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global int *out, int partner) {
        local int tile[64];
        local NamedBarrier_t *low = named_barrier_init(2);
        local NamedBarrier_t *high = named_barrier_init(2);
        int me = get_local_id(0);
        tile[me] = me;
        if (me < 32) work_group_named_barrier(low, CLK_LOCAL_MEM_FENCE);
        else work_group_named_barrier(high, CLK_LOCAL_MEM_FENCE);
        out[me] = tile[me ^ partner];
    }";
    let mut simulation = Ocloc::opencl_c(source, "-cl-std=CL2.0").simulate("bmg")?;
    let launch = |partner: i32| Launch::new("k").buffer(&[0; 64]).value(partner).global_size([64]);
    assert_eq!(simulation.run(&launch(16))?.buffer::<i32>(0), (0..64).map(|me| me ^ 16).collect::<Vec<_>>());
    assert_eq!(simulation.run(&launch(32)).err().as_ref().and_then(failure_kind), Some(FailureKind::Race));
    Ok(())
}

#[test]
fn a_thread_of_eight_lanes_counts_only_those() -> Result<()> {
    let source = "__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *out) { atomic_add(out, 3); }";
    let launch = Launch::new("k").buffer(&[0]).global_size([40]).local_size([20]);
    assert_eq!(Ocloc::opencl_c(source, "").simulate("dg2")?.run(&launch)?.buffer::<i32>(0), [120]);
    Ok(())
}

macro_rules! on_devices {
    ($($device:ident),*) => {$(
        #[test]
        fn $device() -> Result<()> {
            agrees_with_the_cpu_runtime(stringify!($device))?;
            runs_intels_extensions(stringify!($device))
        }
    )*};
}

on_devices!(dg2, pvc, bmg, ptl);
