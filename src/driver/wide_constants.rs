//! Mends the integers that LLVM 22 misreads in Zig's bitcode.
//!
//! Zig has its own writer, which puts a constant of over 64 bits in a record for 64 if it fits as an unsigned number.
//! LLVM's reader used to extend that with zeros, and now extends its sign: the `u128` 2^64 - 1 becomes 2^128 - 1.

use crate::{
    diagnostic::Diagnostic,
    ir::{self, Map, Module, Opcode, Record, Set, Value},
};

/// The codes of the records, among those for types and among those for constants.
const NOT_TYPES: [u32; 2] = [1, 19];
const INTEGER_TYPE: u32 = 7;
const SET_TYPE: u32 = 1;
const INTEGER: u32 = 4;
const WIDE_INTEGER: u32 = 5;

pub fn mend<'ir>(module: Module<'ir>, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
    let (meant, genuine) = find(module, bytes);
    if meant.is_empty() {
        return Ok(());
    }
    let mut cases = module.instructions().filter(|it| it.is(Opcode::Switch)).flat_map(Value::switch_cases);
    let operands = module.instructions().flat_map(Value::operands).filter(|operand| operand.is_constant());
    let constants = operands.chain(module.globals().into_iter().filter_map(|variable| variable.initializer()));
    let is_ambiguous = |leaf: Value<'ir>| meant.contains_key(&leaf) && genuine.contains(&leaf);
    if constants.flat_map(Value::constant_leaves).any(is_ambiguous) || cases.any(|(case, _)| meant.contains_key(&case))
    {
        let message = format!("LLVM misreads a wide integer in `{name}`, as Zig wrote it");
        return Err(Diagnostic::error(message).help("give xelower the text from `-femit-llvm-ir`"));
    }
    let mut done = Map::default();
    let mut mended = |constant: Value<'ir>| {
        constant.rewrite_constant(&mut done, |old, operands| match operands {
            [] => meant.get(&old).copied().unwrap_or(old),
            _ => old.constant_with_operands(operands, old.ty()),
        })
    };
    for variable in module.globals() {
        variable.initializer().inspect(|&old| variable.set_initializer(mended(old)));
    }
    for instruction in module.instructions() {
        for (index, old) in instruction.operands().enumerate().filter(|(_, old)| old.is_constant()) {
            instruction.set_operand(index, mended(old));
        }
    }
    Ok(())
}

/// What each misread constant stands for, and the wide constants that are as they seem.
fn find<'ir>(module: Module<'ir>, bytes: &[u8]) -> (Map<Value<'ir>, Value<'ir>>, Set<Value<'ir>>) {
    let (mut meant, mut genuine) = (Map::default(), Set::default());
    let (mut widths, mut wide_type) = (Vec::new(), None);
    let records = if ir::llvm_version()[0] < 22 { Vec::new() } else { ir::records_of_constants(bytes, c"zig") };
    for Record { is_type, code, fields } in records {
        // The sign is in the lowest bit, and -0 stands for the least number.
        let word = |field: u64| match (field >> 1, field & 1) {
            (0, 1) => 1 << 63,
            (size, 1) => size.wrapping_neg(),
            (size, _) => size,
        };
        match (code, &fields[..], wide_type) {
            _ if is_type && NOT_TYPES.contains(&code) => {}
            _ if is_type => widths.push(fields.first().copied().filter(|_| code == INTEGER_TYPE)),
            (SET_TYPE, &[index], _) => {
                let width = widths.get(index as usize).copied().flatten().filter(|&width| width > 64);
                wide_type = width.map(|width| module.context().int(width as u32));
            }
            (INTEGER, &[field], Some(ty)) if (word(field) as i64) < 0 => {
                meant.insert(ty.constant(word(field) as i64), ty.constant(word(field)));
            }
            (WIDE_INTEGER, [_, ..], Some(ty)) => {
                genuine.insert(ty.constant_from_words(&Vec::from_iter(fields.iter().map(|&field| word(field)))));
            }
            _ => {}
        }
    }
    (meant, genuine)
}
