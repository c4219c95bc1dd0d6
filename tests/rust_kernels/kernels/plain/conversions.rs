//! Casts between every width of integer and float, and the checked, wrapping and saturating methods.
#![no_std]

include!("../entry.rs");

use core::{num::{NonZeroU8, Saturating, Wrapping}, time::Duration};

macro_rules! exercise {
    ($output:ident, $a:expr, $b:expr, $($ty:ty),*) => {$(
        let (a, b) = ($a as $ty, ($b >> ($a % 100)) as $ty);
        let results = [
            a.checked_mul(b).unwrap_or(3), a.saturating_mul(b), a.wrapping_pow(b as u32 & 7), a.checked_rem_euclid(b).unwrap_or(1),
            a.abs_diff(b) as $ty, a.reverse_bits(), a.rotate_right(b as u32), a.checked_ilog10().unwrap_or(0) as $ty,
            a.checked_shl(b as u32 & 127).unwrap_or(5), a.trailing_ones() as $ty, a.midpoint(b), (a as f32 / 4.0) as $ty,
            (Saturating(a) - Saturating(b)).0, (-Wrapping(a)).0, a.clamp(b.min(9), b.max(9)), a.swap_bytes(),
        ];
        results.iter().for_each(|&result| $output.push(result as u64 ^ (result as i128 >> 64) as u64));
    )*};
}

fn run(input: &Input, output: &mut Output) {
    let wide = |at: usize| u128::from(input.longs[at]) << 64 | u128::from(input.longs[at + 1]);
    exercise!(output, wide(0), wide(2), u8, i8, u16, i16, u32, i32, u64, i64, u128, i128);
    output.push(wide(4).isqrt() as u64);
    let time = Duration::from_nanos(input.longs[6]).saturating_mul(7) / (input.words[0] | 1);
    output.push(time.as_micros() as u64);
    output.push(NonZeroU8::new(input.bytes[0] & 3).map_or(0, |step| u64::from(input.bytes[1] / step)));
    for &word in &input.words[..8] {
        let float = f32::from_bits(word);
        output.push(float as u8 as u64 + float as i64 as u64 % 1000 + float.classify() as u64);
        output.push(float.total_cmp(&-0.0) as u64 ^ char::from_u32(word >> 11).map_or(0, |it| it.len_utf8() as u64));
    }
}
