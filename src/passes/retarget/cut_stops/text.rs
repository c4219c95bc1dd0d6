//! Finds the literal text that a stop would have printed.

use super::plan::Cut;
use crate::{
    analysis::literals::{bytes_of, possible_values},
    dialect::{c, rust},
    ir::{Opcode, Value},
};

pub fn of<'ir>(cut: Cut<'ir>) -> Option<String> {
    if let Some(assertion) = c::Assertion::at(cut.end) {
        return Some(assertion.condition);
    }
    // The text goes to the last call, or to one just before that builds the message.
    let whole = |argument: Value<'ir>| if argument.is(Opcode::ExtractValue) { argument.operand(0) } else { argument };
    let builders = cut.end.arguments().into_iter().map(whole).filter(|argument| argument.is(Opcode::Call));
    let dropped = std::iter::successors(Some(cut.start), |instruction| instruction.next());
    let last_block = cut.end.block().instructions().filter(|_| cut.end.block() != cut.start.block());
    [cut.end]
        .into_iter()
        .chain(builders)
        .chain(dropped)
        .chain(last_block)
        .find_map(passed_by)
        .or_else(|| inside(cut.end))
}

/// A library function with no parameters, such as Zig's `integerOverflow`, holds its text itself.
fn inside(call: Value<'_>) -> Option<String> {
    call.callee().filter(|_| call.argument_count() == 0)?.instructions().into_iter().find_map(passed_by)
}

/// The first text among the arguments of a call, or in a store.
fn passed_by(instruction: Value<'_>) -> Option<String> {
    let operands = match instruction.opcode()? {
        Opcode::Call if instruction.called_intrinsic().is_none() => instruction.arguments(),
        Opcode::Store => vec![instruction.operand(0)],
        _ => return None,
    };
    (0..operands.len()).find_map(|index| text_in(operands[index], operands.get(index + 1).copied()))
}

/// `length` is the next argument, which may give the length.
fn text_in(pointer: Value<'_>, length: Option<Value<'_>>) -> Option<String> {
    let only_value = |value| possible_values(value).filter(|values| values.len() == 1).map(|values| values[0]);
    let literal = only_value(Some(pointer).filter(|it| it.ty().is_pointer())?)?.as_global()?;
    let bytes = bytes_of(literal.initializer().filter(|_| literal.is_read_only() && literal.alignment() <= 1)?)?;
    let length = length.and_then(only_value).and_then(rust::text_length);
    let text = match length.and_then(|length| bytes.get(..usize::try_from(length).ok()?)) {
        Some(start) if start.len() == bytes.len() => start.to_vec(),
        _ => rust::read_template(&bytes).or_else(|| bytes.strip_suffix(&[0]).map(<[u8]>::to_vec))?,
    };
    let is_text = |text: &String| !text.is_empty() && text.chars().all(|it| !it.is_control() || it.is_whitespace());
    String::from_utf8(text).ok().filter(is_text)
}
