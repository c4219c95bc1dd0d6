//! The child process that holds the OpenCL runtime.
//!
//! `cargo test` builds no binary of a dev-dependency, so the child is the test executable itself:
//! a constructor takes over before `main` when [`SWITCH`] is set.

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use anyhow::Result;

use super::runtime::Runtime;
use super::{receive, send};

/// The environment variable that makes a process the server.
pub const SWITCH: &str = "XELOWER_HARNESS_CPU_SERVER";

// SAFETY: the section holds pointers to C functions, which the loader calls before `main`.
#[unsafe(link_section = ".init_array")]
#[used]
static SERVE_IF_ASKED: extern "C" fn() = serve_if_asked;

extern "C" fn serve_if_asked() {
    if std::env::var_os(SWITCH).is_some() {
        // Only a lost connection ends the loop, and then nobody is left to tell.
        let _ = serve();
        std::process::exit(0);
    }
}

fn serve() -> Result<()> {
    let mut socket = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    exit_on_hang_up();
    let describe = |error: &anyhow::Error| format!("{error:#}");
    let runtime = Runtime::build(&receive(&mut socket)?);
    send(&mut socket, &runtime.as_ref().map(drop).map_err(describe))?;
    let runtime = runtime?;
    loop {
        let results = runtime.run(receive(&mut socket)?);
        // SAFETY: null means every stream. What a kernel prints waits in the buffers of the C library.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        send(&mut socket, &results.as_ref().map_err(describe))?;
    }
}

/// Keeps a kernel that never ends from outliving a test that was killed.
fn exit_on_hang_up() {
    std::thread::spawn(|| {
        let mut socket = libc::pollfd { fd: libc::STDIN_FILENO, events: 0, revents: 0 };
        // SAFETY: `socket` is one valid entry. With no events asked for, only a hang-up counts.
        while unsafe { libc::poll(&mut socket, 1, -1) } < 1 {}
        std::process::abort()
    });
}
