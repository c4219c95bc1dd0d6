//! Why a build cannot be loaded, or a launch did not end well.

use std::fmt;

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// The binary or the dumps are unreadable, or do not belong together.
    BadBuild,
    /// A driver would refuse the launch.
    BadLaunch,
    /// The kernel uses something that the simulator lacks. This says nothing against the kernel.
    Unsupported,
    /// An access outside every buffer, a store to constants, or a call to no function.
    OutOfBounds,
    /// An address that the message cannot take.
    Misaligned,
    /// A barrier that not every work-item of a group reaches.
    Barrier,
    /// Two accesses to the same bytes, one of them a write, that nothing orders.
    Race,
    /// The step limit was passed.
    Hang,
}

/// The instruction that failed, and who ran it.
#[derive(Clone, Debug)]
pub struct Place {
    /// The dump, the line and its text.
    pub instruction: String,
    /// The id of the work-group.
    pub group: [u32; 3],
    /// The hardware thread, counted within its group.
    pub thread: u32,
    /// A bit for each lane at fault.
    pub lanes: u32,
}

/// The error of this crate.
#[derive(Clone, Debug)]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// The details.
    pub message: String,
    /// Where, if the kernel had started.
    pub place: Option<Box<Place>>,
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), place: None }
    }

    pub(crate) fn bad_build(message: impl Into<String>) -> Self {
        Self::new(FailureKind::BadBuild, message)
    }

    pub(crate) fn bad_launch(message: impl Into<String>) -> Self {
        Self::new(FailureKind::BadLaunch, message)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            FailureKind::BadBuild => "bad build",
            FailureKind::BadLaunch => "bad launch",
            FailureKind::Unsupported => "not simulated",
            FailureKind::OutOfBounds => "out of bounds",
            FailureKind::Misaligned => "misaligned",
            FailureKind::Barrier => "broken barrier",
            FailureKind::Race => "data race",
            FailureKind::Hang => "hang",
        };
        write!(f, "{kind}: {}", self.message)?;
        let Some(Place { instruction, group, thread, lanes }) = self.place.as_deref() else { return Ok(()) };
        write!(f, "\n  at {instruction}\n  in {} of thread {thread} of group {group:?}", Lanes(*lanes))
    }
}

impl std::error::Error for Failure {}

/// Prints a mask as `lanes 0-3, 7`.
pub(crate) struct Lanes(pub u32);

impl fmt::Display for Lanes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.count_ones() == 1 { "lane" } else { "lanes" })?;
        let (mut rest, mut separator) = (u64::from(self.0), " ");
        while rest != 0 {
            let first = rest.trailing_zeros();
            let end = first + (rest >> first).trailing_ones();
            write!(f, "{separator}{first}")?;
            if end > first + 1 {
                write!(f, "-{}", end - 1)?;
            }
            (rest, separator) = (rest >> end << end, ", ");
        }
        Ok(())
    }
}
