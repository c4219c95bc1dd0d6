//! Each way to install gives a command that makes a GPU binary outside the checkout.
//!
//! The builds are unoptimised and share a target directory. Their sources get paths that depend only on their
//! contents, so that a second run compiles nothing.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    time::Duration,
};

use xelower_harness::{Result, Scratch, Tool, clang};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn workshop(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("install").join(name)
}

fn building(program: impl AsRef<std::ffi::OsStr>) -> Tool {
    let tool = Tool::new(program).current_dir(CHECKOUT).env("CARGO_TARGET_DIR", workshop("target"));
    tool.env("CARGO_INCREMENTAL", "0").time_limit(Duration::from_secs(1800))
}

fn cargo_install(prefix: &Scratch) -> Tool {
    building(env!("CARGO")).args(["install", "--debug", "--locked", "--root"]).arg(prefix.dir())
}

fn example() -> Result<Vec<u8>> {
    clang(include_str!("../examples/histogram.cl"), &["-cl-std=CL2.0"])
}

fn assert_makes_a_gpu_binary(prefix: &Scratch) -> Result<()> {
    prefix.write("k.bc", example()?);
    Tool::new(prefix.path("bin/cargo-xelower")).args(["xelower", "--version"]).run()?;
    Tool::new(prefix.path("bin/xelower")).args(["k.bc", "-o", "k.bin"]).current_dir(prefix.dir()).run()?;
    assert!(fs::read(prefix.path("k.bin"))?.starts_with(b"\x7FELF"));
    Ok(())
}

fn install_from_git() -> Result<()> {
    // A repository of the working tree as it is, uncommitted changes included.
    let repository = workshop("repository.git");
    _ = fs::remove_dir_all(&repository);
    Tool::new("git").args(["init", "--bare"]).arg(&repository).run()?;
    let git = || {
        let git = Tool::new("git").current_dir(CHECKOUT).arg("--git-dir").arg(&repository).arg("--work-tree=.");
        let git = git.args(["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgSign=false"]);
        git.env("GIT_AUTHOR_DATE", "2000-01-01T00:00Z").env("GIT_COMMITTER_DATE", "2000-01-01T00:00Z")
    };
    git().args(["add", "--all"]).run()?;
    git().args(["commit", "--no-verify", "--message=snapshot"]).run()?;

    let prefix = Scratch::new();
    cargo_install(&prefix).arg("--git").arg(format!("file://{}", repository.display())).run()?;
    assert_makes_a_gpu_binary(&prefix)
}

fn install_from_the_package() -> Result<()> {
    building(env!("CARGO")).args(["package", "--allow-dirty", "--no-verify", "--locked"]).run()?;
    let archive = workshop(concat!("target/package/xelower-", env!("CARGO_PKG_VERSION"), ".crate"));
    let mut contents = DefaultHasher::new();
    fs::read(&archive)?.hash(&mut contents);
    // Outside the checkout, or Cargo would take it for a stray member of the workspace.
    let name = format!("xelower-package-{:016x}", contents.finish());
    let sources = tempfile::Builder::new().prefix(&name).rand_bytes(0).tempdir().or_else(|_| tempfile::tempdir())?;
    Tool::new("tar").args(["--strip-components=1", "-xf"]).arg(archive).current_dir(sources.path()).run()?;

    let prefix = Scratch::new();
    cargo_install(&prefix).arg("--path").arg(sources.path()).run()?;
    sources.close()?;
    assert_makes_a_gpu_binary(&prefix)
}

fn install_with_the_plugin() -> Result<()> {
    let prefix = Scratch::new();
    building(Path::new(CHECKOUT).join("scripts/install")).arg(prefix.dir()).env("PROFILE", "dev").run()?;
    Tool::new(prefix.path("bin/xelower-sim")).arg("--help").run()?;
    assert!(prefix.path("include/xelower-cuda/hip/hip_runtime.h").exists());
    let opt = Tool::new("opt-22").arg("-load-pass-plugin").arg(prefix.path("lib/libxelower.so"));
    assert!(opt.args(["-passes=xelower", "-S"]).stdin(example()?).run()?.text().contains("GenISA"));
    let build = "cc examples/c/compile.c $(pkg-config --cflags --libs xelower) -o /dev/null";
    Tool::new("bash")
        .args(["-c", build])
        .env("PKG_CONFIG_PATH", prefix.path("lib/pkgconfig"))
        .current_dir(CHECKOUT)
        .run()?;
    assert_makes_a_gpu_binary(&prefix)
}

/// One test, because the three builds put their results in the same place.
#[test]
fn git_the_package_and_the_script_each_install_a_working_command() -> Result<()> {
    install_from_git()?;
    install_from_the_package()?;
    install_with_the_plugin()
}
