//! One `arg_in` or `arg_out` line, such as `0 buffer float4[2] repeat 1.5 tolerance 0.01`.

use anyhow::{Context, Result, bail, ensure};
use cl3::{ext, memory};

use super::number::{Scalar, bits};
use crate::{Image, Launch, Sampler};

pub struct Argument<'a> {
    pub index: usize,
    /// `buffer`, `image`, `sampler`, or nothing for a plain value.
    kind: &'a str,
    /// The words after the kind: a type, values, then pairs of a property and its value.
    words: Vec<&'a str>,
}

/// An argument's numbers. The fourth lane of a three-lane vector is `None`, as is all of `NULL`.
struct Data {
    scalar: Scalar,
    elements: Vec<Option<Vec<u8>>>,
}

impl Data {
    fn bytes(&self) -> Vec<u8> {
        let padding = vec![0; self.scalar.size];
        self.elements.iter().flat_map(|bytes| bytes.as_ref().unwrap_or(&padding)).copied().collect()
    }
}

impl<'a> Argument<'a> {
    pub fn parse(line: &'a str) -> Result<Self> {
        let mut words = line.split_whitespace().peekable();
        let index = words.next().context("no argument index")?.parse()?;
        let kind = words.next_if(|word| matches!(*word, "buffer" | "image" | "sampler"));
        Ok(Self { index, kind: kind.unwrap_or_default(), words: words.collect() })
    }

    /// Adds an input to the launch.
    pub fn pass(&self, launch: Launch) -> Result<Launch> {
        match self.kind {
            "sampler" => Ok(launch.sampler(self.sampler()?)),
            "buffer" if self.words.contains(&"NULL") => Ok(launch.local(self.data()?.bytes().len())),
            _ => self.pass_bytes(launch, self.data()?.bytes()),
        }
    }

    /// Adds an output that is no input. Like piglit's, it starts with no defined contents: here a
    /// pattern, so that a lost store of zero shows.
    pub fn pass_blank(&self, launch: Launch) -> Result<Launch> {
        self.pass_bytes(launch, vec![0xcd; self.data()?.bytes().len()])
    }

    fn pass_bytes(&self, launch: Launch, bytes: Vec<u8>) -> Result<Launch> {
        Ok(match self.kind {
            "buffer" => launch.buffer(&bytes),
            "image" => launch.image(self.image(bytes)?),
            _ => launch.bytes(&bytes),
        })
    }

    /// `Err` unless `actual` is this output.
    pub fn compare(&self, actual: &[u8]) -> Result<()> {
        let Data { scalar, elements } = self.data()?;
        let tolerance = self.property("tolerance").unwrap_or("0").parse()?;
        for (position, (expected, actual)) in elements.iter().zip(actual.chunks(scalar.size)).enumerate() {
            let Some(expected) = expected else { continue };
            ensure!(
                scalar.close(expected, actual, tolerance, self.words.contains(&"ulp")),
                "element {position} of argument {} is {:#x}, not {:#x}",
                self.index,
                bits(actual),
                bits(expected)
            );
        }
        Ok(())
    }

    fn property(&self, name: &str) -> Result<&'a str> {
        let pair = self.words.windows(2).find(|pair| pair[0] == name);
        Ok(pair.with_context(|| format!("argument {} has no {name}", self.index))?[1])
    }

    fn data(&self) -> Result<Data> {
        let (ty, rest) = self.words.split_first().context("no argument type")?;
        let (ty, count) = match ty.split_once('[') {
            Some((ty, count)) => (ty, count.trim_end_matches(']').parse()?),
            None if self.kind == "image" => {
                let (width, height) = self.image_size()?;
                (*ty, width * height)
            }
            None => (*ty, 1),
        };
        let name = ty.trim_end_matches(|c: char| c.is_ascii_digit());
        let (scalar, lanes) = (Scalar::named(name)?, ty[name.len()..].parse().unwrap_or(1usize));

        let values = rest
            .iter()
            .take_while(|word| **word != "tolerance" && !word.starts_with("image_"))
            .filter(|word| !matches!(**word, "repeat" | "NULL"))
            .map(|word| scalar.encode(word))
            .collect::<Result<Vec<_>>>()?;
        ensure!(
            values.len() == count * lanes || matches!(rest.first(), Some(&"repeat" | &"NULL")),
            "argument {} has {} values, not {}",
            self.index,
            values.len(),
            count * lanes
        );
        let mut values = values.into_iter().cycle();
        let stride = lanes.next_power_of_two();
        let elements = (0..count * stride).map(|at| if at % stride < lanes { values.next() } else { None });
        Ok(Data { scalar, elements: elements.collect() })
    }

    fn image_size(&self) -> Result<(usize, usize)> {
        Ok((self.property("image_width")?.parse()?, self.property("image_height")?.parse()?))
    }

    fn image(&self, pixels: Vec<u8>) -> Result<Image> {
        let channel_type = match self.property("image_channel_data_type")? {
            "FLOAT" => memory::CL_FLOAT,
            "SIGNED_INT8" => memory::CL_SIGNED_INT8,
            "UNSIGNED_INT8" => memory::CL_UNSIGNED_INT8,
            other => bail!("unknown channel type {other}"),
        };
        let (width, height) = self.image_size()?;
        Ok(Image { channel_type, width, height, pixels })
    }

    fn sampler(&self) -> Result<Sampler> {
        let mode = |name| match self.property(name)? {
            "NONE" => Ok(ext::CL_ADDRESS_NONE),
            "CLAMP_TO_EDGE" => Ok(ext::CL_ADDRESS_CLAMP_TO_EDGE),
            "NEAREST" => Ok(ext::CL_FILTER_NEAREST),
            "LINEAR" => Ok(ext::CL_FILTER_LINEAR),
            other => bail!("unknown {name} {other}"),
        };
        Ok(Sampler {
            normalized: self.property("normalized_coords")? == "1",
            addressing: mode("addressing_mode")?,
            filter: mode("filter_mode")?,
        })
    }
}
