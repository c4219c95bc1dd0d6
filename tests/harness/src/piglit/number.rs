//! OpenCL's scalar types, between piglit's text and a buffer's bytes.

use std::ffi::CString;

use anyhow::{Result, bail, ensure};
use half::f16;

#[derive(Clone, Copy)]
pub struct Scalar {
    pub size: usize,
    is_float: bool,
}

impl Scalar {
    pub fn named(name: &str) -> Result<Self> {
        let size = match name.trim_start_matches('u') {
            "char" => 1,
            "short" | "half" => 2,
            "int" | "float" => 4,
            "long" | "double" => 8,
            _ => bail!("unknown type `{name}`"),
        };
        Ok(Self { size, is_float: matches!(name, "half" | "float" | "double") })
    }

    pub fn encode(self, word: &str) -> Result<Vec<u8>> {
        let bits = match (self.is_float, self.size) {
            (false, _) => parse_integer(word)?,
            (true, 2) => f16::from_f64(parse_float(word)?).to_bits().into(),
            (true, 4) => (parse_float(word)? as f32).to_bits().into(),
            (true, _) => parse_float(word)?.to_bits(),
        };
        Ok(bits.to_le_bytes()[..self.size].to_vec())
    }

    /// Whether two values are the same to within `tolerance`, which may count units in the last place of `a`.
    /// Any two NaNs are, and both zeros.
    pub fn close(self, a: &[u8], b: &[u8], tolerance: f64, in_ulp: bool) -> bool {
        if !self.is_float {
            let unused_bits = 64 - 8 * self.size;
            let difference = (bits(a).wrapping_sub(bits(b)) << unused_bits) as i64 >> unused_bits;
            return difference.unsigned_abs() as f64 <= tolerance;
        }
        let [a, b, next] = [bits(a), bits(b), bits(a).wrapping_add(1)].map(|bits| match self.size {
            2 => f16::from_bits(bits as u16).to_f64(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        });
        let unit = if in_ulp { (next - a).abs() } else { 1.0 };
        a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * unit
    }
}

pub fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}

fn parse_integer(word: &str) -> Result<u64> {
    let value = match word.to_lowercase().split_once("0x") {
        Some((sign, digits)) => i128::from_str_radix(&format!("{sign}{digits}"), 16)?,
        None => word.parse()?,
    };
    Ok(value as u64)
}

/// C's parser, because Rust's takes no hexadecimal floats.
fn parse_float(word: &str) -> Result<f64> {
    let text = CString::new(word)?;
    let mut end = std::ptr::null_mut();
    // SAFETY: `text` ends in a NUL, and `end` is left pointing into it.
    let (value, next) = unsafe { (libc::strtod(text.as_ptr(), &mut end), *end) };
    ensure!(next == 0, "`{word}` is no number");
    Ok(value)
}
