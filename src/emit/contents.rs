//! Reads what a GPU binary holds, to catch what `ocloc` lets pass with "Build succeeded".
//!
//! Both of its formats are ELF files. In zebin, which newer releases write, a kernel is the section `.text.NAME`
//! and ELF's own symbols are used. The older format keeps all in one section, as headers and "patch tokens".

use std::collections::BTreeMap;

use object::{Endianness, Object, ObjectSection, ObjectSymbol, read::elf::ElfFile64};
use yaml_rust2::{Yaml, YamlLoader};

use super::padded_name;
use crate::ir::Set;

/// Symbols that the driver fills in when it loads a kernel.
const DRIVER_SYMBOL_PREFIXES: &[&str] = &["__INTEL_", "INTEL_PATCH_"];

const PATCH_TOKEN_SECTION: &str = "Intel(R) OpenCL Device Binary";
const SCRATCH_TOKEN: usize = 18;
const ENVIRONMENT_TOKEN: usize = 23;
const PRIVATE_MEMORY_TOKEN: usize = 38;
const PRIVATE_SCRATCH_TOKEN: usize = 55;
const SYMBOL_TABLE_TOKEN: usize = 53;
const RELOCATION_TABLE_TOKEN: usize = 54;
const UNDEFINED_SYMBOL: usize = 1;

#[derive(Default)]
pub struct Contents {
    /// The kernels that have code.
    pub kernels: BTreeMap<String, Cost>,
    /// The functions and variables that another module can link to.
    pub defined: Set<String>,
    /// What the code refers to and nothing defines, sorted.
    pub unresolved: Vec<String>,
}

/// What IGC chose for a kernel. The bytes are those of one hardware thread.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub simd: u64,
    pub private_bytes: u64,
    /// `None` if the binary does not tell them from the private bytes, which then include them.
    pub spill_bytes: Option<u64>,
}

/// `None` unless the bytes are a whole GPU binary.
pub fn read(binary: &[u8]) -> Option<Contents> {
    let elf = ElfFile64::<Endianness>::parse(binary).ok()?;
    elf.sections().try_for_each(|section| section.name_bytes().and(section.data()).map(drop)).ok()?;
    let mut contents = match elf.section_by_name(PATCH_TOKEN_SECTION) {
        Some(section) => read_patch_tokens(Fields(section.data().ok()?))?,
        None => read_zebin(&elf)?,
    };
    let is_the_drivers = |name: &str| DRIVER_SYMBOL_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    contents.unresolved.retain(|name| !name.is_empty() && !is_the_drivers(name));
    contents.unresolved.sort();
    contents.unresolved.dedup();
    Some(contents)
}

fn read_zebin(elf: &ElfFile64<'_, Endianness>) -> Option<Contents> {
    let info = YamlLoader::load_from_str(&String::from_utf8_lossy(elf.section_by_name(".ze_info")?.data().ok()?));
    // Old releases do not quote a name that needs it. Such a kernel is still there, at an unknown cost.
    let info = info.ok().and_then(|documents| documents.into_iter().next()).unwrap_or(Yaml::Null);
    let mut costs: BTreeMap<_, _> =
        list(&info["kernels"]).filter_map(|kernel| Some((kernel["name"].as_str()?, read_cost(kernel)))).collect();
    let code = elf.sections().filter(|section| section.size() > 0);
    let kernels = code.filter_map(|it| it.name_bytes().ok()?.strip_prefix(b".text.").map(padded_name));
    let names = |is_undefined| {
        let symbols = elf.symbols().filter(move |symbol| symbol.is_undefined() == is_undefined);
        symbols.filter_map(|symbol| symbol.name_bytes().ok().map(padded_name))
    };
    Some(Contents {
        kernels: kernels.map(|name| (name.clone(), costs.remove(name.as_str()).unwrap_or_default())).collect(),
        defined: names(false).collect(),
        unresolved: names(true).collect(),
    })
}

fn list(node: &Yaml) -> impl Iterator<Item = &Yaml> {
    node.as_vec().into_iter().flatten()
}

