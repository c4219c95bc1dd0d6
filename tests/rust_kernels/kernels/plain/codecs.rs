//! Base64, run lengths, varints and bit sets, over byte slices and packed records.
#![no_std]

include!("../entry.rs");

#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed)]
struct Record { tag: u8, value: u32, extra: [u16; 3], big: u128 }

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> { Run(u8, usize), Literal(&'a [u8]), End }

fn base64(bytes: &[u8], text: &mut [u8]) -> usize {
    const LETTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (three, four) in bytes.chunks(3).zip(text.chunks_exact_mut(4)) {
        let mut padded = [0; 4];
        padded[1..=three.len()].copy_from_slice(three);
        let bits = u32::from_be_bytes(padded);
        for (at, letter) in four.iter_mut().enumerate() {
            *letter = if at > three.len() { b'=' } else { LETTERS[(bits >> (18 - 6 * at) & 63) as usize] };
        }
    }
    bytes.len().div_ceil(3) * 4
}

fn varint(bytes: &mut impl Iterator<Item = u8>) -> Result<u64, Option<u32>> {
    let mut value = 0;
    for shift in (0..35).step_by(7) {
        let byte = bytes.next().ok_or(None)?;
        value |= u64::from(byte & 127) << shift;
        if byte < 128 {
            return Ok(value);
        }
    }
    Err(Some(value as u32))
}

fn run(input: &Input, output: &mut Output) {
    let mut text = [0; 88];
    let length = base64(&input.bytes[..input.words[0] as usize % 64], &mut text);
    text[..length].make_ascii_uppercase();
    text.copy_within(3..40, input.words[1] as usize % 30);
    text[5..77].reverse();
    text.chunks_exact(8).for_each(|eight| output.push(u64::from_le_bytes(eight.try_into().unwrap())));
    output.push(text.windows(2).filter(|pair| pair[0] < pair[1]).count() as u64);
    output.push(text.iter().rposition(u8::is_ascii_digit).unwrap_or(99) as u64);

    let coarse = input.bytes.map(|byte| byte >> 7);
    let tokens = coarse.chunk_by(|a, b| a == b).map(|run| if run.len() > 2 { Token::Run(run[0], run.len()) } else { Token::Literal(run) });
    let mut tokens = tokens.chain([Token::End]).peekable();
    while let Some(token) = tokens.next() {
        output.push(match token {
            Token::Run(byte, length) => u64::from(byte) << length,
            Token::Literal([only]) => u64::from(*only),
            other => 7 + u64::from(tokens.peek() == Some(&other)),
        });
    }
    let mut bytes = input.bytes.iter().copied();
    (0..30).for_each(|_| output.push(varint(&mut bytes).unwrap_or_else(|rest| rest.map_or(1, u64::from))));

    let records: [Record; 2] = unsafe { core::ptr::read_unaligned(input.bytes[3..].as_ptr().cast()) };
    let mut chosen = records[input.words[2] as usize & 1];
    chosen.big = chosen.big.rotate_left(chosen.value) ^ u128::from(chosen.extra[usize::from(chosen.tag) % 3]);
    output.push((chosen.big >> 40) as u64 + u64::from(chosen == records[0]));
    let flags = input.bytes.map(|byte| byte % 3 == 0);
    output.push(flags.iter().enumerate().fold(0, |all, (at, &flag)| all | u64::from(flag) << at));
}
