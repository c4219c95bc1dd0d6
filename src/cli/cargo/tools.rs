//! Runs Cargo and rustc.

use std::{
    env,
    process::{Command, Stdio},
};

use crate::{cli::Failure, diagnostic::Diagnostic};

/// `cargo` or `rustc`: the one that the environment names, as Cargo would choose it.
pub fn tool(name: &str) -> Command {
    Command::new(env::var_os(name.to_uppercase()).unwrap_or_else(|| name.into()))
}

/// What a tool prints on standard output. Its messages go straight to the user.
pub fn output(tool: &mut Command) -> Result<String, Failure> {
    let finished = tool.stderr(Stdio::inherit()).output().map_err(|cause| {
        Diagnostic::error(format!("cannot run `{}`: {cause}", tool.get_program().display())).help("put it on `PATH`")
    })?;
    finished.status.success().then(|| String::from_utf8_lossy(&finished.stdout).into_owned()).ok_or(Failure::Reported)
}