fn read_cost(kernel: &Yaml) -> Cost {
    let number = |node: &Yaml| node.as_i64().unwrap_or(0) as u64;
    let environment = &kernel["execution_env"];
    let (simd, mut total, mut spills) = (number(&environment["simd_size"]), 0, 0);
    for buffer in list(&kernel["per_thread_memory_buffers"]) {
        let bytes = number(&buffer["size"]) * if buffer["is_simt_thread"].as_bool() == Some(true) { simd } else { 1 };
        total += bytes;
        spills += match buffer["usage"].as_str() {
            Some("spill_fill_space") => bytes,
            // Private memory and spills share this one, and the environment says how much the spills take.
            Some("single_space") => number(&environment["spill_size"]).min(bytes),
            _ => 0,
        };
    }
    // Scratch space comes in powers of two. Later compilers also give the exact sizes, leaving out one that is zero.
    let sizes = ["private_size", "spill_size"].map(|size| environment[size].as_i64());
    let private_bytes = if sizes == [None; 2] { total - spills } else { sizes[0].unwrap_or(0) as u64 };
    Cost { simd, private_bytes, spill_bytes: Some(spills) }
}

fn read_patch_tokens(mut program: Fields<'_>) -> Option<Contents> {
    let [_magic, _version, _device, _pointer_size, kernels, _stepping, program_tokens] = program.words()?;
    program.bytes(program_tokens)?;

    let mut contents = Contents::default();
    for _ in 0..kernels {
        let [_checksum, _hash, _, name, tokens, code, general_state, dynamic_state, surface_state, _] =
            program.words()?;
        let name = padded_name(program.bytes(name)?);
        program.bytes(code + general_state + dynamic_state + surface_state)?;
        let cost = read_kernel_tokens(Fields(program.bytes(tokens)?), &mut contents)?;
        contents.kernels.extend((code > 0).then_some((name, cost)));
    }
    contents.unresolved.retain(|name| !contents.defined.contains(name));
    Some(contents)
}

fn read_kernel_tokens(mut tokens: Fields<'_>, contents: &mut Contents) -> Option<Cost> {
    let (mut cost, mut bytes_for_each_lane, mut scratch) = (Cost::default(), 0, 0);
    while let Some([token, size]) = tokens.words() {
        let mut body = Fields(tokens.bytes(size.checked_sub(8)?)?);
        match token {
            ENVIRONMENT_TOKEN => cost.simd = body.words::<4>()?[3] as u64,
            SCRATCH_TOKEN => scratch = body.words::<2>()?[1] as u64,
            PRIVATE_SCRATCH_TOKEN => cost.private_bytes += body.words::<2>()?[1] as u64,
            PRIVATE_MEMORY_TOKEN => match body.words()? {
                [_, _, _, bytes, 0] => cost.private_bytes += bytes as u64,
                [_, _, _, bytes, _] => bytes_for_each_lane = bytes as u64,
            },
            SYMBOL_TABLE_TOKEN => {
                for ([kind, _offset, _size], name) in body.table()? {
                    if kind == UNDEFINED_SYMBOL {
                        contents.unresolved.push(name);
                    } else {
                        contents.defined.insert(name);
                    }
                }
            }
            RELOCATION_TABLE_TOKEN => {
                contents.unresolved.extend(body.table()?.into_iter().map(|([_kind, _offset], name)| name));
            }
            _ => {}
        }
    }
    Some(match cost.private_bytes + bytes_for_each_lane * cost.simd {
        // Private memory that has no place of its own shares scratch space with the spills.
        0 if scratch > 0 => Cost { private_bytes: scratch, spill_bytes: None, ..cost },
        private_bytes => Cost { private_bytes, spill_bytes: Some(scratch), ..cost },
    })
}

/// The bytes that are yet to be read.
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn words<const N: usize>(&mut self) -> Option<[usize; N]> {
        let (words, _) = self.bytes(4 * N)?.as_chunks();
        Some(std::array::from_fn(|index| u32::from_le_bytes(words[index]) as usize))
    }

    /// A count, then that many entries of `N` words and a name. The room for the name differs between releases.
    fn table<const N: usize>(mut self) -> Option<Vec<([usize; N], String)>> {
        let [count] = self.words()?;
        let entry_size = self.0.len().checked_div(count).unwrap_or(0);
        let entry = |_| {
            let mut entry = Fields(self.bytes(entry_size)?);
            Some((entry.words()?, padded_name(entry.0)))
        };
        (0..count).map(entry).collect()
    }
}
