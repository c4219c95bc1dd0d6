//! Turns what kernels have left in the `printf` buffer into text, as the driver does.
//!
//! The buffer opens with the offset of its end. Each call adds the address of its format, and then a tag and a value
//! for each argument.

use crate::machine::Memory;

/// IGC's code assumes this size.
const BUFFER_BYTES: usize = 4 << 20;
/// Keeps a format such as `%999999999d` from taking all memory.
const MAX_FIELD_WIDTH: usize = 4096;

pub fn empty_buffer() -> Vec<u8> {
    let mut bytes = vec![0; BUFFER_BYTES];
    bytes[0] = 4;
    bytes
}

pub fn render(buffer: &[u8], memory: &mut Memory) -> String {
    let end = Reader(buffer).number(4).unwrap_or(0) as usize;
    let mut reader = Reader(buffer.get(4..end.min(buffer.len())).unwrap_or_default());
    let mut text = String::new();
    while render_call(&mut reader, memory, &mut text).is_some() {}
    text
}

struct Reader<'a>(&'a [u8]);

enum Value {
    /// With its size in bytes.
    Integer(u64, usize),
    Real(f64),
}

impl Reader<'_> {
    fn number(&mut self, bytes: usize) -> Option<u64> {
        Some(self.0.split_off(..bytes)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// The elements of the next argument.
    fn argument(&mut self) -> Option<Vec<Value>> {
        let tag = self.number(4)?;
        let count = if tag >= 9 { self.number(4)? as usize } else { 1 };
        let (bytes, is_real) = match tag {
            1 | 9 => (1, false),
            2 | 10 => (2, false),
            3 | 11 => (4, false),
            4 | 13 => (4, true),
            5..=7 | 12 => (8, false),
            8 | 14 => (8, true),
            _ => return None,
        };
        let element = |bits: u64| match (is_real, bytes) {
            (true, 4) => Value::Real(f32::from_bits(bits as u32).into()),
            (true, _) => Value::Real(f64::from_bits(bits)),
            (false, _) => Value::Integer(bits, bytes),
        };
        let elements = (0..count).map(|_| self.number(bytes).map(element)).collect();
        // Narrow elements are packed, but each is given four bytes.
        self.0.split_off(..count * 4usize.saturating_sub(bytes))?;
        elements
    }
}

fn string_at(address: u64, memory: &mut Memory) -> Option<String> {
    let bytes = memory.bytes_from(address);
    Some(String::from_utf8_lossy(&bytes[..bytes.iter().position(|&byte| byte == 0)?]).into_owned())
}

fn render_call(reader: &mut Reader, memory: &mut Memory, text: &mut String) -> Option<()> {
    let format = string_at(reader.number(8)?, memory)?;
    let mut rest = format.as_str();
    while let Some((plain, specification)) = rest.split_once('%') {
        text.push_str(plain);
        let end = specification.find(|letter| "diouxXfFeEgGaAcsp%".contains(letter))?;
        let conversion = Conversion::parse(&specification[..end], specification.as_bytes()[end].into());
        rest = &specification[end + 1..];
        if conversion.letter == '%' {
            text.push('%');
        } else {
            let elements: Vec<_> = reader.argument()?.iter().map(|value| conversion.apply(value, memory)).collect();
            text.push_str(&elements.join(","));
        }
    }
    text.push_str(rest);
    Some(())
}

struct Conversion<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// What `h` or `hh` cuts an integer to.
    max_bytes: usize,
    letter: char,
}

impl<'a> Conversion<'a> {
    fn parse(text: &'a str, letter: char) -> Self {
        let (flags, rest) = text.split_at(text.find(|flag| !"-+ #0".contains(flag)).unwrap_or(text.len()));
        let number = |text: &str| {
            let digits = text.split(|digit: char| !digit.is_ascii_digit()).next().unwrap_or_default();
            digits.parse().unwrap_or(0).min(MAX_FIELD_WIDTH)
        };
        let precision = rest.split_once('.').map(|(_, digits)| number(digits));
        let max_bytes = if rest.ends_with("hh") {
            1
        } else if rest.ends_with('h') {
            2
        } else {
            8
        };
        Self { flags, width: number(rest), precision, max_bytes, letter }
    }

