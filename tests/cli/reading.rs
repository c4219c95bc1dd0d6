//! What the reader takes, and that the form of the input does not change the output.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use xelower_harness::{Result, Scratch, Tool, clang};

use crate::{KERNEL, xelower};

fn assemble(text: &str, major: u32) -> Result<Vec<u8>> {
    Ok(Tool::new(format!("llvm-as-{major}")).stdin(text).run()?.stdout)
}

#[test]
fn line_ends_a_byte_order_mark_and_the_file_name_do_not_change_the_output() -> Result<()> {
    let scratch = Scratch::new();
    let clean = format!("{KERNEL}!notes = !{{!0}}\n!0 = !{{!\"two\nlines\"}}\n");
    let variants = [
        (OsStr::new("windows.ll"), format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        (OsStr::new("really text.bc"), clean.clone()),
        (OsStr::from_bytes(b"caf\xE9 $(x) 'q'"), clean.clone()),
    ];
    for format in ["ll", "bc", "spv"] {
        let flags = ["--emit", format, "-o", "-"];
        let expected = crate::reading(&clean).args(flags).run()?.stdout;
        for (name, text) in &variants {
            let output = xelower().tool().arg(scratch.write(name, text)).args(flags).run()?;
            assert!(output.stdout == expected, "{name:?} as {format}");
        }
    }
    Ok(())
}

/// Bitcode is loaded lazily, and text whole.
#[test]
fn bitcode_of_any_version_gives_what_its_text_gives() -> Result<()> {
    let text = r#"
        source_filename = "table.c"
        target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
        target triple = "spirv64"
        $unused = comdat any
        @through_alias = alias i32 (), ptr @reached
        @unused_alias = alias void (), ptr @unused
        define linkonce_odr spir_func void @unused() comdat { ret void }
        define spir_func i32 @deep() { ret i32 7 }
        define spir_func i32 @exported() { ret i32 9 }
        define internal spir_func i32 @reached() {
          %v = call spir_func i32 @deep()
          ret i32 %v
        }
        define spir_kernel void @k(ptr addrspace(1) %out) {
          %v = call spir_func i32 @through_alias()
          store i32 %v, ptr addrspace(1) %out
          ret void
        }"#;
    let flags = ["--export", "exp*"];
    let expected = xelower().text(text, &flags)?;
    assert!(expected.contains("i32 7") && expected.contains("i32 9") && !expected.contains("unused"), "{expected}");
    for major in [16, 19, 22] {
        assert_eq!(xelower().text(assemble(text, major)?, &flags)?, expected);
    }
    let untouched = xelower().text(assemble(text, 22)?, &["--passes", ""])?;
    assert!(untouched.contains("@unused() comdat {\n  ret void"), "{untouched}");
    Ok(())
}

#[test]
fn a_module_with_no_layout_gets_that_of_its_triple() -> Result<()> {
    let text = KERNEL.replace("i32 42", "i64 42");
    assert!(xelower().text(&text, &["--passes="])?.contains("store i64 42, ptr addrspace(1) %out, align 8"));
    assert!(xelower().text(assemble(&text, 22)?, &["--passes="])?.contains("datalayout = \"e-i64:64-"));
    Ok(())
}

#[test]
fn broken_debug_info_is_dropped_and_broken_code_beside_it_is_an_error() -> Result<()> {
    let source = "kernel void k(global int *p) { *p = 1; }";
    let text = String::from_utf8(clang(source, &["-g", "-S"])?)?;
    let broken = text.replace("!llvm.dbg.cu = ", "; ");
    let invalid = text + "define void @f() {\n %a = add i32 %a, 1\n ret void\n}\n";
    for module in [broken.clone().into_bytes(), assemble_unchecked(&broken)?] {
        let output = xelower().check(module, &[])?;
        assert!(output.status.success() && output.stderr.starts_with("warning: the debug info"), "{output}");
    }
    assert!(xelower().errors(invalid, &[])?.contains("not valid LLVM IR"));
    Ok(())
}

fn assemble_unchecked(text: &str) -> Result<Vec<u8>> {
    let flags = ["-disable-verify", "-disable-auto-upgrade-debug-info"];
    Ok(Tool::new("opt-22").args(flags).stdin(text).run()?.stdout)
}
