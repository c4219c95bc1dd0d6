//! `.bin` output: with the real `ocloc`, and with scripts in its place that misbehave.

use std::{
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use xelower_harness::{Report, Result, Scratch, Tool, clang};

use crate::{BINARY, KERNEL, assert_refused, entries, flags::on_a_terminal, reading, xelower};

const TO_BINARY: [&str; 4] = ["--emit", "bin", "-o", "-"];
/// Runs the real `ocloc` from a script that stands in for it.
const REAL: &str = "PATH=${PATH#*:} ocloc \"$@\"";

/// A directory with a script named `ocloc`, an input, an old output and an empty `TMPDIR`.
struct FakeOcloc(Scratch);

impl FakeOcloc {
    fn new(script: &str) -> Result<Self> {
        let scratch = Scratch::new();
        // A file that this process has open for writing could be held by another test's child, and be busy.
        Tool::new("tee").arg(scratch.path("ocloc")).stdin(format!("#!/bin/bash\n{script}\n")).run()?;
        fs::set_permissions(scratch.path("ocloc"), fs::Permissions::from_mode(0o755))?;
        fs::create_dir(scratch.path("tmp"))?;
        scratch.write("k.ll", KERNEL);
        scratch.write("k.bin", "old");
        Ok(Self(scratch))
    }

    fn search_path(&self) -> String {
        format!("{}:{}", self.0.dir().display(), std::env::var("PATH").unwrap())
    }

    fn around(&self, tool: Tool) -> Tool {
        tool.current_dir(self.0.dir()).env("PATH", self.search_path()).env("TMPDIR", self.0.path("tmp"))
    }

    fn command(&self) -> Tool {
        self.around(xelower().tool().args(["k.ll", "-o", "k.bin"]))
    }

    fn assert_nothing_changed(&self) {
        assert_eq!(fs::read(self.0.path("k.bin")).unwrap(), b"old");
        assert!(entries(&self.0.path("tmp")).is_empty());
    }
}

fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "never: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A script that never ends, and has a child, whose id it leaves in the file `child` beside itself.
const HANG: &str = "sleep 600 & echo $! >\"${0%/*}/id\"; mv \"${0%/*}/id\" \"${0%/*}/child\"; wait";

fn assert_child_ends(fake: &FakeOcloc) -> Result<()> {
    let state = Path::new("/proc").join(fs::read_to_string(fake.0.path("child"))?.trim()).join("stat");
    wait_until("ocloc's child ends", || !fs::read_to_string(&state).is_ok_and(|state| !state.contains(") Z ")));
    Ok(())
}

#[test]
fn what_ocloc_loses_in_silence_is_an_error_in_both_of_its_formats() -> Result<()> {
    let dropped = KERNEL.to_owned()
        + "define spir_kernel void @pair({i32, i32} %s, ptr addrspace(1) %out) {
             %v = extractvalue {i32, i32} %s, 1
             store i32 %v, ptr addrspace(1) %out
             ret void
           }";
    let call = clang("int missing(void); kernel void k(global int *p) { *p = missing(); }", &[])?;
    let variable = clang("extern constant int absent; kernel void k(global int *p) { *p = absent; }", &[])?;
    let sound = "global int total; global int *global cursor = &total; constant int table[] = {1, 2, 3, 5};
        kernel void k(global int *p) { printf(\"%d\\n\", table[*p]); *cursor += total; }";
    let sound = clang(sound, &["-cl-std=CL2.0"])?;
    for (format, device) in [("patchtokens", "skl"), ("patchtokens", "pvc"), ("zebin", "tgllp"), ("zebin", "dg2")] {
        let fake = FakeOcloc::new(&format!("{REAL} --format {format}"))?;
        let raw = |module: &[u8]| fake.around(reading(module).args(TO_BINARY).args(["--passes=", "--device", device]));
        assert_refused(raw(dropped.as_bytes()), &["no code for kernel `pair`"]);
        assert_refused(raw(&call), &["`missing` unresolved"]);
        assert_refused(raw(&variable), &["absent"]);
        assert!(raw(&sound).run()?.stdout.starts_with(b"\x7FELF"));
    }
    Ok(())
}

#[test]
fn any_kernel_name_and_file_name_is_safe() -> Result<()> {
    let scratch = Scratch::new();
    let module = KERNEL.replace("@answer", r#"@"-o a\22b'$(touch x);\5C/é\0A""#);
    let flags = ["--output=-device $(touch y);.bin", "--report", "-"];
    let output = reading(module).args(flags).current_dir(scratch.dir()).run()?;
    assert_eq!(Report::parse(output.stdout)?.kernels[0].name, "-o a\"b'$(touch x);\\/é\n");
    assert_eq!(entries(scratch.dir()), ["-device $(touch y);.bin"]);
    Ok(())
}

#[test]
fn a_binary_needs_a_kernel_and_ocloc() {
    let library = KERNEL.replace("spir_kernel", "spir_func");
    assert_refused(reading(library).args(TO_BINARY), &["no kernel", "--kernel"]);
    assert_refused(reading(KERNEL).args(TO_BINARY).env("PATH", "/nowhere"), &["ocloc", "intel-opencl-icd"]);
    assert_refused(reading(KERNEL).args(TO_BINARY).env("TMPDIR", "/nowhere"), &["TMPDIR"]);
}

#[test]
fn a_misbehaving_ocloc_changes_nothing() -> Result<()> {
    for (script, words) in [
        ("echo last words; kill -SEGV $$".into(), &["ocloc crashed", "SIGSEGV", "last words"][..]),
        ("echo no luck >&2; exit 3".into(), &["ocloc failed", "no luck"]),
        ("echo Build succeeded.".into(), &["wrote no binary"]),
        (format!("{REAL}; truncate -s 700 module"), &["not a whole GPU binary"]),
        (format!("sed -i s/answer/answex/g module.spv; {REAL}"), &["no code for kernel `answer`"]),
    ] {
        let fake = FakeOcloc::new(&script)?;
        assert_refused(fake.command(), words);
        fake.assert_nothing_changed();
    }
    Ok(())
}

#[test]
fn a_hanging_ocloc_is_ended_at_the_default_limit() -> Result<()> {
    let fake = FakeOcloc::new(HANG)?;
    assert_refused(fake.command(), &["ocloc timed out", "20s", "--timeout"]);
    fake.assert_nothing_changed();
    assert_child_ends(&fake)
}

#[test]
fn a_signal_leaves_no_process_behind() -> Result<()> {
    for signal in ["TERM", "INT", "KILL"] {
        let fake = FakeOcloc::new(HANG)?;
        // A test run in the background of a shell inherits an ignored SIGINT.
        let mut command = Command::new("env");
        command.args(["--default-signal", BINARY, "k.ll", "-o", "k.bin"]).current_dir(fake.0.dir()).process_group(0);
        command.env("PATH", fake.search_path()).env("TMPDIR", fake.0.path("tmp")).stderr(Stdio::piped());
        let child = command.spawn()?;
        wait_until("ocloc starts", || fake.0.path("child").exists());
        Tool::new("bash").args(["-c", &format!("kill -{signal} {}", child.id())]).run()?;
        let output = child.wait_with_output()?;
        assert_child_ends(&fake)?;
        if signal != "KILL" {
            assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b"error: interrupted\n"[..]));
            fake.assert_nothing_changed();
        }
    }
    Ok(())
}

#[test]
fn a_terminal_shows_progress() -> Result<()> {
    let fake = FakeOcloc::new(&format!("sleep 2; {REAL}"))?;
    let shown = fake.around(on_a_terminal("\"$XELOWER\" k.ll -o k.bin")).run()?.text();
    assert!(shown.contains("running ocloc... ") && shown.ends_with("\r\x1b[K"), "{shown:?}");
    assert_eq!(fake.command().run()?.stderr, "");
    Ok(())
}
