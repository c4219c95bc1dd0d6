//! core::fmt into a buffer.
#![no_std]

include!("../entry.rs");

use core::fmt::{self, Write};

struct Buffer { bytes: [u8; 200], length: usize }

impl Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes.get_mut(self.length..self.length + text.len()).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.length += text.len();
        Ok(())
    }
}

#[derive(Debug)]
#[allow(dead_code)]
struct Point { x: i16, tag: Option<u8> }

fn run(input: &Input, out: &mut Output) {
    let mut buffer = Buffer { bytes: [0; 200], length: 0 };
    let point = Point { x: input.words[1] as i16, tag: input.bytes[0].checked_sub(128) };
    let result = write!(buffer, "{:>12}|{:#06x}|{point:?}", input.words[0], input.bytes[1]);
    out.push(result.is_ok().into());
    buffer.bytes.chunks(8).for_each(|eight| out.push(u64::from_le_bytes(eight.try_into().unwrap())));
}
