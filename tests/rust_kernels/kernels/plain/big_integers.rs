//! 128-bit arithmetic, and a 256-bit integer on top of it.
#![no_std]

include!("../entry.rs");

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct U256([u64; 4]);

impl core::ops::Mul for U256 {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        let mut product = Self::default();
        for i in 0..4 {
            let mut carry = 0u128;
            for j in 0..4 - i {
                carry += u128::from(self.0[i]) * u128::from(other.0[j]) + u128::from(product.0[i + j]);
                product.0[i + j] = carry as u64;
                carry >>= 64;
            }
        }
        product
    }
}

impl U256 {
    fn divide(&mut self, divisor: u64) -> u64 {
        self.0.iter_mut().rev().fold(0, |rest, limb| {
            let part = u128::from(rest) << 64 | u128::from(*limb);
            *limb = (part / u128::from(divisor)) as u64;
            (part % u128::from(divisor)) as u64
        })
    }
}

struct Account { open: bool, balance: i128, branch: u16 }

#[inline(never)]
fn total(accounts: &[Account]) -> i128 {
    accounts.iter().filter(|it| it.open).fold(0, |sum, it| sum.saturating_add(it.balance / i128::from(it.branch | 1)))
}

fn run(input: &Input, out: &mut Output) {
    let longs = input.longs;
    let mut push_wide = |value: u128| [value as u64, (value >> 64) as u64].into_iter().for_each(|half| out.push(half));
    let (a, b) = (u128::from(longs[0]) << 64 | u128::from(longs[1]), u128::from(longs[2]) << (longs[3] % 64));
    push_wide(a.wrapping_mul(b));
    push_wide(a.checked_mul(b >> 100).unwrap_or(7));
    push_wide(a.checked_rem(b).unwrap_or(0));
    push_wide((a as i128).wrapping_div_euclid(-(b as i128 >> 3) | 1) as u128);
    push_wide(a.rotate_left(input.words[0]).swap_bytes() ^ u128::from(b.leading_zeros() + a.count_ones()));
    push_wide(a.isqrt() + u128::from(a.ilog10()));
    push_wide(3u128.wrapping_pow(input.words[1] % 200));
    push_wide(((b >> 2) as f32 * 1.5) as u128);
    let accounts = longs.map(|long| Account { open: long & 1 == 0, balance: (long as i64 as i128) << 60, branch: (long >> 8) as u16 });
    push_wide(total(&accounts) as u128);

    let mut product = U256(longs[..4].try_into().unwrap()) * U256(longs[4..].try_into().unwrap());
    while product != U256::default() {
        out.push(product.divide(10u64.pow(18)));
    }
}
