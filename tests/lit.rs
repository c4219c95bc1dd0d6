//! Runs `llvm-tests/`. Set `LIT_FILTER` to a pattern to run only the tests whose path matches.

use std::path::Path;

use xelower_harness::{Result, Scratch, Tool};

#[test]
fn llvm_tests_pass_through_the_plugin_and_the_binary() -> Result<()> {
    let tools = Tool::new("llvm-config-22").arg("--bindir").run()?.text();
    let tools = Path::new(tools.trim());
    // Cargo builds the plugin beside the test executables.
    let plugin = std::env::current_exe()?.with_file_name("libxelower.so");
    let scratch = Scratch::new();
    let output = Tool::new(tools.join("lit"))
        .args(["--succinct", "--verbose", concat!(env!("CARGO_MANIFEST_DIR"), "/llvm-tests")])
        .arg(concat!("-Dbinary=", env!("CARGO_BIN_EXE_xelower")))
        .arg(format!("-Dplugin={}", plugin.display()))
        .arg(format!("-Dllvm_tools={}", tools.display()))
        .arg(format!("-Dscratch={}", scratch.dir().display()))
        .output()?;
    assert!(output.status.success(), "{}{}", output.text(), output.stderr);
    Ok(())
}
