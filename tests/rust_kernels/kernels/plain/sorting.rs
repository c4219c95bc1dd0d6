//! Sorting and searching with the library's algorithms, which recurse.
#![no_std]

include!("../entry.rs");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry { group: u8, weight: i16, id: u32 }

fn run(input: &Input, out: &mut Output) {
    let mut bytes = input.bytes.map(u32::from);
    bytes.sort_unstable();
    bytes.iter().for_each(|&byte| out.push(byte.into()));
    for &word in &input.words[..8] {
        out.push(match bytes.binary_search(&(word % 256)) { Ok(at) => bytes[at] as u64, Err(at) => !(at as u64) });
    }
    out.push(bytes.partition_point(|&byte| byte < 100) as u64);

    let mut entries = input.words.map(|id| Entry { group: id as u8 % 4, weight: (id >> 8) as i16, id });
    entries[..10 + input.bytes[0] as usize % 22].sort_unstable_by(|a, b| b.cmp(a));
    entries.rotate_left(input.bytes[1] as usize % 32);
    entries[3..].reverse();
    entries.iter().for_each(|entry| out.push(entry.id.into()));
}
