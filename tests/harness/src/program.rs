//! One way to launch a kernel, wherever it runs: on the CPU runtime, in the simulator, or on a real GPU.

use std::fmt;

use anyhow::Result;

use crate::opencl::{Build, Code, Server};
use crate::{Launch, Ocloc, Results, Simulation};

/// Set it to the name of this machine's Intel GPU, and [`Route::Gpu`] runs there and not in the simulator.
const REAL_GPU: &str = "XELOWER_TEST_GPU";

/// The devices that the simulator is calibrated for.
pub const SIMULATED_DEVICES: [&str; 4] = ["dg2", "pvc", "bmg", "ptl"];

/// Where a module is lowered for, and runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route<'a> {
    /// `--portable`, on Intel's CPU runtime.
    Cpu,
    /// `--device`, built by today's IGC and executed in the simulator.
    Gpu(&'a str),
}

impl Route<'_> {
    /// One of [`SIMULATED_DEVICES`], always the same for the same name. It spreads tests over them.
    pub fn some_gpu(name: &str) -> Route<'static> {
        Route::Gpu(SIMULATED_DEVICES[name.bytes().map(usize::from).sum::<usize>() % SIMULATED_DEVICES.len()])
    }

    /// The CPU runtime, and [`some_gpu`](Self::some_gpu).
    pub fn both(name: &str) -> [Route<'static>; 2] {
        [Route::Cpu, Route::some_gpu(name)]
    }

    /// [`both`](Self::both), by the name of the test that is running.
    pub fn of_this_test() -> [Route<'static>; 2] {
        Self::both(std::thread::current().name().unwrap_or_default())
    }

    /// xelower's flags for it.
    pub fn flags(self) -> Vec<String> {
        match self {
            Route::Cpu => vec!["--portable".into()],
            Route::Gpu(device) => vec!["--device".into(), real_gpu().unwrap_or_else(|| device.into())],
        }
    }
}

impl fmt::Display for Route<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, real_gpu()) {
            (Route::Cpu, _) => f.write_str("the CPU runtime"),
            (Route::Gpu(_), Some(device)) => write!(f, "the real {device}"),
            (Route::Gpu(device), None) => f.write_str(device),
        }
    }
}

fn real_gpu() -> Option<String> {
    std::env::var(REAL_GPU).ok().filter(|device| !device.is_empty())
}

/// A module, built once to be launched many times.
pub struct Program(Runner);

enum Runner {
    OpenCl(Server),
    Simulator(Box<Simulation>),
}

impl Program {
    /// Builds SPIR-V, of up to version 1.4, on the CPU runtime. An `Err` holds the build log.
    pub fn build(spirv: &[u8]) -> Result<Self> {
        Self::on(Route::Cpu, spirv, "")
    }

    /// Builds SPIR-V with these build options.
    pub fn on(route: Route, spirv: &[u8], options: &str) -> Result<Self> {
        Self::start(route, Code::Spirv(spirv.to_vec()), options)
    }

    /// Intel's own route, on which the runtime or `ocloc` compiles OpenCL C itself.
    pub fn from_source(route: Route, source: &str, options: &str) -> Result<Self> {
        Self::start(route, Code::Source(source.to_owned()), options)
    }

    fn start(route: Route, code: Code, options: &str) -> Result<Self> {
        if let (Route::Gpu(device), None) = (route, real_gpu()) {
            let ocloc = match code {
                Code::Spirv(spirv) => Ocloc::spirv(&spirv).options(options),
                Code::Source(source) => Ocloc::opencl_c(source, options),
            };
            return Ok(ocloc.simulate(device)?.into());
        }
        let build = Build { code, options: options.to_owned(), on_gpu: route != Route::Cpu };
        Ok(Self(Runner::OpenCl(Server::start(&build)?)))
    }

    /// Runs a kernel to its end. Outside the simulator, later launches fail too after a crash or a hang.
    pub fn run(&mut self, launch: &Launch) -> Result<Results> {
        match &mut self.0 {
            Runner::OpenCl(server) => server.run(launch),
            Runner::Simulator(simulation) => simulation.run(launch),
        }
    }

    /// What the kernels and the runtime have printed so far.
    pub fn printed(&self) -> Result<String> {
        match &self.0 {
            Runner::OpenCl(server) => server.printed(),
            Runner::Simulator(simulation) => Ok(simulation.printed.clone()),
        }
    }

    /// The simulator, with its settings and its counts, if the program runs there.
    pub fn simulation(&mut self) -> Option<&mut Simulation> {
        match &mut self.0 {
            Runner::OpenCl(_) => None,
            Runner::Simulator(simulation) => Some(simulation),
        }
    }
}

impl From<Simulation> for Program {
    fn from(simulation: Simulation) -> Self {
        Self(Runner::Simulator(Box::new(simulation)))
    }
}
