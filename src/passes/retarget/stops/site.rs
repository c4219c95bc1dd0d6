//! Finds the source line of a stop, for the status buffer and the report.

use crate::{
    ir::{Builder, Map, Opcode, Set, Value},
    mangling::demangle,
    report::PanicSite,
    session::places_of,
};

/// Where `core::panic::Location` has its line, after the file's address and length.
const LINE_OFFSET: u64 = 16;

type Position = (String, u32);

#[derive(Default)]
pub struct Sites<'ir> {
    /// For a pointer that was asked about: the `Location`s that it may name, if it can name nothing else.
    locations: Map<Value<'ir>, Option<Vec<Position>>>,
}

impl<'ir> Sites<'ir> {
    /// Adds `call` to `sites`, and gives its index there and its line, which is 0 if unknown.
    pub fn record(&mut self, builder: &Builder<'ir>, call: Value<'ir>, sites: &mut Vec<PanicSite>) -> [Value<'ir>; 2] {
        let cause = demangle(&call.called_value().name());
        // `#[track_caller]` passes a `Location` last.
        let last = call.arguments().pop().filter(|argument| argument.ty().is_pointer());
        let positions = last.and_then(|it| self.locations.entry(it).or_insert_with(|| possible_locations(it)).clone());
        let (file, line, line_value) = match (positions.as_deref(), last) {
            (Some([(file, line), others @ ..]), Some(location)) if others.iter().any(|other| other.1 != *line) => {
                let line = builder.byte_offset(location, builder.int(64, LINE_OFFSET));
                let file = others.iter().all(|other| other.0 == *file).then(|| file.clone());
                (file, None, Some(builder.load(builder.context().int(32), line)))
            }
            (Some([(file, line), ..]), _) => (Some(file.clone()), Some(*line), None),
            _ => {
                let (file, line) = assertion_position(call).or_else(|| debug_position(call)).unzip();
                (file, line, None)
            }
        };
        let function = places_of(*call.function()).remove(0).symbol;
        sites.push(PanicSite { function, file, line, cause });
        [builder.int(32, sites.len() as u64 - 1), line_value.unwrap_or(builder.int(32, line.unwrap_or(0)))]
    }
}

fn possible_locations(pointer: Value<'_>) -> Option<Vec<Position>> {
    let (mut positions, mut seen, mut pending) = (Vec::new(), Set::default(), vec![pointer]);
    while let Some(value) = pending.pop() {
        match value.opcode() {
            _ if !seen.insert(value) => {}
            Some(Opcode::Phi) => pending.extend(value.operands()),
            Some(Opcode::Select) => pending.extend(value.operands().skip(1)),
            None if value.is_argument() && !value.function().is_address_taken() => {
                let index = value.function().parameters().iter().position(|&parameter| parameter == value)?;
                pending.extend(value.function().calls().iter().map(|call| call.operand(index)));
            }
            _ => positions.push(read_location(value)?),
        }
    }
    Some(positions)
}

/// rustc writes a `Location` as the file's address, then the bytes of its length, the line and the column.
fn read_location(pointer: Value<'_>) -> Option<Position> {
    let location = pointer.as_global()?.initializer().filter(|location| location.ty().member_count() == 2)?;
    let numbers = bytes_of(location.constant_member(1)?).filter(|numbers| numbers.len() == 16)?;
    Some((text_at(location.constant_member(0)?)?, u32::from_le_bytes(numbers[8..12].try_into().ok()?)))
}

/// C's `assert` passes its condition, file and line.
fn assertion_position(call: Value<'_>) -> Option<Position> {
    let is_assertion = call.called_value().name() == "__assert_fail" && call.argument_count() == 4;
    is_assertion.then(|| Some((text_at(call.operand(1))?, call.operand(2).as_unsigned()? as u32)))?
}

fn debug_position(call: Value<'_>) -> Option<Position> {
    let frame = call.source_frames().find(|frame| frame.line != 0 && !frame.file.starts_with("/rustc/"))?;
    Some((frame.file, frame.line))
}

fn text_at(pointer: Value<'_>) -> Option<String> {
    let bytes = bytes_of(pointer.without_pointer_casts().as_global()?.initializer()?)?;
    Some(String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
}

fn bytes_of(array: Value<'_>) -> Option<Vec<u8>> {
    (0..array.ty().member_count()).map(|at| array.constant_member(at)?.as_unsigned()?.try_into().ok()).collect()
}
