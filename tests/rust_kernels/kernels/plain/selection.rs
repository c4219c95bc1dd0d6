//! A median, sorted floats, and a sort of the output buffer itself.
#![no_std]

include!("../entry.rs");

fn run(input: &Input, out: &mut Output) {
    let mut floats = input.words.map(|word| (word as i32) as f32 / 1024.0);
    floats.sort_unstable_by(f32::total_cmp);
    floats.iter().for_each(|float| out.push(float.to_bits().into()));
    let mut bytes = input.bytes;
    out.push((*bytes.select_nth_unstable(31).1).into());
    out.push(floats.is_sorted().into());
    out.words[..40].sort_unstable_by_key(|word| word.reverse_bits());
}
