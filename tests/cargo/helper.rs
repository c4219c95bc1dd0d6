//! `xelower-build`, and the copies of the crates that `--vendor` makes.

use xelower_harness::{Launch, Program, Result, Route};

use crate::project;

const HOST: &str = r#"
    mod kernels { include!(concat!(env!("OUT_DIR"), "/kernels.rs")); }
    fn main() {
        assert!(kernels::REPORT.contains("\"k\"") && kernels::BUILD_OPTIONS.contains("greater-than-4GB"));
        std::io::Write::write_all(&mut std::io::stdout(), kernels::MODULE).unwrap();
    }"#;

#[test]
fn a_host_embeds_its_kernels_and_follows_their_sources() -> Result<()> {
    let project = project()?;
    project.cargo("xelower --vendor gpu").run()?;
    project.library(
        ".",
        "host",
        "[workspace]\nmembers = ['kernels']\n[build-dependencies]\nxelower-build.path = 'gpu/build'",
        "",
    )?;
    project.write("src/main.rs", HOST)?;
    let script =
        r#"fn main() { xelower_build::Kernels::new("kernels").device("bmg").flags(["--large-buffers"]).build(); }"#;
    project.write("build.rs", script)?;
    let source = "#![no_std] #![forbid(unsafe_code)] mod number; use xelower_device::*;
        #[kernel] pub fn k(word: &Shared<u32>) { word.set(number::NUMBER); }";
    project.library("kernels", "kernels", "[dependencies]\nxelower-device.path = '../gpu/device'", source)?;

    for number in [1, 2] {
        project.write("kernels/src/number.rs", &format!("pub const NUMBER: u32 = {number};"))?;
        let mut program = Program::on(Route::Gpu("bmg"), &project.cargo("run").run()?.stdout, "")?;
        assert_eq!(program.run(&Launch::new("k").buffer(&[0u32]))?.buffer::<u32>(0), [number]);
    }
    let again = project.cargo("build").run()?;
    assert!(!again.stderr.contains("Compiling"), "{again}");

    project.write("kernels/src/number.rs", "pub const NUMBER: u32 = true;")?;
    let failed = project.cargo("build").output()?;
    assert!(!failed.status.success() && failed.stderr.contains("mismatched types"), "{failed}");
    Ok(())
}
