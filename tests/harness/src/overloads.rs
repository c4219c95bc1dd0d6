//! Every overload in clang's OpenCL header, as generated kernels.
//!
//! A batch of overloads is one program. Each work-item calls each overload on its own row of edge values, and keeps
//! the result and whatever the call left behind its pointers.

mod declaration;
mod kernel;
mod values;

use anyhow::{Result, ensure};

use self::declaration::is_disputed;
pub use self::declaration::{Overload, all};
use self::values::{Column, ITEMS, SLOT_BYTES};
use crate::{Igc, Launch, Ocloc, Program, Route, Xelower, clang, todays_spirv_val};

/// A device with `double` and with images.
const DEVICE: &str = "bmg";

/// Some overloads of one version of OpenCL C.
#[derive(Clone, Copy)]
pub struct Batch<'a>(pub &'a [Overload]);

impl<'a> Batch<'a> {
    /// Cuts overloads into batches of at most `size`, each of one version and either all of values or none.
    pub fn split(overloads: &'a [Overload], size: usize) -> Vec<Self> {
        let alike = |one: &Overload, other: &Overload| {
            (one.standard, one.family(), one.has_value()) == (other.standard, other.family(), other.has_value())
        };
        overloads.chunk_by(alike).flat_map(|run| run.chunks(size)).map(Self).collect()
    }

    /// The batch in two, parted between names if it has several.
    pub fn halves(self) -> Option<[Self; 2]> {
        let middle = self.0.len() / 2;
        let cuts = (1..self.0.len()).filter(|&at| self.0[at - 1].name != self.0[at].name);
        let (first, second) = self.0.split_at(cuts.min_by_key(|at| at.abs_diff(middle)).unwrap_or(middle));
        (!first.is_empty()).then_some([Self(first), Self(second)])
    }

    /// The first and the last overload.
    pub fn title(self) -> String {
        format!("{} .. {}", self.0[0].text, self.0[self.0.len() - 1].text)
    }

    fn standard(self) -> String {
        format!("-cl-std={}", self.0[0].standard)
    }

    /// Unoptimised, so that every call reaches xelower as the source has it.
    pub fn bitcode(self) -> Result<Vec<u8>> {
        clang(kernel::source(self.0, true), &[&self.standard(), "-O1", "-Xclang", "-disable-llvm-passes", "-w"])
    }

    /// The batch gives valid SPIR-V.
    pub fn spirv(self, xelower: &Xelower, bitcode: &[u8]) -> Result<Vec<u8>> {
        // Only the atomics need `--portable`, which refuses the extensions that the CPU runtime has.
        let flags: &[_] = if self.0[0].name.starts_with("atom") { &["--portable"] } else { &["--device", DEVICE] };
        let spirv = match xelower.spirv(bitcode, flags) {
            Err(error) if self.0[0].family().is_some_and(|family| is_disputed(family, &format!("{error:#}"))) => {
                return Ok(Vec::new());
            }
            outcome => outcome?,
        };
        todays_spirv_val(&spirv)?;
        Ok(spirv)
    }

    /// Today's IGC links the batch. xelower refuses a binary that lacks a kernel or leaves a call unresolved.
    pub fn links(self, xelower: &Xelower, bitcode: &[u8]) -> Result<()> {
        let build = xelower.tool().args(["-", "--device", DEVICE, "--emit", "bin", "-o", "-", "--timeout", "600"]);
        build.arg("--ocloc").arg(Igc::New.ocloc()?).stdin(bitcode).run().map(drop)
    }

    /// Whether today's IGC builds the batch from its source.
    pub fn links_from_source(self) -> bool {
        let build = Ocloc::opencl_c(kernel::source(self.0, false), &self.standard()).build(DEVICE);
        build.and_then(|build| build.expect_kernels(&kernel::names(self.0))).is_ok()
    }

    /// The batch computes on the CPU runtime what that runtime's own compile of the source does.
    /// False if there is no value to compare, or the runtime lacks one of the overloads.
    pub fn computes(self, spirv: &[u8]) -> Result<bool> {
        // The runtime's vectoriser takes most of its time, and only sub-groups need it.
        let options = if kernel::has_sub_groups(self.0) { "" } else { "-cl-opt-disable" };
        let from_source = || {
            Program::from_source(Route::Cpu, &kernel::source(self.0, false), &format!("{} {options}", self.standard()))
        };
        let Some(Ok(mut oracle)) = self.0[0].has_value().then(from_source) else { return Ok(false) };
        let mut ours = Program::on(Route::Cpu, spirv, options)?;
        for (name, overloads) in kernel::names(self.0).iter().zip(self.0.chunks(kernel::CALLS)) {
            let mut input: Vec<_> = kernel::columns(overloads).into_iter().flat_map(Column::bytes).collect();
            input.resize(input.len().max(1), 0);
            let outputs: Vec<_> = overloads
                .iter()
                .flat_map(|it| kernel::outputs(it).into_iter().map(move |output| (it, output)))
                .collect();
            let fixed = if overloads.iter().any(|it| it.text.contains("constant")) { &input[..] } else { &[0] };
            let launch =
                Launch::new(name).buffer(&input).buffer(fixed).buffer(&vec![0u8; outputs.len() * ITEMS * SLOT_BYTES]);
            let launch = launch.global_size([ITEMS]).local_size([kernel::GROUP]);
            let [expected, found] = [oracle.run(&launch)?.buffer::<u8>(2), ours.run(&launch)?.buffer::<u8>(2)];
            for (slot, (expected, found)) in expected.chunks(SLOT_BYTES).zip(found.chunks(SLOT_BYTES)).enumerate() {
                let (overload, (scalar, count)) = outputs[slot / ITEMS];
                let [expected, found] = [expected, found].map(|bytes| scalar.read(bytes, count));
                ensure!(
                    expected == found,
                    "{}: work-item {} gives {found:x?}, not {expected:x?}",
                    overload.text,
                    slot % ITEMS
                );
            }
        }
        Ok(true)
    }
}

/// For each version of OpenCL C, a library whose functions only pass their arguments on to one overload each.
pub fn callers(overloads: &[Overload]) -> Result<Vec<Vec<u8>>> {
    let library =
        |overloads: &[Overload]| clang(kernel::callers(overloads), &[&Batch(overloads).standard(), "-O0", "-w"]);
    overloads.chunk_by(|one, other| one.standard == other.standard).map(library).collect()
}
