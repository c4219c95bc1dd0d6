//! Finds the kernels of a SPIR-V module.

const MAGIC: [u8; 4] = 0x0723_0203u32.to_le_bytes();
const HEADER_WORDS: usize = 5;
const OP_ENTRY_POINT: u16 = 15;
/// The opcode, the execution model and the function come before the name.
const WORDS_BEFORE_NAME: usize = 3;

/// The name of each `OpEntryPoint`. `None` unless the bytes are little-endian SPIR-V.
pub fn names(spirv: &[u8]) -> Option<Vec<String>> {
    let (words @ [MAGIC, ..], []) = spirv.as_chunks::<4>() else { return None };
    let mut rest = words.get(HEADER_WORDS..)?;
    let mut names = Vec::new();
    while let Some(&first) = rest.first() {
        let first = u32::from_le_bytes(first);
        let (length, opcode) = ((first >> 16) as usize, first as u16);
        let instruction;
        (instruction, rest) = rest.split_at_checked(length).filter(|_| length > 0)?;
        if opcode == OP_ENTRY_POINT {
            names.push(super::contents::text(instruction.get(WORDS_BEFORE_NAME..)?.as_flattened()));
        }
    }
    Some(names)
}
