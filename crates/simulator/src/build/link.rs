//! Decodes a kernel with its functions, and gives every symbol an address.

use rustc_hash::FxHashMap;

use super::{Binary, Symbol, dumps::Dump};
use crate::{
    Failure,
    machine::{function_address, segment_address},
    visa::{self, Function},
};

/// All that a launch may execute.
pub struct Code {
    /// The kernel is the first.
    pub functions: Vec<Function>,
    indices: FxHashMap<String, usize>,
}

impl Code {
    pub(super) fn link<'a>(dumps: impl Iterator<Item = &'a Dump>, binary: &Binary) -> Result<Self, Failure> {
        let dumps: Vec<_> = dumps.collect();
        let mut code = Self { functions: Vec::new(), indices: FxHashMap::default() };
        let names: Vec<_> = dumps.iter().map(|dump| visa::symbol_of(&dump.text).unwrap_or_default()).collect();
        for (index, name) in names.iter().enumerate().skip(1) {
            code.indices.entry(name.clone()).or_insert(index);
        }
        // A direct call spells its callee without dots and dollar signs.
        for (index, name) in names.iter().enumerate().skip(1) {
            code.indices.entry(name.replace(['.', '$'], "_")).or_insert(index);
        }
        let functions = dumps.iter().map(|dump| {
            let file = dump.path.file_name().unwrap_or_default().to_string_lossy();
            Function::parse(&file, &dump.text, &|name| code.address_of(&binary.symbol(name)))
                .map_err(|problem| Failure::bad_build(format!("{file}: {problem}")))
        });
        code.functions = functions.collect::<Result<_, _>>()?;
        Ok(code)
    }

    pub fn address_of(&self, symbol: &Symbol) -> Option<u64> {
        match symbol {
            Symbol::Data(segment, offset) => Some(segment_address(*segment).wrapping_add(*offset)),
            Symbol::Code(name) => self.indices.get(name).map(|&index| function_address(index)),
        }
    }
}
