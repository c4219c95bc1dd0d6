//! How a face follows a run: the command times it, prints it, and ends it if it hangs.

use std::time::{Duration, Instant};

use crate::ir::Module;

#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub enum Activity<'a> {
    Reading(&'a str),
    Linking,
    /// Comes before the first stage, with the module that the stages get.
    Verifying(Module<'a>),
    Running(&'a str),
    Writing(Module<'a>),
    /// `ocloc` has a time limit of its own.
    Building,
}

pub trait Watcher: Sync {
    fn begin(&self, _activity: Activity<'_>) {}

    fn took(&self, _name: &str, _time: Duration) {}

    /// A stage or a group has left the module as it is now.
    fn completed(&self, _name: &str, _module: Module<'_>) {}
}

pub struct Unwatched;

impl Watcher for Unwatched {}

pub fn timed<T>(watcher: &dyn Watcher, name: &str, action: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = action();
    watcher.took(name, start.elapsed());
    result
}
