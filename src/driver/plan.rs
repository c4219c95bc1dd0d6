//! Which stages a run consists of, and the loop that runs them.

use std::time::{Duration, Instant};

use super::{
    panics::{contain_panics, internal_error},
    pipeline::PIPELINE,
    stages::{Group, Stage},
    watcher::{Activity, Watcher},
};
use crate::{
    diagnostic::{Diagnostic, Error},
    ir::Module,
    options::{OptLevel, Options},
    passes::workarounds,
    report::Report,
    session::Session,
};

/// The stages to run, in order.
pub struct Plan(Vec<Step>);

struct Step {
    stage: &'static Stage,
    /// The group that is complete after this stage.
    ends: Option<&'static str>,
    /// The name that it was asked for by, if it is the last stage under that name.
    timed_as: Option<&'static str>,
}

/// The stages of the whole pipeline, in order.
pub fn stages() -> impl Iterator<Item = &'static Stage> {
    PIPELINE.iter().flat_map(Group::stages_in_pipeline)
}

/// All that can be asked for: the groups, then the stages.
pub fn names() -> impl Iterator<Item = &'static str> {
    PIPELINE.iter().filter_map(|group| group.name).chain(stages().map(|stage| stage.name))
}

/// The stages that a name stands for.
fn find(name: &str) -> Result<(&'static str, Vec<&'static Stage>), Diagnostic> {
    let group = PIPELINE.iter().find_map(|it| Some((it.name.filter(|&own| own == name)?, it.stages_alone().collect())));
    let mut all = stages().chain(PIPELINE.iter().flat_map(Group::stages_alone));
    group.or_else(|| all.find(|stage| stage.name == name).map(|stage| (stage.name, vec![stage]))).ok_or_else(|| {
        let main_names = PIPELINE.iter().flat_map(|group| match group.name {
            Some(name) => vec![name],
            None => group.stages_in_pipeline().map(|stage| stage.name).collect(),
        });
        let known = main_names.collect::<Vec<_>>().join(", ");
        Diagnostic::error(format!("unknown pass `{name}`"))
            .help(format!("the passes are {known}; `xelower --list-passes` shows the stages within them"))
    })
}

/// `Err` unless a stage or a group has this name.
#[cfg(any(feature = "cli", feature = "plugin"))]
pub fn check_name(name: &str) -> Result<(), Diagnostic> {
    find(name).map(drop)
}

impl Plan {
    pub fn whole_pipeline() -> Self {
        Self::of(stages().map(|stage| (stage.name, vec![stage])))
    }

    /// The named stages and groups. Kernel globs take effect whichever those are.
    pub fn named(names: &[impl AsRef<str>], options: &Options) -> Result<Self, Diagnostic> {
        let mut found: Vec<_> = names.iter().map(|name| find(name.as_ref())).collect::<Result<_, _>>()?;
        let mark_kernels = stages().next().expect("a first stage");
        if !options.kernels.is_empty() && found.first().is_none_or(|&(name, _)| name != mark_kernels.name) {
            found.insert(0, (mark_kernels.name, vec![mark_kernels]));
        }
        Ok(Self::of(found.into_iter()))
    }

    fn of(requests: impl Iterator<Item = (&'static str, Vec<&'static Stage>)>) -> Self {
        let mut steps = Vec::new();
        for (name, stages) in requests {
            steps.extend(stages.iter().map(|&stage| Step { stage, ends: None, timed_as: None }));
            let last = steps.last_mut().expect("a name stands for a stage at least");
            let is_end = |group: &&Group| {
                group.name == Some(name) || group.stages_in_pipeline().last().is_some_and(|end| end.name == name)
            };
            (last.ends, last.timed_as) = (PIPELINE.iter().find(is_end).and_then(|group| group.name), Some(name));
        }
        Self(steps)
    }

    /// Whether the stage or the group of this name comes to its end in this plan.
    #[cfg(feature = "cli")]
    pub fn completes(&self, name: &str) -> bool {
        self.0.iter().any(|step| step.stage.name == name || step.ends == Some(name))
    }

    pub fn is_whole_pipeline(&self) -> bool {
        self.0.iter().map(|step| step.stage.name).eq(stages().map(|stage| stage.name))
    }

    /// Whether it opens as the pipeline does, by dropping what no kernel or export reaches.
    pub fn prunes_first(&self) -> bool {
        self.0.iter().map(|step| step.stage.name).take(2).eq(stages().map(|stage| stage.name).take(2))
    }

    /// Verifies the module, runs the stages, and describes the result.
    pub fn lower(&self, module: Module<'_>, options: &Options, watcher: &dyn Watcher) -> Result<Report, Error> {
        watcher.begin(Activity::Verifying(module));
        module.verify().map_err(|problems| {
            Diagnostic::error(format!("the module is not valid LLVM IR: {}", problems.trim_end()))
                .help("fix the front end that wrote it; `opt -passes=verify` gives the same message")
        })?;
        let mut session = Session::new(options);
        contain_panics(|| {
            self.run(module, &mut session, watcher)?;
            if session.has_errors() {
                return Err(Error { diagnostics: session.diagnostics });
            }
            watcher.begin(Activity::Running("the last checks"));
            module
                .verify()
                .map_err(|problems| internal_error(&format!("the lowered module is invalid: {problems}")))?;
            let Session { panic_sites, atomics, diagnostics: warnings, has_joined_loop, .. } = session;
            Ok(Report { panic_sites, atomics, warnings, ..Report::describing(module, options, has_joined_loop) })
        })
    }

    /// Runs the stages on a valid module. They go on after an error, so that one run finds all of them.
    pub fn run(&self, module: Module<'_>, session: &mut Session<'_>, watcher: &dyn Watcher) -> Result<(), Error> {
        if !session.options.more_devices.is_empty() {
            let help = "name one device, or write a GPU binary, which can hold several";
            return Err(Diagnostic::error("a module can be lowered for only one device at a time").help(help).into());
        }
        let mut time = Duration::ZERO;
        for Step { stage, ends, timed_as } in &self.0 {
            let is_off = stage.optimises && session.options.opt_level == OptLevel::O0;
            if !is_off && workarounds::is_needed(stage.name, session.options) {
                watcher.begin(Activity::Running(stage.name));
                let start = Instant::now();
                (stage.run)(module, session);
                time += start.elapsed();
            }
            timed_as.inspect(|name| watcher.took(name, std::mem::take(&mut time)));
            [stage.name].iter().chain(ends).for_each(|name| watcher.completed(name, module));
            session.finish_pass(module);
            if cfg!(debug_assertions) {
                let broke = |problems| internal_error(&format!("{} broke the module: {problems}", stage.name));
                module.verify().map_err(broke)?;
            }
        }
        Ok(())
    }
}
