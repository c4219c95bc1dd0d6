//! The device's address space. Blocks lie far apart, so that a stray address names the block that it has left.

use crate::build::Segment;

const SLOT_BITS: u32 = 34;
/// Below it are small integers that were mistaken for pointers.
const FIRST_SLOT: u64 = 0x1000;
/// Where in its slot a block starts. The low 32 bits soon carry, which tries IGC's emulation of 64-bit addition.
const START_IN_SLOT: u64 = (1 << (SLOT_BITS - 1)) - 0x100;

/// Each thread finds a block of its own here.
pub const PRIVATE_ADDRESS: u64 = block_address(0);

const FIRST_FUNCTION: u64 = 0x4000_0000;
const FUNCTION_SPACING: u64 = 64;

const fn block_address(index: usize) -> u64 {
    ((FIRST_SLOT + index as u64) << SLOT_BITS) + START_IN_SLOT
}

/// Whether two addresses are in or near the same block.
pub fn is_same_slot(a: u64, b: u64) -> bool {
    (a ^ b) >> SLOT_BITS == 0
}

pub fn segment_address(segment: Segment) -> u64 {
    block_address(1 + segment as usize)
}

/// The launch's buffers are the first blocks to be added.
pub fn buffer_address(index: usize) -> u64 {
    block_address(1 + Segment::ALL.len() + index)
}

pub fn function_address(index: usize) -> u64 {
    FIRST_FUNCTION + index as u64 * FUNCTION_SPACING
}

pub fn function_at(address: u64) -> Option<usize> {
    let offset = address.checked_sub(FIRST_FUNCTION)?;
    offset.is_multiple_of(FUNCTION_SPACING).then_some((offset / FUNCTION_SPACING) as usize)
}

#[derive(Clone, Copy, PartialEq)]
pub enum BlockKind {
    /// Stands for the block of whichever thread accesses it.
    Private,
    Constant,
    /// Watched for races.
    Shared,
    /// Shared, by a protocol between IGC and the driver.
    Driver,
}

pub struct Block {
    pub name: String,
    pub kind: BlockKind,
    pub bytes: Vec<u8>,
}

pub struct Memory {
    pub blocks: Vec<Block>,
    /// The address that each entry of the binding table stands for.
    pub bindings: Vec<(usize, u64)>,
}

impl Memory {
    /// Takes the segments in the order of [`Segment::ALL`].
    pub fn new([constants, variables, strings]: [Vec<u8>; 3]) -> Self {
        let mut memory = Self { blocks: Vec::new(), bindings: Vec::new() };
        memory.add("private memory", BlockKind::Private, Vec::new());
        memory.add("the program's constants", BlockKind::Constant, constants);
        memory.add("the program's variables", BlockKind::Shared, variables);
        memory.add("the program's strings", BlockKind::Constant, strings);
        memory
    }

    /// Returns the block's address.
    pub fn add(&mut self, name: &str, kind: BlockKind, bytes: Vec<u8>) -> u64 {
        self.blocks.push(Block { name: name.to_owned(), kind, bytes });
        block_address(self.blocks.len() - 1)
    }

    /// The index of the block that an address is in or near, and its offset there.
    #[inline(always)]
    pub fn locate(&self, address: u64) -> Option<(usize, i64)> {
        let index = (address >> SLOT_BITS).wrapping_sub(FIRST_SLOT) as usize;
        (index < self.blocks.len()).then(|| (index, address.wrapping_sub(block_address(index)) as i64))
    }

    /// The rest of a block from an address on. Empty outside every block.
    pub fn bytes_from(&mut self, address: u64) -> &mut [u8] {
        let Some((index, offset)) = self.locate(address) else { return &mut [] };
        self.blocks[index].bytes.get_mut(offset as usize..).unwrap_or_default()
    }

    /// Moves the contents out of the block at an address.
    pub fn take(&mut self, address: u64) -> Vec<u8> {
        self.locate(address).map(|(index, _)| std::mem::take(&mut self.blocks[index].bytes)).unwrap_or_default()
    }
}

/// The handle by which bindless messages name the block at an address. It is 0 for null.
pub fn surface_handle(address: u64) -> u64 {
    (address >> SLOT_BITS).saturating_sub(FIRST_SLOT) << 6
}

pub fn surface_address(handle: u64) -> u64 {
    if handle == 0 { 0 } else { block_address((handle as u32 >> 6) as usize) }
}
