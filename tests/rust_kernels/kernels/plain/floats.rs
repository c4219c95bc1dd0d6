//! Float maths, with functions of the C library. Inexact results are rounded coarsely.
#![no_std]

include!("../entry.rs");

extern "C" {
    fn sqrtf(x: f32) -> f32;
    fn floorf(x: f32) -> f32;
    fn sinf(x: f32) -> f32;
    fn cosf(x: f32) -> f32;
    fn expf(x: f32) -> f32;
    fn atan2f(y: f32, x: f32) -> f32;
    fn powf(x: f32, y: f32) -> f32;
    fn frexpf(x: f32, exponent: *mut i32) -> f32;
}

#[derive(Clone, Copy)]
struct Complex { re: f32, im: f32 }

impl core::ops::Mul for Complex {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

fn run(input: &Input, out: &mut Output) {
    const EDGES: [f32; 8] = [f32::NAN, f32::INFINITY, -0.0, 0.5, -3e9, 5e9, -1.5, 255.9];
    let small = input.bytes.map(|byte| (f32::from(byte) - 128.0) / 32.0);
    let edge = EDGES[input.bytes[0] as usize % 8];
    [edge as i32 as u64, edge as u8 as u64, edge as u64, edge.classify() as u64].into_iter().for_each(|it| out.push(it));
    for exact in [edge.max(small[1]), edge.min(-7.0), small[2].clamp(-1.0, 1.0), small[3].abs().copysign(small[4]), small[5] % 0.75, small[6].signum()] {
        out.push(exact.to_bits().into());
    }
    out.push(small.iter().zip(&small[32..]).map(|(a, b)| a * b).sum::<f32>().to_bits().into());
    out.push(small.iter().copied().reduce(f32::max).unwrap().to_bits().into());
    out.push(small[7].partial_cmp(&edge).map_or(9, |order| (order as i8 + 1) as u64));
    out.push((input.longs[0] as f32).to_bits().into());
    let z = Complex { re: small[8], im: small[9] };
    out.push((z * z).re.to_bits().into());

    let mut exponent = 0;
    // SAFETY: these take any number, and the one pointer is valid.
    unsafe {
        let waves: [unsafe extern "C" fn(f32) -> f32; 2] = [sinf, cosf];
        let wave = waves[input.bytes[1] as usize % 2];
        let inexact = [sqrtf(small[10].abs()), wave(small[11]), expf(small[12]), atan2f(small[13], small[14]), powf(1.5, small[15])];
        inexact.into_iter().for_each(|value| out.push(floorf(value * 16.0 + 0.37) as i64 as u64));
        out.push(frexpf(small[16], &mut exponent).to_bits().into());
    }
    out.push(exponent as u64);
}
