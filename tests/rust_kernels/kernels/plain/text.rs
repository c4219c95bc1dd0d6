//! Strings and characters, as far as the library inlines them.
#![no_std]

include!("../entry.rs");

static WORDS: [&str; 6] = ["zero", "héllo", "-1234", "日本語", "4294967296", "77"];

fn name(number: u8) -> &'static str {
    match number % 7 { 0 => "none", 1 => "one", 2 => "two", 3 => "three", 4 => "four", 5 => "five", _ => "many" }
}

fn run(input: &Input, out: &mut Output) {
    for &byte in &input.bytes[..6] {
        let word = WORDS[byte as usize % WORDS.len()];
        out.push(word.chars().rev().fold(0, |hash, letter| hash * 31 + letter as u64));
        out.push(word.char_indices().map(|(at, letter)| at * letter.len_utf8()).sum::<usize>() as u64);
        out.push(word.parse::<i32>().map_or(99, |number| number as u64));
        out.push(u64::from(word.starts_with("hé")) + 2 * u64::from(word < name(byte)) + 4 * u64::from(word == "77"));
        out.push(name(byte).bytes().map(u64::from).sum());
        out.push(word.strip_prefix('-').unwrap_or(word).len() as u64);
    }
    let mut line = input.bytes.map(|byte| b"0123456789abcDEF ,"[byte as usize % 18]);
    line[..32].make_ascii_uppercase();
    for field in line.split(|&byte| byte == b',' || byte == b' ').filter(|field| !field.is_empty()) {
        // SAFETY: the bytes are ASCII.
        let field = unsafe { core::str::from_utf8_unchecked(field) };
        out.push(u64::from_str_radix(field, 16).unwrap_or(1));
        out.push(field.eq_ignore_ascii_case("ab").into());
    }
    for &word in &input.words[..4] {
        let letter = char::from_u32(word % 0x11000).unwrap_or('?');
        out.push(letter.encode_utf8(&mut [0; 4]).bytes().fold(0, |all, byte| all << 8 | u64::from(byte)));
        out.push(letter.to_digit(36).unwrap_or(50).into());
    }
}
