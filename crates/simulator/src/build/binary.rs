//! Reads the ELF file that `ocloc` writes: program-scope data, its symbols and relocations, and the machine code.

use object::{
    Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget, SectionIndex,
    read::elf::ElfFile64,
};
use rustc_hash::FxHashMap;

use super::KernelInfo;
use crate::Failure;

type Elf<'a> = ElfFile64<'a, object::LittleEndian>;

/// No device allocates more at once without being asked.
const MAX_SEGMENT_BYTES: u64 = 1 << 32;

/// A block of program-scope data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    Constants,
    Variables,
    Strings,
}

impl Segment {
    pub const ALL: [Self; 3] = [Self::Constants, Self::Variables, Self::Strings];

    /// The section with its initial contents, and that of the zeros which follow them.
    fn sections(self) -> &'static [&'static str] {
        match self {
            Self::Constants => &[".data.const", ".bss.const"],
            Self::Variables => &[".data.global", ".bss.global"],
            Self::Strings => &[".data.const.string"],
        }
    }
}

/// What a name stands for.
#[derive(Clone, Debug)]
pub enum Symbol {
    Data(Segment, u64),
    /// A function, or something undefined.
    Code(String),
}

/// Adds (a part of) a symbol's address to what a segment holds.
#[derive(Debug)]
pub struct Relocation {
    pub segment: Segment,
    pub offset: usize,
    pub bytes: usize,
    pub shift: u32,
    pub symbol: Symbol,
}

#[derive(Default)]
pub struct Binary {
    /// In the order of [`Segment::ALL`].
    pub segments: [Vec<u8>; 3],
    pub variables: FxHashMap<String, (Segment, u64)>,
    pub relocations: Vec<Relocation>,
    pub machine_code: FxHashMap<String, Vec<u8>>,
}

impl Binary {
    pub fn read(bytes: &[u8]) -> Result<(Self, Vec<KernelInfo>), Failure> {
        let elf = Elf::parse(bytes).map_err(|_| Failure::bad_build("this is not a GPU binary for one device"))?;
        let info = elf.section_by_name(".ze_info").ok_or_else(|| {
            Failure::bad_build("the binary has no .ze_info: it is not for a GPU, or is from an ocloc older than IGC 2")
        })?;
        let kernels = KernelInfo::read_all(&String::from_utf8_lossy(info.data().map_err(malformed)?))?;

        let mut binary = Self::default();
        let segments = binary.read_segments(&elf)?;
        for symbol in elf.symbols() {
            if let Some(&segment) = symbol.section_index().and_then(|index| segments.get(&index)) {
                binary.variables.insert(symbol.name().map_err(malformed)?.to_owned(), (segment, symbol.address()));
            }
        }
        for section in elf.sections() {
            if let Some(kernel) = section.name().map_err(malformed)?.strip_prefix(".text.") {
                binary.machine_code.insert(kernel.to_owned(), section.data().map_err(malformed)?.to_vec());
            }
            let Some(&segment) = segments.get(&section.index()) else { continue };
            for (offset, relocation) in section.relocations() {
                binary.relocations.push(binary.read_relocation(&elf, segment, offset, &relocation)?);
            }
        }
        Ok((binary, kernels))
    }

    fn read_segments(&mut self, elf: &Elf) -> Result<FxHashMap<SectionIndex, Segment>, Failure> {
        let mut segments = FxHashMap::default();
        for (segment, contents) in Segment::ALL.into_iter().zip(&mut self.segments) {
            for section in segment.sections().iter().filter_map(|name| elf.section_by_name(name)) {
                if section.size() > MAX_SEGMENT_BYTES {
                    return Err(Failure::bad_build("the binary has over 4 GB of program-scope data"));
                }
                let end = contents.len() + section.size() as usize;
                contents.extend(section.data().map_err(malformed)?);
                contents.resize(end, 0);
                segments.insert(section.index(), segment);
            }
        }
        Ok(segments)
    }

    fn read_relocation(
        &self,
        elf: &Elf,
        segment: Segment,
        offset: u64,
        relocation: &object::Relocation,
    ) -> Result<Relocation, Failure> {
        let unknown = || Failure::bad_build(format!("the binary has an unknown relocation: {relocation:?}"));
        let (bytes, shift) = match relocation.flags() {
            RelocationFlags::Elf { r_type: 1 } => (8, 0),
            RelocationFlags::Elf { r_type: 2 } => (4, 0),
            RelocationFlags::Elf { r_type: 3 } => (4, 32),
            _ => return Err(unknown()),
        };
        let RelocationTarget::Symbol(index) = relocation.target() else { return Err(unknown()) };
        let size = self.segments[segment as usize].len() as u64;
        if relocation.addend() != 0 || offset.saturating_add(bytes as u64) > size {
            return Err(unknown());
        }
        let symbol = elf.symbol_table().ok_or_else(unknown)?.symbol_by_index(index).map_err(malformed)?;
        let symbol = self.symbol(symbol.name().map_err(malformed)?);
        Ok(Relocation { segment, offset: offset as usize, bytes, shift, symbol })
    }

    pub fn symbol(&self, name: &str) -> Symbol {
        self.variables.get(name).map_or_else(|| Symbol::Code(name.to_owned()), |&(at, offset)| Symbol::Data(at, offset))
    }
}

fn malformed(cause: object::Error) -> Failure {
    Failure::bad_build(format!("the binary is malformed: {cause}"))
}
