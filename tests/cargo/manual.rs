//! The way from `cargo new` to a checked kernel, as the README and the manual give it.

use std::{fs, path::Path};

use xelower_harness::{Result, installed, simulator_command};

use crate::{CHECKOUT, project};

/// The page's block of shell commands that starts a project.
fn first_steps(page: &str) -> Result<Option<String>> {
    let page = fs::read_to_string(Path::new(CHECKOUT).join(page))?;
    let mut blocks = page.split("```").filter_map(|block| block.strip_prefix("bash\n"));
    Ok(blocks.find(|block| block.starts_with("cargo new")).map(str::to_owned))
}

#[test]
fn the_first_steps_work_outside_the_checkout() -> Result<()> {
    let steps = first_steps("docs/cargo.md")?.expect("the manual has them");
    assert!(first_steps("README.md")?.is_some_and(|own| own == steps), "the README's steps differ from the manual's");
    let programs = [simulator_command()?.with_file_name(""), installed("igc2/bin")?];
    let output = project()?.tool("bash", &programs).args(["-ec", &steps]).run()?;
    // The standard's own example: SHA-256 of "abc".
    assert_eq!(output.text(), "ba7816bf\n");
    Ok(())
}
