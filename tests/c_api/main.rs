//! The C API, from C and from Python, under valgrind.

use std::path::{Path, PathBuf};

use xelower_harness::{Launch, Program, Result, Route, Scratch, Tool, clang};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const KERNEL: &str = "kernel void count(global int *n) { atomic_add(n, 2); }";
const UNDEFINED: &str = "void missing(void); kernel void broken() { missing(); }";

/// Cargo builds the library beside the test executables.
fn library_folder() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(""))
}

fn build(source: &str, flags: &[&str], scratch: &Scratch) -> Result<PathBuf> {
    let cc = Tool::new("cc").args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-Iinclude", source]).current_dir(ROOT);
    cc.arg("-L").arg(library_folder()?).arg("-lxelower").args(flags).arg("-o").arg(scratch.path("program")).run()?;
    Ok(scratch.path("program"))
}

fn under_valgrind(first_argument: impl AsRef<std::ffi::OsStr>, scratch: &Scratch) -> Result<Tool> {
    let checks = ["--quiet", "--error-exitcode=9", "--leak-check=full", "--show-leak-kinds=definite"];
    let valgrind =
        Tool::new("valgrind").args(checks).args(["--errors-for-leak-kinds=definite", "--read-inline-info=no"]);
    let valgrind = valgrind.arg(format!("--suppressions={ROOT}/tests/c_api/loader.supp"));
    Ok(valgrind.arg(first_argument).env("LD_LIBRARY_PATH", library_folder()?).current_dir(scratch.dir()))
}

/// `example` takes an input, an output and options. Gives what it printed for the kernel, and for the error.
fn compile_and_fail(example: impl Fn() -> Result<Tool>, scratch: &Scratch) -> Result<(String, String)> {
    scratch.write("good.bc", clang(KERNEL, &[])?);
    scratch.write("bad.bc", clang(UNDEFINED, &[])?);
    let printed = example()?.args(["good.bc", "good.spv", "device=bmg"]).run()?.text();
    let mut program = Program::on(Route::Gpu("bmg"), &std::fs::read(scratch.path("good.spv"))?, "")?;
    assert_eq!(program.run(&Launch::new("count").buffer(&[0]).global_size([50]))?.buffer::<i32>(0), [100]);

    let failed = example()?.args(["bad.bc", "bad.spv"]).output()?;
    assert!(failed.status.code() == Some(1) && !scratch.path("bad.spv").exists(), "{failed}");
    Ok((printed, failed.stderr))
}

#[test]
fn a_c_program_compiles_a_kernel_and_reads_an_error() -> Result<()> {
    let scratch = Scratch::new();
    let program = build("examples/c/compile.c", &[], &scratch)?;
    let (report, errors) = compile_and_fail(|| under_valgrind(&program, &scratch), &scratch)?;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&report)?["kernels"][0]["name"], "count");
    let error = &serde_json::from_str::<serde_json::Value>(&errors)?[0];
    assert_eq!([&error["severity"], &error["place"]["symbol"]], ["error", "broken"]);
    assert_eq!(error["message"], "call to undefined function `missing`");
    Ok(())
}

#[test]
fn a_python_script_does_too() -> Result<()> {
    let (scratch, script) = (Scratch::new(), Path::new(ROOT).join("examples/c/compile.py"));
    // Python's own allocator reads memory that valgrind has not seen written, and so does its reader of integers.
    let python = || {
        let valgrind = under_valgrind("--undef-value-errors=no", &scratch)?.env("PYTHONMALLOC", "malloc");
        Ok(valgrind.args(["/usr/bin/python3", "-S"]).arg(&script))
    };
    let (kernels, errors) = compile_and_fail(python, &scratch)?;
    assert!(kernels == "count\n" && errors.starts_with("error: call to undefined function `missing`"), "{errors}");
    Ok(())
}

#[test]
fn a_module_is_lowered_in_place_and_misuse_is_an_error() -> Result<()> {
    let scratch = Scratch::new();
    let llvm = Tool::new("llvm-config-22").args(["--cflags", "--ldflags", "--libs"]).run()?.text();
    let program = build("tests/c_api/modules.c", &Vec::from_iter(llvm.split_whitespace()), &scratch)?;
    under_valgrind(program, &scratch)?.arg(scratch.write("kernel.bc", clang(KERNEL, &[])?)).run().map(drop)
}
