//! SPIR-V as a list of instructions, to find its kernels and to mend what the back end wrote.

use crate::ir::Map;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

const OP_ENTRY_POINT: u16 = 15;
const OP_TYPE_INT: u16 = 21;
const OP_CONSTANT: u16 = 43;
const OP_CONSTANT_NULL: u16 = 46;

pub struct Spirv {
    header: [u32; HEADER_WORDS],
    instructions: Vec<Instruction>,
}

struct Instruction {
    opcode: u16,
    operands: Vec<u32>,
}

impl Spirv {
    /// `None` unless the bytes are little-endian SPIR-V.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (words, []) = bytes.as_chunks() else { return None };
        let words: Vec<_> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (&header @ [MAGIC, ..], mut rest) = words.split_first_chunk::<HEADER_WORDS>()? else { return None };
        let mut instructions = Vec::new();
        while let Some(&first) = rest.split_off_first() {
            let operands = rest.split_off(..(first as usize >> 16).checked_sub(1)?)?;
            instructions.push(Instruction { opcode: first as u16, operands: operands.to_vec() });
        }
        Some(Self { header, instructions })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut words = self.header.to_vec();
        for Instruction { opcode, operands } in &self.instructions {
            words.push((operands.len() as u32 + 1) << 16 | u32::from(*opcode));
            words.extend(operands);
        }
        to_bytes(&words)
    }

    /// The names of the kernels.
    pub fn entry_points(&self) -> Vec<String> {
        let name = |instruction: &Instruction| match (instruction.opcode, &instruction.operands[..]) {
            (OP_ENTRY_POINT, [_model, _function, name @ ..]) => Some(super::padded_name(&to_bytes(name))),
            _ => None,
        };
        self.instructions.iter().filter_map(name).collect()
    }

    /// The back end writes the integer 0 as `OpConstantNull`, but the index of a struct's field must be an
    /// `OpConstant`. That serves everywhere else too.
    pub fn spell_out_zeros(&mut self) {
        let mut integer_bits = Map::default();
        for instruction in &mut self.instructions {
            match (instruction.opcode, &instruction.operands[..]) {
                (OP_TYPE_INT, &[ty, bits, _signed]) => _ = integer_bits.insert(ty, bits),
                (OP_CONSTANT_NULL, [ty, _result]) if let Some(&bits) = integer_bits.get(ty) => {
                    instruction.opcode = OP_CONSTANT;
                    instruction.operands.extend((0..u32::div_ceil(bits, 32)).map(|_| 0));
                }
                _ => {}
            }
        }
    }
}

fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
