//! Calls functions that only `core` itself defines, so that has to be linked.
#![no_std]

include!("../entry.rs");

fn run(input: &Input, out: &mut Output) {
    let line = input.bytes.map(|byte| b"0123456789,, "[byte as usize % 13]);
    for field in core::str::from_utf8(&line).unwrap().split(',') {
        out.push(field.trim().parse().unwrap_or(field.chars().count() as u64));
    }
}
