//! What the parent and the worker say to each other.
//!
//! Both write frames: a length, then that many bytes. The parent sends the path of a temporary directory, or an empty
//! frame, and then each input. It keeps the pipe open, so that the worker notices its death. The worker sends events,
//! each followed by a payload.

use std::{
    io::{self, Read, Write},
    time::Duration,
};

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// The worker starts on something, such as "reading `a.bc`", and is taken to hang if it needs longer.
    Stage(Stage),
    /// The payload is text for standard error.
    Message,
    /// The payload is the module.
    Output,
    /// The payload is the report.
    Report,
    Finished {
        success: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Stage {
    pub activity: String,
    pub time_limit: Duration,
    /// What to advise if the worker dies here.
    pub remedy: String,
}

pub fn write_frame(pipe: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    pipe.write_all(&(bytes.len() as u64).to_le_bytes())?;
    pipe.write_all(bytes)
}

pub fn read_frame(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    pipe.read_exact(&mut length)?;
    let (length, mut bytes) = (u64::from_le_bytes(length), Vec::new());
    let complete = pipe.take(length).read_to_end(&mut bytes)? as u64 == length;
    if complete { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

pub fn write_event(pipe: &mut impl Write, event: &Event, payload: &[u8]) -> io::Result<()> {
    write_frame(pipe, &serde_json::to_vec(event)?)?;
    write_frame(pipe, payload)?;
    pipe.flush()
}

pub fn read_event(pipe: &mut impl Read) -> io::Result<(Event, Vec<u8>)> {
    Ok((serde_json::from_slice(&read_frame(pipe)?)?, read_frame(pipe)?))
}
