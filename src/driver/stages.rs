//! What the rows of the pipeline's table are.

use crate::{ir::Module, session::Session};

/// One step that can be listed, run, timed and printed. It does the same whatever ran before it in the process.
pub struct Stage {
    pub name: &'static str,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub summary: &'static str,
    pub run: fn(Module<'_>, &mut Session<'_>),
    /// Whether it is part of the optimiser. `-O0` skips it, and so does a group that is asked for by name.
    pub optimises: bool,
}

pub const fn stage(name: &'static str, run: fn(Module<'_>, &mut Session<'_>), summary: &'static str) -> Stage {
    Stage { name, summary, run, optimises: false }
}

pub const fn optimisation(name: &'static str, run: fn(Module<'_>, &mut Session<'_>), summary: &'static str) -> Stage {
    Stage { optimises: true, ..stage(name, run, summary) }
}

/// Consecutive stages, which may have a name together.
pub struct Group {
    pub name: Option<&'static str>,
    shared: &'static [Stage],
    /// What follows in the pipeline.
    in_pipeline: &'static [Stage],
    /// What follows instead when the group is asked for by name.
    alone: &'static [Stage],
}

pub const fn ungrouped(shared: &'static [Stage]) -> Group {
    Group { name: None, shared, in_pipeline: &[], alone: &[] }
}

pub const fn group(name: &'static str, shared: &'static [Stage]) -> Group {
    Group { name: Some(name), ..ungrouped(shared) }
}

impl Group {
    pub const fn in_pipeline(self, in_pipeline: &'static [Stage]) -> Self {
        Self { in_pipeline, ..self }
    }

    pub const fn alone(self, alone: &'static [Stage]) -> Self {
        Self { alone, ..self }
    }

    pub fn stages_in_pipeline(&self) -> impl Iterator<Item = &'static Stage> + use<> {
        self.shared.iter().chain(self.in_pipeline)
    }

    pub fn stages_alone(&self) -> impl Iterator<Item = &'static Stage> + use<> {
        self.shared.iter().filter(|stage| !stage.optimises).chain(self.alone)
    }
}
