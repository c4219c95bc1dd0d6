//! What every face shares: reading, the limits, linking, the table of stages, and writing the result.

mod archive;
mod input;
mod job;
mod libraries;
pub mod limits;
mod link;
pub mod panics;
mod pipeline;
pub mod plan;
mod read;
mod run;
mod sniff;
mod stages;
pub mod versions;
pub mod watcher;
mod wide_constants;

pub use self::{
    input::Input,
    job::{Compiled, Format, Job},
};
#[cfg(feature = "plugin")]
pub use self::{job::spirv_of_copy, run::on_large_stack};
