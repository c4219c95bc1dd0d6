//! The string functions that the library does not inline.
#![no_std]

include!("../entry.rs");

fn run(input: &Input, out: &mut Output) {
    out.push(core::str::from_utf8(&input.bytes).map_or_else(|error| error.valid_up_to(), str::len) as u64);
    let line = input.bytes.map(|byte| b"0123456789.e- ,a"[byte as usize % 16]);
    let line = core::str::from_utf8(&line).unwrap();
    for field in line.split(',').flat_map(str::split_whitespace) {
        out.push(field.parse::<f32>().map_or(1, |number| number.to_bits().into()));
    }
    out.push(line.chars().count() as u64);
    out.push(line.find("e-").map_or(99, |at| at as u64));
    out.push(line.trim_matches(char::is_numeric).len() as u64);
    let letter = char::from_u32(input.words[0] % 0x500).unwrap();
    letter.to_uppercase().for_each(|upper| out.push(u64::from(upper) + u64::from(upper.is_alphabetic())));
}
