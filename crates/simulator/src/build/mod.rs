//! Loads a build: the binary that a driver would get, and the dumps that hold its code as vISA.

mod binary;
mod dumps;
mod info;
mod link;

use std::{path::Path, sync::OnceLock};

pub(crate) use binary::{Binary, Segment, Symbol};
pub use dumps::{DUMP_FILTER, DUMP_FOLDER, DUMP_SWITCH, dumps_in_binary};
pub use info::KernelInfo;
pub(crate) use info::PayloadField;
pub(crate) use link::Code;

use crate::{Failure, Launch, Outcome, Settings};
use dumps::Dump;

/// The kernel that IGC adds to hold the functions that are exported or called indirectly.
const SYMBOL_TABLE_KERNEL: &str = "Intel_Symbol_Table_Void_Program";

/// A build, ready to be launched any number of times. Each launch starts with fresh program-scope variables.
pub struct Program {
    binary: Binary,
    kernels: Vec<Kernel>,
    shared_functions: Vec<Dump>,
}

struct Kernel {
    info: KernelInfo,
    /// The kernel's own, then those of its functions.
    dumps: Vec<Dump>,
    code: OnceLock<Result<Code, Failure>>,
}

impl Program {
    /// Reads a binary for one device, and the folder into which IGC dumped while it built that binary.
    ///
    /// # Errors
    /// Either is unreadable, or a kernel of the binary has no dump.
    pub fn load(binary: &[u8], dump_folder: &Path) -> Result<Self, Failure> {
        let (binary, infos) = Binary::read(binary)?;
        let mut dumps = dumps::read(dump_folder, &binary, &infos)?;
        let shared_functions = dumps.remove(SYMBOL_TABLE_KERNEL).into_iter().flatten().skip(1).collect();
        let kernels = infos.into_iter().filter(|info| info.name != SYMBOL_TABLE_KERNEL).map(|info| {
            let missing = || format!("{} has no dump of the binary's kernel `{}`", dump_folder.display(), info.name);
            let dumps = dumps.remove(&info.name).ok_or_else(|| Failure::bad_build(missing()))?;
            Ok(Kernel { info, dumps, code: OnceLock::new() })
        });
        Ok(Self { kernels: kernels.collect::<Result<_, _>>()?, binary, shared_functions })
    }

    /// Sets the first bytes of an exported variable for the launches to come, as a host does through its address.
    ///
    /// # Errors
    /// The binary has no such symbol among its writable data, or the bytes do not fit there.
    pub fn set_variable(&mut self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        let place = self.binary.variables.get(name).filter(|(segment, _)| *segment == Segment::Variables);
        let data = &mut self.binary.segments[Segment::Variables as usize];
        let room = place.and_then(|&(_, offset)| data.get_mut(offset as usize..)?.get_mut(..bytes.len()));
        room.ok_or_else(|| Failure::bad_launch(format!("there is no variable `{name}` to set")))?
            .copy_from_slice(bytes);
        Ok(())
    }

    /// What IGC chose for each kernel.
    pub fn kernels(&self) -> impl Iterator<Item = &KernelInfo> {
        self.kernels.iter().map(|kernel| &kernel.info)
    }

    /// What IGC chose for the kernel of that name.
    ///
    /// # Errors
    /// There is none.
    pub fn kernel(&self, name: &str) -> Result<&KernelInfo, Failure> {
        Ok(&self.find(name)?.info)
    }

    /// Each instruction of a kernel and its functions that would be a failure to execute, with the reason.
    ///
    /// # Errors
    /// There is no such kernel, or its dump is malformed.
    pub fn unsupported_instructions(&self, name: &str) -> Result<Vec<String>, Failure> {
        Ok(self.code(self.find(name)?)?.functions.iter().flat_map(|function| function.unsupported()).collect())
    }

    /// Runs a kernel to its end.
    ///
    /// # Errors
    /// See [`FailureKind`](crate::FailureKind).
    pub fn run(&self, launch: Launch, settings: &Settings) -> Result<Outcome, Failure> {
        let kernel = self.find(&launch.kernel)?;
        crate::launch::run(&self.binary, &kernel.info, self.code(kernel)?, launch, settings)
    }

    fn find(&self, name: &str) -> Result<&Kernel, Failure> {
        self.kernels.iter().find(|kernel| kernel.info.name == name).ok_or_else(|| {
            let names: Vec<_> = self.kernels().map(|kernel| &kernel.name).collect();
            Failure::bad_launch(format!("there is no kernel `{name}`, only {names:?}"))
        })
    }

    fn code<'a>(&self, kernel: &'a Kernel) -> Result<&'a Code, Failure> {
        let link = || Code::link(kernel.dumps.iter().chain(&self.shared_functions), &self.binary);
        kernel.code.get_or_init(link).as_ref().map_err(Failure::clone)
    }
}
