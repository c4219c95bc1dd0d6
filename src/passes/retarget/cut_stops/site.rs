//! Finds the source line of a stop, for the status buffer and the report.

use super::{plan::Cut, text};
use crate::{
    analysis::{literals::possible_values, places::places_of},
    dialect::{self, Position, c, rust},
    ir::{Builder, Map, Value},
    report::PanicSite,
    target::mangling::demangle,
};

#[derive(Default)]
pub struct Sites<'ir> {
    /// For a pointer that was asked about: the places that it may name, if it can name nothing else.
    locations: Map<Value<'ir>, Option<Vec<Position>>>,
}

impl<'ir> Sites<'ir> {
    /// Adds the stop to `sites`, and gives its index there and its line, which is 0 if unknown.
    pub fn record(&mut self, builder: &Builder<'ir>, cut: Cut<'ir>, sites: &mut Vec<PanicSite>) -> [Value<'ir>; 2] {
        let call = cut.end;
        let cause = call.called_value().inline_asm_text().unwrap_or_else(|| demangle(&call.called_value().name()));
        // A place in the source is passed last.
        let is_at_hand = |argument: &Value<'ir>| cut.start == call || !argument.is_instruction();
        let last = call.arguments().pop().filter(|argument| argument.ty().is_pointer()).filter(is_at_hand);
        let positions = last.and_then(|it| self.locations.entry(it).or_insert_with(|| possible_locations(it)).clone());
        let (file, line, line_value) = match (positions.as_deref(), last) {
            (Some([(file, line), others @ ..]), Some(location)) if others.iter().any(|other| other.1 != *line) => {
                let line = builder.byte_offset(location, builder.int(64, rust::LOCATION_LINE_OFFSET));
                let file = others.iter().all(|other| other.0 == *file).then(|| file.clone());
                (file, None, Some(builder.load(builder.context().int(32), line)))
            }
            (Some([(file, line), ..]), _) => (Some(file.clone()), Some(*line), None),
            _ => {
                let (file, line) =
                    c::Assertion::at(call).map(|it| it.position).or_else(|| debug_position(call)).unzip();
                (file, line, None)
            }
        };
        let function = places_of(*call.function()).remove(0).symbol;
        sites.push(PanicSite { function, file, line, cause, message: text::of(cut) });
        [builder.int(32, sites.len() as u64 - 1), line_value.unwrap_or(builder.int(32, line.unwrap_or(0)))]
    }
}

fn possible_locations(pointer: Value<'_>) -> Option<Vec<Position>> {
    possible_values(pointer)?.into_iter().map(rust::read_location).collect()
}

fn debug_position(call: Value<'_>) -> Option<Position> {
    let frame = call.source_frames().find(|frame| frame.line != 0 && !dialect::is_library_source(&frame.file))?;
    Some((frame.file, frame.line))
}
