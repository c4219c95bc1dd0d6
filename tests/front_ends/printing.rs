//! `printf` with C's formats, from any memory.

use xelower_harness::{Launch, Result, Route, builds_with_each_igc};

use crate::{KERNELS, bitcode, xelower};

const PRINTF: &str = "extern \"C\" int printf(const char *, ...);";

#[test]
fn formats_and_strings_may_be_a_choice_among_literals() -> Result<()> {
    let source = r#"[[gnu::noinline]] static void say(const char *format, int n) { printf(format, n, n > 1 ? "many" : "one"); }
        KERNEL k_a(long *p) {
            const char *format = *p ? "%lld %zu %.1lf%%\n" : "none\n";
            printf(format, -5000000000ll * *p, (unsigned long)*p, 2.5f * *p);
            say("%d is %s\n", *p);
            say("%d, so %s\n", *p + 1);
        }"#;
    for (level, route) in [("-O0", Route::Cpu), ("-O0", Route::Gpu("bmg")), ("-O2", Route::Gpu("dg2"))] {
        let module = bitcode(&[PRINTF, source].concat(), &[level])?;
        let mut program = xelower().program(&module, route, KERNELS)?;
        program.run(&Launch::new("k_a").buffer(&[1i64]))?;
        assert_eq!(program.printed()?, "-5000000000 1 2.5%\n1 is one\n2, so many\n", "{level} on {route}");
        builds_with_each_igc(&xelower().spirv(&module, KERNELS)?, "pvc", &["k_a"])?;
    }
    Ok(())
}

#[test]
fn a_format_may_be_in_global_memory() -> Result<()> {
    let module = r#"target triple = "spirv64"
        @format = private addrspace(1) constant [7 x i8] c"%s %d\0A\00"
        @word = private addrspace(1) constant [3 x i8] c"at\00"
        declare spir_func i32 @printf(ptr addrspace(4), ...)
        define spir_kernel void @k(i32 %n) {
          %format = addrspacecast ptr addrspace(1) @format to ptr addrspace(4)
          call spir_func i32 (ptr addrspace(4), ...) @printf(ptr addrspace(4) %format, ptr addrspace(1) @word, i32 %n)
          ret void
        }"#;
    let mut programs = xelower().programs(module, &[])?;
    programs.run(&Launch::new("k").value(7))?;
    assert_eq!(programs.printed()?, "at 7\n");
    Ok(())
}

#[test]
fn what_the_device_cannot_print_is_an_error() -> Result<()> {
    for (arguments, error) in
        [("p, 1", "not a string literal"), ("\"%s!\", p", "`%s` can only"), ("\"%*d\", 3, *p", "no `%*d`")]
    {
        let module = bitcode(&format!("{PRINTF} KERNEL k_a(char *p) {{ printf({arguments}); }}"), &["-O1"])?;
        let errors = xelower().errors(module, KERNELS)?;
        assert!(errors.contains(error), "{errors}");
    }
    Ok(())
}
