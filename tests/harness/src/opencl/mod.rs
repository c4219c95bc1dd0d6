//! Executes SPIR-V on Intel's CPU OpenCL runtime, or on a real GPU.
//!
//! The runtime holds its own LLVM, and a wrong kernel can crash or hang it. So each program lives
//! in a child process, which takes launches over a socket.

mod runtime;
mod server;

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{Launch, Results};

const BUILD_TIME_LIMIT: Duration = Duration::from_secs(300);

#[derive(Serialize, Deserialize)]
pub enum Code {
    Spirv(Vec<u8>),
    Source(String),
}

/// The first thing that a server is told.
#[derive(Serialize, Deserialize)]
pub struct Build {
    pub code: Code,
    pub options: String,
    pub on_gpu: bool,
}

/// A child process with one built program.
pub struct Server {
    process: Child,
    socket: UnixStream,
    log: NamedTempFile,
}

impl Server {
    /// An `Err` holds the runtime's build log.
    pub fn start(build: &Build) -> Result<Self> {
        let (socket, servers_end) = UnixStream::pair()?;
        let log = NamedTempFile::new()?;
        let mut command = Command::new(std::env::current_exe()?);
        // A GPU's driver is found in the system's own list.
        if !build.on_gpu {
            command.env("OCL_ICD_VENDORS", crate::cache::installed("icd")?).env_remove("OCL_ICD_FILENAMES");
        }
        let process = command
            .env(server::SWITCH, "1")
            .stdin(OwnedFd::from(servers_end))
            .stdout(log.as_file().try_clone()?)
            .stderr(log.as_file().try_clone()?)
            .spawn()?;
        // It holds the server's end of the socket, which would hide a crash until the time limit.
        drop(command);
        let mut server = Self { process, socket, log };
        server.ask::<()>(build, BUILD_TIME_LIMIT)?;
        Ok(server)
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
                self.process.kill()?;
                let status = self.process.wait()?;
                if error.kind() == io::ErrorKind::WouldBlock {
                    format!("the OpenCL runtime did not answer within {limit:?}")
                } else {
                    format!("the OpenCL runtime ended ({status})")
                }
            }
        };
        Err(anyhow!("{problem}\n{}", self.printed()?))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Either fails only if the server is gone already.
        let _ = self.process.kill();
        let _ = self.process.wait();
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
