//! Kernels that IGC gets wrong unless xelower steps in, and a sample of the random programs of `scripts/fuzz`. Each has
//! to leave the same words in the simulator as on the host.
//!
//! By default a kernel is compiled with the flags that show its fault. With `XELOWER_FULL=1` it gets every level too.

use std::{fs, path::Path};

use xelower_harness::differential::{self, Campaign, Generator, Language, Native, Shape, Verdict};
use xelower_harness::{
    Context, Launch, Program, Result, Route, SIMULATED_DEVICES, Scratch, Xelower, clang, generators,
};

const SHAPE: Shape = Shape { work_items: 256, group_size: 64, words: 256 };
const UNOPTIMISED: &str = "-Copt-level=0 -Cdebug-assertions=off -Coverflow-checks";
const RUST_LEVELS: &[&str] = &[UNOPTIMISED, "-Copt-level=0", "-Copt-level=1", "-Copt-level=3", "-Copt-level=s"];
const C_LEVELS: &[&str] = &["-O0", "-O1", "-O2", "-O3", "-Os"];

fn xelower() -> Xelower {
    Xelower::new(env!("CARGO_BIN_EXE_xelower"))
}

fn equals_native(file: &str, flags: &str) -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/igc_faults/kernels").join(file);
    let (language, source) = (Language::of(&path).context("a known language")?, fs::read_to_string(&path)?);
    let mut levels = vec![flags];
    if std::env::var_os("XELOWER_FULL").is_some() {
        levels.extend(if language == Language::Rust { RUST_LEVELS } else { C_LEVELS });
    }
    let (native, input) = (Native::new()?, Vec::from_iter(0..SHAPE.words as u64));
    for level in levels {
        let folder = Scratch::new();
        let bitcode = differential::compile(language, &source, level, &folder)?;
        let expected = native.run(&folder, &["k"], SHAPE, &input)?.remove(0).context("it ends on the host")?;
        for device in SIMULATED_DEVICES {
            let mut program = xelower().program(&bitcode, Route::Gpu(device), &["--kernel", "k"])?;
            let after = program.run(&SHAPE.launch("k", &input)).with_context(|| format!("{level} on {device}"))?;
            assert_eq!(after.buffer::<u64>(1), expected, "{file} with {level} on {device}");
        }
    }
    Ok(())
}

macro_rules! kernels {
    ($($name:ident . $extension:ident $flags:expr),* $(,)?) => {
        $(#[test]
        fn $name() -> Result<()> {
            equals_native(concat!(stringify!($name), ".", stringify!($extension)), $flags)
        })*
    };
}

kernels! {
    tagged_null.rs "-O", private_zero.rs "-O", null_arguments.cl "-O2",
    merged_allocas.rs "-O", mixed_alignment.rs "-Copt-level=1",
    loop_exit.rs UNOPTIMISED, bypassed_exit.c "-O0", bounded_loop.c "-O0",
    generic_local.rs "-O",
    table_index.rs "-O", byte_vector_index.cl "-O2", table_of_pairs.c "-O2", raised_alignment.c "-O0",
    straddling_store.c "-O2", odd_arrays.c "-O1", guarded_store.c "-O1", cut_array.c "-O0",
    atomic_min_i16.rs "-O", atomic_max_i16.rs "-O",
    mixed_division.c "-O2", neighbour_divisions.c "-O0", false_carry.c "-O2", overflow_loops.c "-O2",
    least_negated.rs "-O",
}

#[test]
fn a_stack_call_knows_its_ids_in_a_smaller_last_group() -> Result<()> {
    let spirv =
        xelower().spirv(clang(include_str!("kernels/ids_in_calls.cl"), &["-cl-std=CL2.0"])?, &["--device", "bmg"])?;
    let mut program = Program::on(Route::Gpu("bmg"), &spirv, "-cl-std=CL2.0 -cl-opt-disable")?;
    let launch = Launch::new("k").buffer(&[0; 13 * 7 * 3]).global_size([13, 7, 3]).local_size([5, 4, 4]);
    assert_eq!(program.run(&launch.global_offset([100, 20, 3]))?.buffer::<i32>(0), [1; 13 * 7 * 3]);
    Ok(())
}

#[test]
fn a_split_barrier_of_opencl_c_holds_at_32_lanes() -> Result<()> {
    let source = "__attribute__((overloadable, convergent)) void intel_work_group_barrier_arrive(uint);
        __attribute__((overloadable, convergent)) void intel_work_group_barrier_wait(uint);
        __attribute__((intel_reqd_sub_group_size(32))) kernel void k(global int *out) {
            local int tile[64];
            tile[get_local_id(0)] = get_local_id(0);
            intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE);
            intel_work_group_barrier_wait(CLK_LOCAL_MEM_FENCE);
            out[get_local_id(0)] = tile[63 - get_local_id(0)];
        }";
    for device in ["dg2", "bmg"] {
        let mut program = xelower().program(clang(source, &["-cl-std=CL2.0"])?, Route::Gpu(device), &[])?;
        let after = program.run(&Launch::new("k").buffer(&[0; 64]).global_size([64]).local_size([64]))?;
        assert_eq!(after.buffer::<i32>(0), Vec::from_iter((0..64).rev()), "{device}");
    }
    Ok(())
}

/// One module at each of the generator's levels.
fn sample(generator: &Generator) -> Result<()> {
    let tally = Campaign::new(&xelower(), generator)?.run(0..generator.levels.len() as u64, usize::MAX)?;
    assert!(tally.right >= 10 && tally.right + tally.not_built == tally.compared(), "{tally}");
    Ok(())
}

#[test]
fn random_rust() -> Result<()> {
    sample(&generators::RUST)
}

#[test]
fn random_c() -> Result<()> {
    sample(&generators::CSMITH)
}

#[test]
fn a_wrong_word_is_noticed() -> Result<()> {
    let source = "void k(const long *input, long *out) { out[0] = input[0] + 1; }";
    let bitcode = differential::compile(Language::C, source, "-O2", &Scratch::new())?;
    let mut simulation = differential::build(&xelower(), &bitcode, "bmg", &["--kernel", "k"]).expect("a build");
    let launch = Shape { work_items: 1, group_size: 1, words: 1 }.launch("k", &[5]);
    assert_eq!(differential::judge(&mut simulation, &launch, &[6]), Verdict::Right);
    assert_eq!(differential::judge(&mut simulation, &launch, &[7]), Verdict::Wrong("word 0 is 0x6, not 0x7".into()));
    Ok(())
}

#[test]
fn a_call_can_return_a_pointer_that_was_loaded_with_its_neighbour() -> Result<()> {
    let bitcode =
        differential::compile(Language::C, include_str!("kernels/returned_pointer.c"), "-O0", &Scratch::new())?;
    let mut program = xelower().program(&bitcode, Route::Gpu("bmg"), &["--kernel", "k", "-O0"])?;
    let after = program.run(&Launch::new("k").buffer(&[100u64]).buffer(&[0u64]))?;
    assert_eq!(after.buffer::<u64>(1), [106]);
    Ok(())
}
