//! The words of a module, in the sections that SPIR-V lays down.

use std::collections::BTreeSet;

use rspirv::spirv::{AddressingModel, Capability, Decoration, MAGIC_NUMBER, MemoryModel, Op};

use super::{Result, Written, refuse};
use crate::{
    ir::Map,
    target::{decorations::string_words, features::Feature, legal::Obstacle},
};

pub type Id = u32;

/// An instruction has 16 bits for its length.
const MOST_WORDS: usize = 0xffff;
/// The id of the instruction set `OpenCL.std`.
pub const OPENCL_STD: Id = 1;

/// A run of instructions.
#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    overflowed: bool,
}

impl Section {
    /// Appends an instruction whose operands are all of `parts`.
    pub fn push(&mut self, opcode: impl Into<u32>, parts: &[&[u32]]) {
        let length = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
        self.overflowed |= length > MOST_WORDS;
        self.words.push((length as u32) << 16 | opcode.into());
        parts.iter().for_each(|part| self.words.extend_from_slice(part));
    }

    /// Whether an instruction was too long, since this was last asked.
    pub fn take_overflow(&mut self) -> bool {
        std::mem::take(&mut self.overflowed)
    }
}

pub fn too_long() -> Obstacle {
    Obstacle::of(
        format!("this needs an instruction of more than {MOST_WORDS} words, which SPIR-V cannot hold"),
        "shorten the name, or split the list of members, cases or arguments",
    )
}

#[derive(Default)]
pub struct Binary {
    pub minor_version: u8,
    last_id: Id,
    features: BTreeSet<Feature>,
    /// The strings, types and constants, by their opcode and their operands.
    interned: Map<Vec<u32>, Id>,
    pub entry_points: Section,
    pub execution_modes: Section,
    pub sources: Section,
    names: Section,
    annotations: Section,
    /// Types, constants and global variables.
    pub globals: Section,
    pub declarations: Section,
    pub definitions: Section,
}

impl Binary {
    pub fn new(minor_version: u8) -> Self {
        let features = [Capability::Addresses, Capability::Kernel].map(Feature::of).into();
        Self { minor_version, last_id: OPENCL_STD, features, ..Self::default() }
    }

    pub fn next_id(&self) -> Id {
        self.last_id + 1
    }

    pub fn fresh_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// Declares a capability that SPIR-V has had from the start.
    pub fn declare(&mut self, capability: Capability) {
        self.features.insert(Feature::of(capability));
    }

    pub fn require(&mut self, feature: Feature) -> Result<()> {
        if feature.since > self.minor_version {
            let (needed, asked) = (feature.since, self.minor_version);
            let remedy = format!("pass `--spirv-version 1.{needed}` or later, or do without it");
            return refuse(format!("this needs SPIR-V 1.{needed}, and the module is to be 1.{asked}"), &remedy);
        }
        self.features.insert(feature);
        Ok(())
    }

    /// The id that stands for `key`, and whether it is new.
    pub fn intern(&mut self, key: &[&[u32]]) -> (Id, bool) {
        let next = self.last_id + 1;
        let id = *self.interned.entry(key.concat()).or_insert(next);
        self.last_id = self.last_id.max(id);
        (id, id == next)
    }

    /// The one constant of this type with this opcode and these operands.
    pub fn constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let (id, is_new) = self.intern(&[&[op as u32, ty], operands]);
        if is_new {
            self.globals.push(op, &[&[ty, id], operands]);
        }
        id
    }

    pub fn string(&mut self, text: &str) -> Id {
        let words = string_words(text);
        let (id, is_new) = self.intern(&[&[Op::String as u32], &words]);
        if is_new {
            self.sources.push(Op::String, &[&[id], &words]);
        }
        id
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.names.push(Op::Name, &[&[id], &string_words(name)]);
        }
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.annotations.push(Op::Decorate, &[&[id, decoration as u32], operands]);
    }

    fn sections(&mut self) -> [&mut Section; 8] {
        let Self {
            entry_points, execution_modes, sources, names, annotations, globals, declarations, definitions, ..
        } = self;
        [entry_points, execution_modes, sources, names, annotations, globals, declarations, definitions]
    }

    pub fn take_overflow(&mut self) -> bool {
        self.sections().into_iter().fold(false, |any, section| any | section.take_overflow())
    }

    pub fn finish(mut self) -> Written {
        if self.entry_points.words.is_empty() {
            self.declare(Capability::Linkage);
        }
        let words = vec![MAGIC_NUMBER, 1 << 16 | u32::from(self.minor_version) << 8, 0, self.last_id + 1, 0];
        let mut head = Section { words, overflowed: false };
        self.features.iter().for_each(|feature| head.push(Op::Capability, &[&[feature.capability]]));
        let extensions: BTreeSet<_> = self.features.iter().filter_map(|feature| feature.extension).collect();
        extensions.iter().for_each(|extension| head.push(Op::Extension, &[&string_words(extension)]));
        head.push(Op::ExtInstImport, &[&[OPENCL_STD], &string_words("OpenCL.std")]);
        head.push(Op::MemoryModel, &[&[AddressingModel::Physical64 as u32, MemoryModel::OpenCL as u32]]);

        let mut bytes = Vec::new();
        for section in [&mut head].into_iter().chain(self.sections()) {
            bytes.extend(section.words.iter().flat_map(|word| word.to_le_bytes()));
        }
        Written { bytes, extensions: extensions.into_iter().map(str::to_owned).collect() }
    }
}
