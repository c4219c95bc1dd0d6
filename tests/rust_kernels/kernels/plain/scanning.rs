//! Splitting and searching text, for which rustc calls scanning loops of `core`.
#![no_std]

include!("../entry.rs");

fn run(input: &Input, out: &mut Output) {
    let line = input.bytes.map(|byte| b"0123456789abcdefghijklmnop ,"[byte as usize % 28]);
    // SAFETY: the bytes are ASCII.
    let line = unsafe { core::str::from_utf8_unchecked(&line[..input.bytes[0] as usize % 65]) };
    line.split(',').for_each(|field| out.push(field.parse().unwrap_or(field.chars().count() as u64)));
    [line.find('a'), line.rfind(' ')].into_iter().for_each(|at| out.push(at.map_or(99, |at| at as u64)));
    out.push(input.bytes.contains(&7).into());
    let long = ["", "naïve café, 日本語, and enough more to be counted in words"][input.bytes[1] as usize % 2];
    out.push(long.chars().count() as u64);
}
