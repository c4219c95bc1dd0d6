//! Where a value is in the source, for messages.

use crate::{
    diagnostic::Place,
    ir::{SourceFrame, Value},
    target::mangling::{demangle, source_symbol},
};

pub fn symbol_of(at: Value<'_>) -> Value<'_> {
    at.enclosing_function().map_or(at, |function| *function)
}

/// The place of a value in the source, followed by each call that it was inlined through. Never empty.
pub fn places_of(at: Value<'_>) -> Vec<Place> {
    let symbol = symbol_of(at);
    let position = |frame: &SourceFrame| match (frame.line, frame.column) {
        (0, _) => None,
        (line, 0) => Some(format!("{}:{line}", frame.file)),
        (line, column) => Some(format!("{}:{line}:{column}", frame.file)),
    };
    let frames: Vec<_> = if at.is_instruction() { at.source_frames().collect() } else { Vec::new() };
    let inlined = frames.iter().take(frames.len().saturating_sub(1));
    let mut places: Vec<_> = inlined
        .map(|frame| Place {
            symbol: demangle(source_symbol(&frame.function)),
            source: position(frame),
            ..Place::default()
        })
        .collect();
    places.push(Place {
        symbol: demangle(source_symbol(&symbol.name())),
        is_kernel: symbol.as_function().is_some_and(|function| function.is_kernel()),
        source: frames.last().and_then(position).or(symbol.declared_at().map(|(file, line)| format!("{file}:{line}"))),
        instruction: None,
    });
    places
}
