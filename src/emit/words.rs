//! Finds the kernels in SPIR-V.

use rspirv::spirv::{MAGIC_NUMBER, Op};

const HEADER_WORDS: usize = 5;

/// The names of the entry points. `None` unless the bytes are little-endian SPIR-V.
pub fn entry_points(bytes: &[u8]) -> Option<Vec<String>> {
    let (words, []) = bytes.as_chunks() else { return None };
    let (&[magic, ..], mut rest) = words.split_first_chunk::<HEADER_WORDS>()?;
    (u32::from_le_bytes(magic) == MAGIC_NUMBER).then_some(())?;
    let mut names = Vec::new();
    while let Some(first) = rest.split_off_first().map(|&word| u32::from_le_bytes(word)) {
        let operands = rest.split_off(..(first as usize >> 16).checked_sub(1)?)?;
        if let (true, [_model, _function, name @ ..]) = (first & 0xffff == Op::EntryPoint as u32, operands) {
            names.push(super::padded_name(name.as_flattened()));
        }
    }
    Some(names)
}
