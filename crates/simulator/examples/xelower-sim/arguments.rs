//! Kernel arguments, as they are written on the command line.

use std::{
    fs,
    io::{self, Write},
    mem,
};

use anyhow::{Context, Result, bail};
use xelower_simulator::{Arg, Launch};

pub const HELP: &str = "\
Arguments:
  buffer:DATA           a global or constant buffer
  buffer:DATA=FILE      the same, and its contents go to FILE afterwards
  buffer:DATA=print     the same, and they are printed as numbers of DATA's type (u32 for a file)
  local:BYTES           a pointer to local memory
  null                  a null pointer
  DATA                  a number, a vector or a struct

DATA:
  file:PATH             the bytes of a file
  TYPE:N,N,...          numbers of the type i8, u8, i16, u16, i32, u32, i64, u64, f32 or f64
  TYPE:NxCOUNT          one number, repeated

Example:
  xelower-sim saxpy.spv -g 4 f32:2 buffer:file:x.bin buffer:f32:0x4=print";

/// Refuses a count that is surely a mistake, before memory runs out.
const MAX_BYTES: usize = 1 << 32;

pub enum Argument<'a> {
    Plain(Arg),
    Buffer { contents: Vec<u8>, ty: &'a str, output: Option<&'a str>, index: usize },
}

impl<'a> Argument<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        Ok(match text.split_once(':') {
            None if text == "null" => Self::Plain(Arg::Null),
            Some(("local", bytes)) => Self::Plain(Arg::Local(bytes.parse()?)),
            Some(("buffer", rest)) => {
                let (source, output) = rest.rsplit_once('=').map_or((rest, None), |(source, to)| (source, Some(to)));
                let (contents, ty) = data(source)?;
                Self::Buffer { contents, ty, output, index: 0 }
            }
            _ => Self::Plain(Arg::Value(data(text)?.0)),
        })
    }

    pub fn pass(&mut self, launch: &mut Launch) {
        match self {
            Self::Plain(arg) => launch.args.push(arg.clone()),
            Self::Buffer { contents, index, .. } => {
                *index = launch.buffers.len();
                launch.args.push(Arg::Buffer(*index));
                launch.buffers.push(mem::take(contents));
            }
        }
    }

    /// Writes or prints the buffer after the launch, if that was asked for.
    pub fn deliver(&self, buffers: &[Vec<u8>]) -> Result<()> {
        match *self {
            Self::Buffer { ty, output: Some("print"), index, .. } => {
                Ok(writeln!(io::stdout(), "{}", (codec(ty)?.decode)(&buffers[index]).join(" "))?)
            }
            Self::Buffer { output: Some(path), index, .. } => {
                fs::write(path, &buffers[index]).with_context(|| format!("cannot write {path}"))
            }
            _ => Ok(()),
        }
    }
}

/// The bytes, and the type to print them as.
fn data(text: &str) -> Result<(Vec<u8>, &str)> {
    let (ty, numbers) = text.split_once(':').context("expected a form such as `i32:5`: see --help")?;
    if ty == "file" {
        return Ok((fs::read(numbers).with_context(|| format!("cannot read {numbers}"))?, "u32"));
    }
    let (encode, mut bytes) = (codec(ty)?.encode, Vec::new());
    for item in numbers.split(',') {
        let (number, count) = item.split_once('x').unwrap_or((item, "1"));
        let element = encode(number).with_context(|| format!("`{number}` is no {ty}"))?;
        let count = count.parse().ok().filter(|&count| count <= MAX_BYTES / element.len());
        bytes.extend(element.repeat(count.with_context(|| format!("`{item}` has a bad count"))?));
    }
    Ok((bytes, ty))
}

struct Codec {
    encode: fn(&str) -> Option<Vec<u8>>,
    decode: fn(&[u8]) -> Vec<String>,
}

fn codec(name: &str) -> Result<Codec> {
    macro_rules! by_name {
        ($($ty:ident)*) => {
            match name {
                $(stringify!($ty) => Ok(Codec {
                    encode: |text| Some(text.parse::<$ty>().ok()?.to_le_bytes().into()),
                    decode: |bytes| bytes.as_chunks().0.iter().map(|it| $ty::from_le_bytes(*it).to_string()).collect(),
                }),)*
                _ => bail!("unknown type `{name}`: see --help"),
            }
        };
    }
    by_name!(i8 u8 i16 u16 i32 u32 i64 u64 f32 f64)
}
