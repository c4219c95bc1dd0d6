//! The command, on the kinds of crate that people have.

use std::fs;

use xelower_harness::{Launch, Project, Report, Result, Route, Tool};

use crate::project;

const PANIC_HANDLER: &str = "#[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }";

/// Runs the kernel `k` on one word.
fn word_after(project: &Project, command: Tool, word: u32) -> Result<u32> {
    let (mut program, _) = project.program(command, Route::Gpu("bmg"))?;
    Ok(program.run(&Launch::new("k").buffer(&[word]))?.buffer(0)[0])
}

fn refusal(command: Tool) -> Result<String> {
    let output = command.output()?;
    assert_eq!(output.status.code(), Some(1), "{output}");
    Ok(output.stderr)
}

fn kernel_names(project: &Project, flags: &str) -> Result<Vec<String>> {
    project.cargo(&format!("xelower --check --report report.json {flags}")).run()?;
    let mut names: Vec<_> =
        Report::parse(fs::read(project.path("report.json"))?)?.kernels.into_iter().map(|it| it.name).collect();
    names.sort();
    Ok(names)
}

#[test]
fn a_workspace_with_features_a_build_script_a_macro_and_std_builds_once() -> Result<()> {
    let project = project()?;
    let workspace = "[workspace]\nmembers = ['kernels']\nresolver = '3'\n\
        [profile.release]\nlto = true\npanic = 'unwind'\n[profile.release.package.'*']\nopt-level = 3";
    project.write("Cargo.toml", workspace)?;
    let seven =
        "#[proc_macro] pub fn seven(_: proc_macro::TokenStream) -> proc_macro::TokenStream { \"7\".parse().unwrap() }";
    project.library("macros", "macros", "[lib]\nproc-macro = true", seven)?;
    let parse = "pub fn parsed(word: u32) -> u32 {
        std::str::from_utf8(&word.to_le_bytes()).unwrap().bytes().map(|digit| f32::from(digit - b'0')).sum::<f32>().sqrt() as u32
    }";
    project.library("with std", "with-std", "[lib]\ncrate-type = ['lib', 'cdylib']", parse)?;
    let manifest = "[features]\ndouble = []\n[dependencies]\nmacros.path = '../macros'\nwith-std.path = '../with std'\n\
        [lints.rust]\nunexpected_cfgs = 'allow'";
    let source = "#![no_std]
        #[unsafe(no_mangle)] pub extern \"C\" fn k(word: &mut u32) {
            const _: () = assert!(cfg!(from_script) && cfg!(from_flags) && cfg!(xelower) && !cfg!(debug_assertions));
            const _: () = assert!(!cfg!(target_feature = \"avx\"));
            *word = (with_std::parsed(*word) + macros::seven!()) << cfg!(feature = \"double\") as u32;
        }";
    project.library("kernels", "my-kernels", manifest, source)?;
    project.write("kernels/build.rs", "fn main() { println!(\"cargo::rustc-cfg=from_script\"); }")?;
    let cargo = |words| {
        let cargo = project.cargo(words).env("CARGO_TARGET_DIR", project.path("built here"));
        cargo.env("RUSTFLAGS", "--cfg from_flags -C target-feature=+avx -Copt-level=3")
    };
    let text = u32::from_le_bytes(*b"9853");

    assert!(refusal(cargo("xelower"))?.contains("`--package`: "));
    assert_eq!(word_after(&project, cargo("xelower -p my-kernels"), text)?, 12);
    assert_eq!(word_after(&project, cargo("xelower -F double").current_dir(project.path("kernels/src")), text)?, 24);

    let module = project.path("built here/xelower/my_kernels.spv");
    let written_at = || {
        Ok::<_, std::io::Error>([module.metadata()?.modified()?, module.with_extension("memo").metadata()?.modified()?])
    };
    cargo("xelower -p my-kernels -F double").run()?;
    let first = written_at()?;
    let again = cargo("xelower -p my-kernels -F double").run()?;
    assert!(!again.stderr.contains("Compiling") && written_at()? == first, "{again}");
    assert_eq!(fs::read_to_string(project.path("Cargo.toml"))?, workspace);
    assert!(!project.path("target").exists());
    Ok(())
}

#[test]
fn a_panic_handler_and_the_flags_of_the_configuration_may_be_there() -> Result<()> {
    let project = project()?;
    let source = |step: u32| {
        let kernel = "#[cfg(configured)] #[unsafe(no_mangle)] pub fn k(word: &mut u32)";
        format!("#![no_std] {PANIC_HANDLER} {kernel} {{ *word = [{step}, 0][*word as usize]; }}")
    };
    let manifest = "[lib]\ncrate-type = ['staticlib']\n[lints.rust]\nunexpected_cfgs = 'allow'";
    project.write(".cargo/config.toml", "build.rustflags = '--cfg configured'")?;
    for step in [5, 6] {
        project.library(".", "kernels", manifest, &source(step))?;
        assert_eq!(word_after(&project, project.cargo("xelower").without_env("RUSTFLAGS"), 0)?, step);
    }
    Ok(())
}

#[test]
fn kernels_are_the_unmangled_functions_that_return_nothing_or_those_that_are_named() -> Result<()> {
    let project = project()?;
    let source = "#![no_std]
        #[unsafe(no_mangle)] pub extern \"C\" fn first(word: &mut u32) { *word = helper(*word) + mangled(); }
        #[unsafe(export_name = \"second\")] pub extern \"C\" fn other(word: &mut u32) { *word = 2; }
        #[unsafe(no_mangle)] pub extern \"C\" fn helper(word: u32) -> u32 { word + 1 }
        #[unsafe(no_mangle)] pub extern \"C\" fn large() -> [u64; 8] { [1; 8] }
        pub fn mangled() -> u32 { 3 }";
    project.library(".", "kernels", "", source)?;
    assert_eq!(kernel_names(&project, "")?, ["first", "second"]);
    assert_eq!(kernel_names(&project, "--kernel *s*")?, ["first", "second"]);
    assert_eq!(kernel_names(&project, "--export second")?, ["first"]);
    assert!(refusal(project.cargo("xelower --kernel third"))?.contains("no function matches the glob `third`"));
    assert!(refusal(project.cargo("xelower --device nothing"))?.starts_with("error: unknown device"));

    project.write("src/lib.rs", "pub fn add(left: u64, right: u64) -> u64 { left + right }")?;
    assert!(refusal(project.cargo("xelower"))?.contains("has no kernel"));
    project.write("src/lib.rs", "#[unsafe(no_mangle)] pub fn k() { println!(); }")?;
    let message = refusal(project.cargo("xelower"))?;
    assert!(message.matches("error:").count() == 1 && message.contains("xelower_device::println!"), "{message}");
    project.write("src/lib.rs", "pub fn wrong() -> u64 { true }")?;
    assert!(refusal(project.cargo("xelower"))?.contains("mismatched types"));
    Ok(())
}

#[test]
fn an_error_in_a_dependency_names_it() -> Result<()> {
    let project = project()?;
    project.library(
        "deep",
        "deep-crate",
        "",
        "#![no_std] pub fn now() -> u64 { unsafe { core::arch::x86_64::_rdtsc() } }",
    )?;
    let source = "#![no_std] #[unsafe(no_mangle)] pub fn k(time: &mut u64) { *time = deep_crate::now(); }";
    project.library(".", "kernels", "[dependencies]\ndeep-crate.path = 'deep'", source)?;
    let message = refusal(project.cargo("xelower"))?;
    assert!(message.contains("rdtsc") && message.contains("in the dependency `deep-crate` 1.2.3"), "{message}");
    Ok(())
}
