//! Classes, statics, constructors and the standard library.

use xelower_harness::{Launch, Result, Route, Scratch, front_ends};

use crate::{KERNELS, bitcode, clang, xelower};

fn equals_native(level: &str, routes: &[Route]) -> Result<()> {
    let (folder, source) = (Scratch::new(), front_ends::source("cpp.cpp"));
    clang(&["-O0", "-fPIC", "-o"]).arg(folder.path("kernel.o")).arg(&source).run()?;
    let expected = front_ends::run_natively(&folder)?;
    assert_eq!(expected.len(), 9);
    let module = clang(&[level, "-emit-llvm", "-o", "-"]).arg(source).run()?.stdout;
    assert_eq!(xelower().check(&module, KERNELS)?.stderr, "");
    routes
        .iter()
        .try_for_each(|&route| front_ends::compare(&mut xelower().program(&module, route, KERNELS)?, &expected))
}

#[test]
fn optimised_kernels_equal_native() -> Result<()> {
    equals_native("-O2", &[Route::Cpu, Route::Gpu("dg2")])
}

#[test]
fn unoptimised_kernels_equal_native() -> Result<()> {
    equals_native("-O0", &[Route::Gpu("bmg")])
}

#[test]
fn an_initialiser_that_stops_leaves_the_static_to_the_next_work_item() -> Result<()> {
    let source = "
        static int checked(int *in) { if (in[global_id(0)] != 42) __builtin_trap(); return in[global_id(0)] + 1; }
        KERNEL k_a(int *in, int *out) { static int answer = checked(in); out[global_id(0)] = answer; }";
    let mut input = [0; 64];
    input[37] = 42;
    for level in ["-O0", "-O2"] {
        let mut program = xelower().program(bitcode(source, &[level])?, Route::Gpu("bmg"), KERNELS)?;
        let out = program.run(&Launch::new("k_a").buffer(&input).buffer(&[0; 64]).global_size([64]))?.buffer::<i32>(1);
        assert!(out[37] == 43 && out.iter().all(|it| [0, 43].contains(it)), "{out:?}");
    }
    Ok(())
}

#[test]
fn an_unguarded_static_gets_a_warning() -> Result<()> {
    let source = "KERNEL k_a(int *p) { static int first = p[0]; p[1] = first; }";
    let messages = xelower().check(bitcode(source, &["-O1", "-fno-threadsafe-statics"])?, KERNELS)?.stderr;
    assert!(messages.contains("warning: work-items race to initialise this static"), "{messages}");
    Ok(())
}

#[test]
fn a_constructor_that_needs_the_host_is_an_error_only_if_a_kernel_depends_on_it() -> Result<()> {
    let with_kernel = |body: &str| {
        let variables = "extern \"C\" int rand();
            struct Holder { int value; Holder(int value) : value(value) {} };
            [[gnu::init_priority(200)]] Holder seed(rand());
            [[gnu::init_priority(300)]] Holder twice(seed.value * 2);
            [[gnu::init_priority(400)]] Holder fixed(7);";
        bitcode(&format!("{variables} KERNEL k_a(int *p) {{ {body} }}"), &["-O0"])
    };
    assert!(xelower().text(with_kernel("*p = fixed.value;")?, KERNELS)?.contains("i32 7"));
    let errors = xelower().errors(with_kernel("*p = seed.value;")?, KERNELS)?;
    assert!(errors.contains("constructor of `seed` cannot be run at compile time: it calls `rand`"), "{errors}");
    let errors = xelower().errors(with_kernel("*p = twice.value;")?, KERNELS)?;
    assert!(errors.contains("constructor of `twice` cannot be run at compile time"), "{errors}");
    Ok(())
}

#[test]
fn constructors_of_cpp_for_opencl_are_run_too() -> Result<()> {
    let source = "struct Squares { int of[8]; Squares() { for (int i = 0; i < 8; i++) of[i] = i * i; } };
        Squares squares;
        kernel void k(global int *p) { p[get_global_id(0)] = squares.of[get_global_id(0)]; }";
    let module = xelower_harness::clang(source, &["-x", "clcpp", "-cl-std=CLC++", "-O0"])?;
    let (mut program, report) = xelower().program_and_report(module, Route::Gpu("dg2"), &[])?;
    assert_eq!(report.kernels.len(), 1);
    assert_eq!(program.run(&Launch::new("k").buffer(&[9; 4]).global_size([4]))?.buffer::<i32>(0), [0, 1, 4, 9]);
    Ok(())
}
