//! Runs each launch on several routes, which must leave the same bytes.

use anyhow::{Context, Result, ensure};

use crate::{Launch, Program, Results, Route, Xelower};

/// The builds of one module for several routes. It suits kernels whose results depend on no order of work-items.
pub struct Programs(Vec<(String, Program)>);

impl Programs {
    /// Builds for each route.
    pub fn new<'a>(
        routes: impl IntoIterator<Item = Route<'a>>,
        mut build: impl FnMut(Route) -> Result<Program>,
    ) -> Result<Self> {
        let built = routes
            .into_iter()
            .map(|route| Ok((route.to_string(), build(route).with_context(|| format!("for {route}"))?)));
        Ok(Self(built.collect::<Result<_>>()?))
    }

    /// Gives the same SPIR-V to the CPU runtime and to the running test's GPU.
    pub fn of_spirv(spirv: &[u8]) -> Result<Self> {
        Self::new(Route::of_this_test(), |route| Program::on(route, spirv, ""))
    }

    /// `Err` unless all routes end well, and agree.
    pub fn run(&mut self, launch: &Launch) -> Result<Results> {
        self.agreed(|program| program.run(launch), first_difference)
    }

    /// What the kernels have printed so far. `Err` unless all routes agree.
    pub fn printed(&mut self) -> Result<String> {
        self.agreed(|program| program.printed(), |first, other| format!("{first:?} against {other:?}"))
    }

    fn agreed<T: PartialEq>(
        &mut self,
        ask: impl Fn(&mut Program) -> Result<T>,
        contrast: fn(&T, &T) -> String,
    ) -> Result<T> {
        let mut answers = self
            .0
            .iter_mut()
            .map(|(route, program)| anyhow::Ok((ask(program).with_context(|| format!("on {route}"))?, route.as_str())));
        let (first, first_route) = answers.next().context("no route")??;
        for answer in answers {
            let (other, route) = answer?;
            ensure!(first == other, "{first_route} and {route} disagree: {}", contrast(&first, &other));
        }
        Ok(first)
    }
}

fn first_difference(first: &Results, other: &Results) -> String {
    let differences = first.0.iter().zip(other.0.values()).filter_map(|((name, first), other)| {
        let (word, (first, other)) = first.chunks(4).zip(other.chunks(4)).enumerate().find(|(_, (a, b))| a != b)?;
        Some(format!("word {word} of {name:?} is {first:02x?} against {other:02x?}"))
    });
    differences.collect::<Vec<_>>().join("; ")
}

impl Xelower {
    /// The module, lowered and built for the CPU runtime and for the running test's GPU.
    pub fn programs(&self, module: impl AsRef<[u8]>, flags: &[&str]) -> Result<Programs> {
        Programs::new(Route::of_this_test(), |route| self.program(&module, route, flags))
    }
}
