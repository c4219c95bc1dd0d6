//! Decodes operands, such as `(-)V12(1,4)<8;4,2>`, `r[A0(0),16]<1,0>:d` and `0x3f:uw`.

use super::{
    Location, Modifier, Operand, Parsed, Region, RegisterAddress, Scope, Type,
    variables::{Class, Variable},
};

impl Scope<'_> {
    /// An operand that an instruction of `size` lanes reads.
    pub fn source(&self, text: &str, size: usize) -> Parsed<Operand> {
        self.operand(text, size, false)
    }

    /// An operand that an instruction of `size` lanes writes.
    pub fn result(&self, text: &str, size: usize) -> Parsed<Operand> {
        let operand = self.operand(text, size, true)?;
        match operand.location {
            Location::Immediate(_) | Location::Nibbles(_) | Location::TinyFloats(_) => Err(malformed(text)),
            _ => Ok(operand),
        }
    }

    fn operand(&self, text: &str, size: usize, is_written: bool) -> Parsed<Operand> {
        let modifiers = [
            ("(-)", Modifier::Negate),
            ("(abs)", Modifier::Absolute),
            ("(-abs)", Modifier::NegatedAbsolute),
            ("(~)", Modifier::Not),
        ];
        let modified = modifiers.into_iter().find_map(|(prefix, it)| Some((text.strip_prefix(prefix)?, it)));
        let (text, modifier) = modified.unwrap_or((text, Modifier::None));
        let operand = if text.starts_with("0x") {
            immediate(text).ok_or_else(|| malformed(text))?
        } else if text.starts_with("%null") {
            Operand::new(Location::Null, Type::U32)
        } else if let Some(indirect) = text.strip_prefix("r[") {
            self.indirect(indirect, size).ok_or_else(|| malformed(text))?
        } else if let Some(variable) = text.strip_prefix('&') {
            self.address_of_variable(variable)?
        } else {
            self.direct(text, size, is_written)?
        };
        Ok(Operand { modifier, ..operand })
    }

    fn direct(&self, text: &str, size: usize, is_written: bool) -> Parsed<Operand> {
        let (name, rest) = text.split_at(text.find(['(', '<']).unwrap_or(text.len()));
        let variable = self.variables.get(name)?;
        if variable.class == Class::Predicate {
            return Ok(Operand::new(Location::Predicate(variable.offset as u32), Type::U32));
        }
        let (start, region) = self.start_and_region(&variable, rest).ok_or_else(|| malformed(text))?;
        let last = (0..size).map(|lane| region.element(lane)).max().unwrap_or(0);
        let end = start + (last + 1) * variable.ty.bytes();
        if end > if is_written { variable.storage.1 } else { self.variables.frame_bytes() } {
            return Err(format!("`{text}` reaches past its variable"));
        }
        let location = if last == 0 && !is_written {
            Location::Scalar(start as u32)
        } else if (0..size).all(|lane| region.element(lane) == lane) {
            Location::Contiguous(start as u32)
        } else {
            Location::Region(start as u32, region)
        };
        Ok(Operand::new(location, variable.ty))
    }

    /// From `(row,column)<region>`, of which the operands of messages leave out one part or both.
    fn start_and_region(&self, variable: &Variable, text: &str) -> Option<(usize, Region)> {
        let (position, shape) = text.split_at(text.find('<').unwrap_or(text.len()));
        let position = position.trim_start_matches('(').trim_end_matches(')');
        let (row, column) = match position.split_once(',') {
            Some((row, column)) => (small(row)?, small(column)?),
            None if position.is_empty() => (0, 0),
            None => (0, small(position)?),
        };
        let region = match variable.class {
            Class::Address if small(shape.trim_matches(['<', '>']))? == 1 && variable.elements == 1 => {
                Region::strided(0)
            }
            Class::Address => Region::strided(1),
            _ if shape.is_empty() => Region::strided(0),
            _ => region(shape)?.0,
        };
        Some((variable.offset + row * self.variables.register_bytes + column * variable.ty.bytes(), region))
    }

    /// From `A0(0),16]<1,0>:d`.
    fn indirect(&self, text: &str, size: usize) -> Option<Operand> {
        let (name, rest) = text.split_once('(')?;
        let (element, rest) = rest.split_once("),")?;
        let (displacement, rest) = rest.split_once(']')?;
        let (shape, ty) = rest.split_once(':')?;
        let (region, address_per_row) = region(shape)?;
        let variable = self.variables.get(name).ok().filter(|variable| variable.class == Class::Address)?;
        let element = small(element)?;
        let last = element + if address_per_row { region.row(size - 1) } else { 0 };
        let address = (last < variable.elements).then_some((variable.offset + element * 8) as u32)?;
        let location =
            Location::Indirect { address, displacement: displacement.parse().ok()?, region, address_per_row };
        Some(Operand::new(location, Type::named(ty)?))
    }

    /// From `V12` or `V12[32]`.
    fn address_of_variable(&self, text: &str) -> Parsed<Operand> {
        let (name, offset) = text.trim_end_matches(']').split_once('[').unwrap_or((text, "0"));
        let Variable { offset: start, storage, .. } = self.variables.get(name)?;
        let address = RegisterAddress {
            variable: storage.0 as u32,
            size: (storage.1 - storage.0).try_into().map_err(|_| malformed(text))?,
            offset: (start - storage.0 + small(offset).ok_or_else(|| malformed(text))?) as u16,
        };
        Ok(Operand::new(Location::Immediate(address.to_bits()), Type::U64))
    }

    /// The offset in the frame of a message's `V12` or `V12.64`, which must have `bytes`. `None` for `%null`.
    pub fn raw(&self, text: &str, bytes: usize, is_written: bool) -> Parsed<Option<u32>> {
        let (name, offset) = text.split_once('.').unwrap_or((text, "0"));
        if name == "%null" {
            return Ok(None);
        }
        let variable = self.variables.get(name)?;
        let start = variable.offset + small(offset).ok_or_else(|| malformed(text))?;
        if start + bytes > if is_written { variable.storage.1 } else { self.variables.frame_bytes() } {
            return Err(format!("`{text}` is too small for the message"));
        }
        Ok(Some(start as u32))
    }
}

