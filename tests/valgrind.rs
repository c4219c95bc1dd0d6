//! Rust's types cannot show that a handle of the `ir` layer is used after LLVM has freed its object, but valgrind can.
//! It takes long to start on LLVM, so one process compiles the whole sample. `scripts/memcheck` covers all modules.

use std::{fs, path::Path};

use xelower::{Format, Input, Options};
use xelower_harness::{Result, Tool};

/// Each module, with the pass parameters that it needs.
const SAMPLE: &[(&str, &str)] = &[
    ("llvm-tests/xe-retarget/recursion.ll", ""),
    ("llvm-tests/xe-retarget/indirect-calls.ll", "import=*"),
    ("llvm-tests/xe-retarget/stops.ll", "panic-status;import=*"),
    ("llvm-tests/xe-retarget/variables.ll", "import=*"),
    ("llvm-tests/kernel-abi/values.ll", ""),
    ("llvm-tests/xe-infer-address-spaces/calls.ll", "import=*"),
    ("llvm-tests/xe-legalize/aggregates.ll", "import=*"),
    ("llvm-tests/xe-legalize/integers.ll", "import=*"),
    ("tests/cases/atomic-i64-local.ll", ""),
];

#[test]
fn the_sample_compiles() -> Result<()> {
    let mut written = 0;
    for (file, parameters) in SAMPLE {
        let bytes = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(file))?;
        let options: Options = parameters.parse().unwrap();
        // Some hold code that is to be refused, and every stage runs on those too.
        match xelower::compile(&[Input::new(file, &bytes)], &options, Format::Spirv) {
            Ok(_) => written += 1,
            Err(error) => assert!(!error.to_string().contains("internal error"), "{error}"),
        }
    }
    assert!(written > SAMPLE.len() / 2, "{written}");
    Ok(())
}

#[test]
fn the_sample_is_clean_under_valgrind() -> Result<()> {
    let valgrind = Tool::new("valgrind").args(["--quiet", "--error-exitcode=9", "--read-inline-info=no"]);
    let output = valgrind.arg(std::env::current_exe()?).args(["--exact", "the_sample_compiles"]).run()?;
    assert!(output.text().contains("1 passed"), "{output}");
    Ok(())
}
