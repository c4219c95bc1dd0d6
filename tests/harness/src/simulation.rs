//! Runs a [`Launch`] in the simulator.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use xelower_simulator as simulator;

use crate::launch::{Arg, Pointer};
use crate::{Launch, Memory, Results};

/// A build of today's IGC, loaded into the simulator.
pub struct Simulation {
    /// The build, which tells the SIMD width, and the private and spill bytes, of each kernel.
    pub program: simulator::Program,
    /// For the launches to come: the seed, the step limit, and which checks are on.
    pub settings: simulator::Settings,
    /// What the last launch executed.
    pub work: simulator::Work,
    /// What the kernels have printed so far.
    pub printed: String,
}

impl Simulation {
    pub(crate) fn load(binary: &[u8], dumps: &Path) -> Result<Self> {
        let (settings, work, printed) = Default::default();
        Ok(Self { program: simulator::Program::load(binary, dumps)?, settings, work, printed })
    }

    /// Runs a kernel to its end. [`failure_kind`] tells what kind of `Err` it gave.
    pub fn run(&mut self, launch: &Launch) -> Result<Results> {
        let (translated, blocks) = translate(launch)?;
        let outcome = self.program.run(translated, &self.settings);
        let outcome = outcome.with_context(|| format!("kernel `{}` in the simulator", launch.kernel))?;
        self.work = outcome.work;
        self.printed += &outcome.printed;
        Ok(Results(blocks.into_iter().zip(outcome.buffers).collect::<BTreeMap<_, _>>()))
    }
}

/// What the simulator found, if the error is its own.
pub fn failure_kind(error: &anyhow::Error) -> Option<simulator::FailureKind> {
    error.downcast_ref::<simulator::Failure>().map(|failure| failure.kind)
}

/// Also gives the name of each of the simulator's buffers.
fn translate(launch: &Launch) -> Result<(simulator::Launch, Vec<Memory>)> {
    let mut translated = simulator::Launch {
        global_size: launch.global_size.clone(),
        local_size: launch.local_size.clone().unwrap_or_default(),
        global_offset: launch.global_offset.clone().unwrap_or_default(),
        ..simulator::Launch::new(&launch.kernel)
    };
    let mut blocks = Vec::new();
    for (index, arg) in launch.args.iter().enumerate() {
        translated.args.push(match arg {
            Arg::Buffer(contents) => {
                blocks.push(Memory::Arg(index));
                translated.buffers.push(contents.clone());
                simulator::Arg::Buffer(blocks.len() - 1)
            }
            Arg::Null => simulator::Arg::Null,
            Arg::Local(bytes) => simulator::Arg::Local(*bytes),
            Arg::Value(bytes) => simulator::Arg::Value(bytes.clone()),
            Arg::Image(_) | Arg::Sampler(_) => bail!("the simulator has no images or samplers"),
        });
    }
    blocks.extend((0..launch.shared.len()).map(Memory::Shared));
    translated.buffers.extend(launch.shared.iter().cloned());
    for pointer in &launch.pointers {
        store_address(pointer, &blocks, &mut translated)
            .with_context(|| format!("{pointer:?} is outside the launch's memory"))?;
    }
    Ok((translated, blocks))
}

fn store_address(pointer: &Pointer, blocks: &[Memory], launch: &mut simulator::Launch) -> Option<()> {
    let &Pointer { at: (holder, offset), to: (target, target_offset) } = pointer;
    let buffer = |name| blocks.iter().position(|&block| block == name);
    let address = simulator::Launch::buffer_address(buffer(target)?) + target_offset as u64;
    let bytes = match (buffer(holder), holder) {
        (Some(index), _) => &mut launch.buffers[index],
        (None, Memory::Arg(index)) => match launch.args.get_mut(index)? {
            simulator::Arg::Value(bytes) => bytes,
            _ => return None,
        },
        (None, Memory::Shared(_)) => return None,
    };
    bytes.get_mut(offset..offset + 8)?.copy_from_slice(&address.to_le_bytes());
    Some(())
}

/// Builds the command `xelower-sim` beside the running test, and gives its path.
pub fn simulator_command() -> Result<std::path::PathBuf> {
    // With the whole workspace's features, nothing is built again.
    let cargo = crate::Tool::new(env!("CARGO")).args(["build", "--quiet", "--workspace", "--example", "xelower-sim"]);
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).time_limit(std::time::Duration::from_secs(900)).run()?;
    Ok(std::env::current_exe()?.with_file_name("../examples/xelower-sim"))
}
