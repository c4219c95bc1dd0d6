//! Several inputs.

use xelower_harness::{Launch, Programs, Result, Scratch, Tool, clang, rustc};

use crate::{KERNEL, assert_refused, xelower};

/// The command on files `0.ll`, `1.ll` and so on.
fn linking(scratch: &Scratch, modules: &[&[u8]]) -> Tool {
    let paths = modules.iter().enumerate().map(|(index, module)| scratch.write(format!("{index}.ll"), module));
    xelower().tool().args(paths).args(["--portable", "--emit", "spv", "-o", "-"])
}

fn result_of(command: Tool) -> Result<Vec<i32>> {
    let mut program = Programs::of_spirv(&command.run()?.stdout)?;
    Ok(program.run(&Launch::new("k").buffer(&[5i32]))?.buffer(0))
}

#[test]
fn a_kernel_calls_into_another_input_in_either_order() -> Result<()> {
    let kernel = clang("int triple(int); kernel void k(global int *p) { *p = triple(*p); }", &[])?;
    let library = clang("int triple(int x) { return 3 * x; }", &["-target", "spir64", "-S"])?;
    assert_eq!(result_of(linking(&Scratch::new(), &[&kernel, &library]))?, [15]);
    assert_eq!(result_of(linking(&Scratch::new(), &[&library, &kernel]))?, [15]);
    Ok(())
}

#[test]
fn rust_links_with_c_for_the_same_host() -> Result<()> {
    let source = r#"#![no_std] extern "C" { fn triple(x: i32) -> i32; }
        #[no_mangle] pub unsafe extern "C" fn k(p: *mut i32) { *p = triple(*p) }"#;
    let c = Tool::new("clang-22").args(["-xc", "-O2", "-emit-llvm", "-c", "-", "-o", "-"]);
    let library = c.stdin("int triple(int x) { return 3 * x; }").run()?.stdout;
    assert_eq!(result_of(linking(&Scratch::new(), &[&rustc(source, &[])?, &library]).args(["--kernel", "k"]))?, [15]);
    Ok(())
}

#[test]
fn inputs_that_do_not_fit_together_are_named() {
    let flag = |value| format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"wchar_size\", i32 {value}}}\n");
    let layout = |layout| format!("target datalayout = \"{layout}\"\n");
    for (first, second, words) in [
        (KERNEL.into(), KERNEL.into(), &["duplicate", "`answer`", "0.ll", "1.ll"][..]),
        (KERNEL.into(), "target triple = \"x86_64-pc-linux-gnu\"".into(), &["triples", "spirv64", "x86_64", "1.ll"]),
        (layout("e-i64:64") + KERNEL, layout("e-i64:32"), &["layouts", "i64:32", "1.ll"]),
        (KERNEL.to_owned() + &flag(2), flag(4), &["cannot link", "1.ll", "wchar_size"]),
        (KERNEL.into(), "define void @f() {\n %a = add i32 %a, 1\n ret void\n}".into(), &["1.ll` is not valid"]),
    ] {
        assert_refused(linking(&Scratch::new(), &[first.as_bytes(), second.as_bytes()]), words);
    }
}