    fn apply(&self, value: &Value, memory: &mut Memory) -> String {
        let (prefix, body, takes_zeros) = match (value, self.letter) {
            (&Value::Integer(address, _), 's') => {
                let string = string_at(address, memory).unwrap_or_else(|| "(null)".to_owned());
                (String::new(), string.chars().take(self.precision.unwrap_or(usize::MAX)).collect(), false)
            }
            (&Value::Integer(code, _), 'c') => (String::new(), char::from(code as u8).into(), false),
            (&Value::Integer(bits, bytes), _) => {
                let (prefix, digits) = self.integer(bits, bytes.min(self.max_bytes));
                (prefix.to_owned(), digits, self.precision.is_none())
            }
            (&Value::Real(real), letter) => {
                let base = if matches!(letter, 'a' | 'A') && real.is_finite() { "0x" } else { "" };
                (format!("{}{base}", self.sign(real.is_sign_negative())), self.real(real.abs()), real.is_finite())
            }
        };
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        let field = if self.flags.contains('-') {
            format!("{prefix}{body}{:padding$}", "")
        } else if self.flags.contains('0') && takes_zeros {
            format!("{prefix}{:0>padding$}{body}", "")
        } else {
            format!("{:padding$}{prefix}{body}", "")
        };
        if self.letter.is_ascii_uppercase() { field.to_ascii_uppercase() } else { field }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        if is_negative { "-" } else { ["+", " "].into_iter().find(|flag| self.flags.contains(flag)).unwrap_or("") }
    }

    fn integer(&self, bits: u64, bytes: usize) -> (&'static str, String) {
        let unused = 64 - 8 * bytes;
        let (signed, unsigned) = ((bits << unused) as i64 >> unused, bits << unused >> unused);
        let digits = self.precision.unwrap_or(1);
        let marked = |mark| if self.flags.contains('#') && unsigned != 0 { mark } else { "" };
        let (prefix, body) = match self.letter {
            'd' | 'i' => (self.sign(signed < 0), format!("{:0digits$}", signed.unsigned_abs())),
            'o' => ("", format!("{:0>digits$}", format!("{}{unsigned:o}", marked("0")))),
            'x' | 'X' => (marked("0x"), format!("{unsigned:0digits$x}")),
            'p' => ("0x", format!("{unsigned:x}")),
            _ => ("", format!("{unsigned:0digits$}")),
        };
        (prefix, if digits == 0 && unsigned == 0 { String::new() } else { body })
    }

    fn real(&self, magnitude: f64) -> String {
        if !magnitude.is_finite() {
            return if magnitude.is_nan() { "nan" } else { "inf" }.to_owned();
        }
        let scientific = |precision: usize| {
            let text = format!("{magnitude:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let precision = self.precision.unwrap_or(6);
        let letter = self.letter.to_ascii_lowercase();
        let (mut digits, suffix) =
            match (letter, scientific(if letter == 'g' { precision.max(1) - 1 } else { precision })) {
                ('a', _) => hexadecimal(magnitude, self.precision),
                ('g', (_, exponent)) if (-4..precision.max(1) as i32).contains(&exponent) => {
                    (format!("{magnitude:.*}", (precision.max(1) as i32 - 1 - exponent) as usize), String::new())
                }
                ('e' | 'g', (digits, exponent)) => (digits, format!("e{exponent:+03}")),
                _ => (format!("{magnitude:.precision$}"), String::new()),
            };
        let drops_zeros = letter == 'g' || letter == 'a' && self.precision.is_none();
        match (self.flags.contains('#'), digits.contains('.')) {
            (true, false) => digits.push('.'),
            (false, true) if drops_zeros => digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len()),
            _ => {}
        }
        digits + &suffix
    }
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    let (field, fraction) = (magnitude.to_bits() >> 52, magnitude.to_bits() & ((1 << 52) - 1));
    let exponent = if magnitude == 0.0 { 0 } else { field.max(1) as i64 - 1023 };
    let (wanted, significand) = (precision.unwrap_or(13), u64::from(field != 0) << 52 | fraction);
    let kept = wanted.min(13);
    let rounded = (significand as f64 / (1u64 << (52 - 4 * kept)) as f64).round_ties_even() as u64;
    let mut digits = format!("{rounded:00$x}", kept + 1) + &"0".repeat(wanted - kept);
    if wanted > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{exponent:+}"))
}
