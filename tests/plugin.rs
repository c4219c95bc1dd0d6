//! The plugin in `clang` and in the wrong `opt`. `llvm-tests/` runs it in the right one.

use xelower_harness::{Launch, Programs, Result, Scratch, Tool, Xelower, clang, stock_spirv};

/// Cargo builds the plugin beside the test executables.
fn plugin() -> Result<String> {
    Ok(std::env::current_exe()?.with_file_name("libxelower.so").display().to_string())
}

fn clang_with_plugin(source: &str) -> Result<Tool> {
    let flags = ["-xcl", "-cl-std=CL2.0", "-target", "spirv64", "-emit-llvm", "-S", "-", "-o", "-"];
    Ok(Tool::new("clang-22").args(flags).arg(format!("-fpass-plugin={}", plugin()?)).stdin(source))
}

const COUNT: &str = "kernel void count(global int *total) { atomic_add(total, 3); }";

#[test]
fn clang_lowers_at_any_level_and_keeps_exports_and_imports() -> Result<()> {
    let source = format!("int imported(int); int exported(int x) {{ return imported(x) + 1; }} {COUNT}");
    for level in ["-O0", "-O2"] {
        let text = clang_with_plugin(&source)?.arg(level).run()?.text();
        let line = |name| text.lines().find(|line| line.starts_with("de") && line.contains(name)).unwrap_or_default();
        assert!(line("@exported(").starts_with("define") && !line("@exported(").contains("internal"), "{text}");
        assert!(line("@imported(").starts_with("declare"), "{text}");
        assert!(text.contains("@llvm.genx.GenISA.intatomicrawA64") && !text.contains("@_Z10atomic_add"), "{text}");
    }
    Ok(())
}

#[test]
fn clang_takes_options_from_the_environment_and_the_kernel_runs() -> Result<()> {
    for level in ["-O0", "-O2"] {
        let module = clang_with_plugin(COUNT)?.arg(level).env("XELOWER_OPTIONS", "portable").run()?.stdout;
        let launch = Launch::new("count").buffer(&[0i32]).global_size([64]);
        assert_eq!(Programs::of_spirv(&stock_spirv(module)?)?.run(&launch)?.buffer::<i32>(0), [192]);
    }
    let output = clang_with_plugin(COUNT)?.env("XELOWER_OPTIONS", "device=z80").output()?;
    assert!(output.status.code() == Some(1) && output.stderr.contains("unknown device `z80`"), "{output}");
    Ok(())
}

#[test]
fn clang_is_left_alone_on_other_triples() -> Result<()> {
    let with_plugin = format!("-fpass-plugin={}", plugin()?);
    for triple in ["x86_64-linux-gnu", "spirv32", "nvptx64"] {
        let flags = ["-S", "-target", triple];
        assert!(clang(COUNT, &[&flags[..], &[&with_plugin]].concat())? == clang(COUNT, &flags)?, "{triple}");
    }
    Ok(())
}

#[test]
fn opt_exits_with_1_on_a_bad_request_or_the_wrong_version() -> Result<()> {
    for (opt, passes, cause) in [
        ("opt-22", "xelower<devise=dg2>", "unknown parameter `devise`"),
        ("opt-22", "xe-legalise", "xe-legalize"),
        ("opt-19", "xelower", "built for LLVM 22, but was loaded into LLVM 19"),
        ("opt-16", "xelower", "built for LLVM 22, but was loaded into LLVM 16"),
    ] {
        let output = Tool::new(opt).args(["-load-pass-plugin", &plugin()?, "-passes", passes, "-S"]).output()?;
        assert!(output.status.code() == Some(1) && output.stderr.contains(cause), "{output}");
    }
    Ok(())
}

#[test]
fn a_parameter_writes_the_spirv_that_the_command_does() -> Result<()> {
    let (scratch, module) = (Scratch::new(), clang(COUNT, &[])?);
    let path = scratch.path("count.spv");
    let opt = |path: &str| {
        let passes = format!("-passes=xelower<portable;spirv={path}>");
        Tool::new("opt-22").args(["-load-pass-plugin", &plugin()?, &passes, "-disable-output"]).stdin(&module).output()
    };
    assert!(opt(&path.display().to_string())?.status.success());
    assert!(std::fs::read(&path)? == Xelower::new(env!("CARGO_BIN_EXE_xelower")).spirv(&module, &["--portable"])?);
    let output = opt(&path.join("nowhere").display().to_string())?;
    assert!(output.status.code() == Some(1) && output.stderr.contains("cannot write"), "{output}");

    std::fs::remove_file(&path)?;
    clang_with_plugin(COUNT)?.env("XELOWER_OPTIONS", format!("portable;spirv={}", path.display())).run()?;
    let launch = Launch::new("count").buffer(&[0i32]).global_size([64]);
    assert_eq!(Programs::of_spirv(&std::fs::read(path)?)?.run(&launch)?.buffer::<i32>(0), [192]);
    Ok(())
}
