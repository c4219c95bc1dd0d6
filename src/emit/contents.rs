//! Reads what a GPU binary holds, to catch what `ocloc` lets pass with "Build succeeded".
//!
//! Both of its formats are ELF files. In zebin, which newer releases write, a kernel is the section `.text.NAME`
//! and ELF's own symbols are used. The older format keeps all in one section, as headers and "patch tokens".

use object::{Endianness, Object, ObjectSection, ObjectSymbol, read::elf::ElfFile64};

use super::padded_name;
use crate::ir::Set;

/// Symbols that the driver fills in when it loads a kernel.
const DRIVER_SYMBOL_PREFIXES: &[&str] = &["__INTEL_", "INTEL_PATCH_"];

const PATCH_TOKEN_SECTION: &str = "Intel(R) OpenCL Device Binary";
const SYMBOL_TABLE_TOKEN: usize = 53;
const RELOCATION_TABLE_TOKEN: usize = 54;
const UNDEFINED_SYMBOL: usize = 1;

#[derive(Default)]
pub struct Contents {
    /// The kernels that have code.
    pub kernels: Set<String>,
    /// What the code refers to and nothing defines, sorted.
    pub unresolved: Vec<String>,
}

/// `None` unless the bytes are a whole GPU binary.
pub fn read(binary: &[u8]) -> Option<Contents> {
    let elf = ElfFile64::<Endianness>::parse(binary).ok()?;
    elf.sections().try_for_each(|section| section.name_bytes().and(section.data()).map(drop)).ok()?;
    let mut contents = match elf.section_by_name(PATCH_TOKEN_SECTION) {
        Some(section) => read_patch_tokens(Fields(section.data().ok()?))?,
        None => {
            let code = elf.sections().filter(|section| section.size() > 0);
            let undefined = elf.symbols().filter(|symbol| symbol.is_undefined());
            Contents {
                kernels: code.filter_map(|it| it.name_bytes().ok()?.strip_prefix(b".text.").map(padded_name)).collect(),
                unresolved: undefined.filter_map(|symbol| symbol.name_bytes().ok().map(padded_name)).collect(),
            }
        }
    };
    let is_the_drivers = |name: &str| DRIVER_SYMBOL_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    contents.unresolved.retain(|name| !name.is_empty() && !is_the_drivers(name));
    contents.unresolved.sort();
    contents.unresolved.dedup();
    Some(contents)
}

fn read_patch_tokens(mut program: Fields<'_>) -> Option<Contents> {
    let [_magic, _version, _device, _pointer_size, kernels, _stepping, program_tokens] = program.words()?;
    program.bytes(program_tokens)?;

    let (mut contents, mut defined) = (Contents::default(), Set::default());
    for _ in 0..kernels {
        let [_checksum, _hash, _, name, tokens, code, general_state, dynamic_state, surface_state, _] =
            program.words()?;
        let name = padded_name(program.bytes(name)?);
        contents.kernels.extend((code > 0).then_some(name));
        program.bytes(code + general_state + dynamic_state + surface_state)?;

        let mut tokens = Fields(program.bytes(tokens)?);
        while let Some([token, size]) = tokens.words() {
            let body = Fields(tokens.bytes(size.checked_sub(8)?)?);
            if token == SYMBOL_TABLE_TOKEN {
                for ([kind, _offset, _size], name) in body.table()? {
                    if kind == UNDEFINED_SYMBOL {
                        contents.unresolved.push(name);
                    } else {
                        defined.insert(name);
                    }
                }
            } else if token == RELOCATION_TABLE_TOKEN {
                contents.unresolved.extend(body.table()?.into_iter().map(|([_kind, _offset], name)| name));
            }
        }
    }
    contents.unresolved.retain(|name| !defined.contains(name));
    Some(contents)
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