pub fn malformed(text: &str) -> String {
    format!("cannot decode `{text}`")
}

pub fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x")?, 16).ok()
}

fn small(text: &str) -> Option<usize> {
    text.parse::<u16>().ok().map(usize::from)
}

fn immediate(text: &str) -> Option<Operand> {
    let (digits, ty) = text.split_once(':').unwrap_or((text, "uq"));
    let bits = hexadecimal(digits)?;
    Some(match ty {
        "v" => Operand::new(Location::Nibbles(bits as u32), Type::I16),
        "vf" => Operand::new(Location::TinyFloats(bits as u32), Type::Float),
        "uv" => Operand::new(Location::Nibbles(bits as u32), Type::U16),
        _ => Type::named(ty).map(|ty| Operand::new(Location::Immediate(ty.extend(bits)), ty))?,
    })
}

/// From `<stride>`, `<row stride;width,stride>` or `<width,stride>`. In the last, each row has its own address.
fn region(text: &str) -> Option<(Region, bool)> {
    let text = text.strip_prefix('<')?.strip_suffix('>')?;
    let Some((rows, stride)) = text.split_once(',') else { return Some((Region::strided(text.parse().ok()?), false)) };
    let (row_stride, width) = rows.split_once(';').unwrap_or(("0", rows));
    let width = width.parse().ok().filter(|width: &u8| width.is_power_of_two())?;
    Some((Region { row_stride: row_stride.parse().ok()?, width, stride: stride.parse().ok()? }, !rows.contains(';')))
}
