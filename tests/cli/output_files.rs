//! Results replace files whole or not at all.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{FileTypeExt, PermissionsExt, symlink},
};

use xelower_harness::{Result, Scratch, Tool};

use crate::{BINARY, KERNEL, assert_refused, entries, reading};

/// A shell command in which `$0` is the binary, with a kernel on standard input.
fn shell(scratch: &Scratch, command: &str) -> Tool {
    Tool::new("bash").args(["-o", "pipefail", "-c", command, BINARY]).current_dir(scratch.dir()).stdin(KERNEL)
}

#[test]
fn the_extension_picks_the_format() -> Result<()> {
    let scratch = Scratch::new();
    let magics: [(_, &[u8]); 4] =
        [("k.bc", b"BC\xC0\xDE"), ("k.ll", b"; ModuleID"), ("k.SPV", b"\x03\x02\x23\x07"), ("k.bin", b"\x7FELF")];
    for (name, magic) in magics {
        reading(KERNEL).arg("-o").arg(scratch.path(name)).run()?;
        assert!(fs::read(scratch.path(name))?.starts_with(magic), "{name}");
    }
    assert_eq!(reading(KERNEL).args(["-o", "-"]).run()?.stdout, fs::read(scratch.path("k.bc"))?);
    Tool::new("llvm-dis-22").arg(scratch.path("k.bc")).args(["-o", "-"]).run()?;
    Ok(())
}

#[test]
fn a_failure_leaves_the_output_and_the_report_as_they_were() -> Result<()> {
    let scratch = Scratch::new();
    let old = [scratch.write("k.ll", "old"), scratch.write("k.json", "old")];
    for (command, word) in [
        ("echo nonsense | $0 - -o k.ll --report k.json", "not valid"),
        ("$0 - -o k.ll --report k.json --kernel nothing", "nothing"),
        ("$0 - -o k.ll --report missing/k.json", "missing/k.json"),
        ("$0 - -o k.ll --report ./k.ll", "same file"),
        ("$0 - -o k.ll --report /dev/full", "No space left"),
        ("$0 - -o /dev/full --report k.json", "No space left"),
        ("ulimit -f 0; $0 - -o k.ll --report k.json", "too large"),
    ] {
        assert_refused(shell(&scratch, command), &[word]);
        assert!(old.iter().all(|path| fs::read(path).unwrap() == b"old"), "{command}");
        assert_eq!(entries(scratch.dir()), ["k.json", "k.ll"], "{command}");
    }
    Ok(())
}

#[test]
fn an_unwritable_output_is_found_before_the_input_is_read() -> Result<()> {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("folder.spv"))?;
    symlink("loop.spv", scratch.path("loop.spv"))?;
    for name in ["missing/k.spv", "folder.spv", "loop.spv", "/proc/k.spv"] {
        assert_refused(reading("nonsense").args(["-o", name]).current_dir(scratch.dir()), &["cannot write", name]);
    }
    Ok(())
}

#[test]
fn links_and_permissions_survive() -> Result<()> {
    let scratch = Scratch::new();
    fs::set_permissions(scratch.write("real", "old"), Permissions::from_mode(0o604))?;
    symlink("real", scratch.path("link.ll"))?;
    symlink("new", scratch.path("dangling.json"))?;
    shell(&scratch, "umask 027; $0 - -o link.ll --report dangling.json").run()?;
    for (link, file, mode) in [("link.ll", "real", 0o604), ("dangling.json", "new", 0o640)] {
        assert!(scratch.path(link).is_symlink());
        assert!(fs::read_to_string(scratch.path(file))?.contains("answer"));
        assert_eq!(fs::metadata(scratch.path(file))?.permissions().mode() & 0o777, mode);
    }
    Ok(())
}

#[test]
fn fifos_and_descriptors_are_written_in_place() -> Result<()> {
    let scratch = Scratch::new();
    assert!(shell(&scratch, "mkfifo k.ll; cat k.ll & $0 - -o k.ll; wait").run()?.text().contains("@answer"));
    assert!(fs::metadata(scratch.path("k.ll"))?.file_type().is_fifo());
    let log = shell(&scratch, "{ echo first; $0 <(cat) -S -o /dev/stdout; } >log; cat log").run()?.text();
    assert!(log.starts_with("first\n; ModuleID"), "{log}");
    Ok(())
}

#[test]
fn a_closed_pipe_is_an_error_and_not_a_signal() -> Result<()> {
    let scratch = Scratch::new();
    let closed = "exec 3> >(:); wait $!;";
    for flags in ["- -S -o -", "--help", "--list-devices", "--completions bash"] {
        assert_refused(shell(&scratch, &format!("{closed} $0 {flags} >&3")), &["standard output"]);
    }
    assert_eq!(shell(&scratch, &format!("{closed} $0 missing --check 2>&3")).output()?.status.code(), Some(1));
    Ok(())
}
