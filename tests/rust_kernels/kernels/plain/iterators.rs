//! Iterator adapters and closures, in loops that the optimiser vectorises.
#![no_std]

include!("../entry.rs");

fn run(input: &Input, out: &mut Output) {
    let Input { bytes, words, longs } = input;
    out.push(bytes.iter().filter(|&&byte| byte > 127).count() as u64);
    out.push(bytes.iter().map(|&byte| u64::from(byte)).sum());
    out.push(bytes.iter().fold(0, |all, byte| all ^ byte).into());
    out.push(bytes.iter().zip(bytes.iter().rev()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>().into());
    out.push(bytes.iter().position(|&byte| byte < 9).map_or(u64::MAX, |at| at as u64));
    out.push(bytes.windows(3).filter(|three| three[0] < three[1] && three[1] > three[2]).count() as u64);
    out.push(words.iter().copied().max().unwrap().into());
    out.push(words.iter().enumerate().min_by_key(|(_, &word)| word as i16).unwrap().0 as u64);
    out.push(u64::from(words.iter().all(|&word| word > 1 << 26)) + 2 * u64::from(words.contains(&words[7])));
    for chunk in bytes.chunks(11) {
        out.push(chunk.iter().scan(1u16, |state, &byte| { *state = state.wrapping_mul(byte.into()) | 1; Some(*state) }).last().unwrap().into());
    }
    for four in bytes.chunks_exact(4).step_by(3).skip(1) {
        out.push(u32::from_be_bytes(four.try_into().unwrap()).into());
    }
    let nibbles = longs.iter().flat_map(|long| long.to_le_bytes()).flat_map(|byte| [byte >> 4, byte & 15]);
    let mut counts = [0u8; 16];
    nibbles.take_while(|&nibble| nibble != 15 || bytes[0] > 60).for_each(|nibble| counts[nibble as usize] += 1);
    out.push(u128::from_le_bytes(counts) as u64);
    let collatz = core::iter::successors(Some(u64::from(words[0]) + 1), |&n| (n > 1).then(|| if n % 2 == 0 { n / 2 } else { 3 * n + 1 }));
    out.push(collatz.count() as u64);
    let blended: [u8; 32] = core::array::from_fn(|at| bytes[at].saturating_add(bytes[at + 32]).max(17));
    blended.chunks(8).for_each(|eight| out.push(u64::from_le_bytes(eight.try_into().unwrap())));
    out.push((bytes[..20].cmp(&bytes[20..40]) as i8 + 1) as u64 + 4 * u64::from(words[..3] == words[3..6]));
}
