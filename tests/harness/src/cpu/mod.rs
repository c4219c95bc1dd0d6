//! Executes SPIR-V on Intel's CPU OpenCL runtime.
//!
//! The runtime holds its own LLVM, and a wrong kernel can crash or hang it. So each program lives
//! in a child process, which takes launches over a socket.

mod launch;
mod runtime;
mod server;

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

pub use launch::{Image, Launch, Memory, Results, Sampler};

const BUILD_TIME_LIMIT: Duration = Duration::from_secs(300);

/// A SPIR-V module, built once to be launched many times. The runtime takes up to SPIR-V 1.4.
pub struct Program {
    server: Child,
    socket: UnixStream,
    log: NamedTempFile,
}

impl Program {
    /// Builds the module. An `Err` holds the runtime's build log.
    pub fn build(spirv: &[u8]) -> Result<Self> {
        let (socket, servers_end) = UnixStream::pair()?;
        let log = NamedTempFile::new()?;
        let server = Command::new(std::env::current_exe()?)
            .env(server::SWITCH, "1")
            .env("OCL_ICD_VENDORS", crate::cache::installed("icd")?)
            .env_remove("OCL_ICD_FILENAMES")
            .stdin(OwnedFd::from(servers_end))
            .stdout(log.as_file().try_clone()?)
            .stderr(log.as_file().try_clone()?)
            .spawn()?;
        let mut program = Self { server, socket, log };
        program.ask::<()>(&spirv, BUILD_TIME_LIMIT)?;
        Ok(program)
    }

    /// Runs a kernel to its end. After a crash or a hang, later launches fail too.
    pub fn run(&mut self, launch: &Launch) -> Result<Results> {
        self.ask(launch, launch.time_limit).map_err(|error| anyhow!("kernel `{}`: {error:#}", launch.kernel))
    }

    /// What the kernels and the runtime have printed so far.
    pub fn printed(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&std::fs::read(self.log.path())?).into_owned())
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize, limit: Duration) -> Result<T> {
        self.socket.set_read_timeout(Some(limit))?;
        let reply = send(&mut self.socket, request).and_then(|()| receive::<Result<T, String>>(&mut self.socket));
        let problem = match reply {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(message)) => message,
            Err(error) => {
                self.server.kill()?;
                let status = self.server.wait()?;
                if error.kind() == io::ErrorKind::WouldBlock {
                    format!("the CPU runtime did not answer within {limit:?}")
                } else {
                    format!("the CPU runtime ended ({status})")
                }
            }
        };
        Err(anyhow!("{problem}\n{}", self.printed()?))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // Either fails only if the server is gone already.
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn send(socket: &mut UnixStream, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&bytes.len().to_ne_bytes())?;
    socket.write_all(&bytes)
}

fn receive<T: DeserializeOwned>(socket: &mut UnixStream) -> io::Result<T> {
    let mut length = [0; size_of::<usize>()];
    socket.read_exact(&mut length)?;
    let mut bytes = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
