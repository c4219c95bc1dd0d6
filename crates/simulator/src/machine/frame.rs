//! The variables of a running function, and how operands read and write them.

use super::{Executed, Lanes, each_lane, fault};
use crate::{
    FailureKind,
    visa::{Location, Modifier, Operand, Region, RegisterAddress, Type, predefined},
};

/// What an indirect read outside its variable gives. It is no fault: idle lanes do it, and so does a speculated read.
const STRAY_VALUE: u64 = 0xa5c3_96e1_d2b4_87f5;

#[derive(Default)]
pub struct Frame(pub Vec<u8>);

impl Frame {
    #[inline(always)]
    fn array<const N: usize>(&self, offset: usize) -> [u8; N] {
        *self.0[offset..].first_chunk().expect("operands are checked against the frame when they are decoded")
    }

    #[inline(always)]
    pub fn u32(&self, offset: usize) -> u32 {
        u32::from_le_bytes(self.array(offset))
    }

    #[inline(always)]
    pub fn u64(&self, offset: usize) -> u64 {
        u64::from_le_bytes(self.array(offset))
    }

    #[inline(always)]
    pub fn set_u32(&mut self, offset: usize, value: u32) {
        self.0[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    }

    pub fn set_u64(&mut self, offset: usize, value: u64) {
        self.0[offset..offset + 8].copy_from_slice(&value.to_le_bytes());
    }

    /// Predefined variables are the same registers in a caller and its callee.
    pub fn copy_predefined(&mut self, other: &Self) {
        self.0[..predefined::END].copy_from_slice(&other.0[..predefined::END]);
    }

    pub fn scalar(&self, operand: &Operand) -> u64 {
        let mut value = [0];
        self.read(operand, 0, &mut value);
        value[0]
    }

    /// Fills `values`, which has an element for each lane of the instruction.
    #[inline(always)]
    pub fn read(&self, operand: &Operand, first_lane: u8, values: &mut [u64]) {
        match operand.location {
            Location::Immediate(value) => values.fill(value),
            location => match operand.ty {
                Type::U8 => self.gather(location, first_lane, values, |it| u8::from_le_bytes(it).into()),
                Type::I8 => self.gather(location, first_lane, values, |it| i8::from_le_bytes(it) as u64),
                Type::I16 => self.gather(location, first_lane, values, |it| i16::from_le_bytes(it) as u64),
                Type::I32 => self.gather(location, first_lane, values, |it| i32::from_le_bytes(it) as u64),
                Type::U16 | Type::Half | Type::Bfloat => {
                    self.gather(location, first_lane, values, |it| u16::from_le_bytes(it).into())
                }
                Type::U32 | Type::Float => {
                    self.gather(location, first_lane, values, |it| u32::from_le_bytes(it).into())
                }
                Type::U64 | Type::I64 | Type::Double => self.gather(location, first_lane, values, u64::from_le_bytes),
            },
        }
        if operand.modifier != Modifier::None {
            modify(operand, values);
        }
    }

    #[inline(always)]
    fn gather<const N: usize>(
        &self,
        location: Location,
        first_lane: u8,
        values: &mut [u64],
        extend: impl Fn([u8; N]) -> u64,
    ) {
        match location {
            Location::Scalar(offset) => values.fill(extend(self.array(offset as usize))),
            Location::Contiguous(offset) => {
                let elements = self.0[offset as usize..].as_chunks().0;
                values.iter_mut().zip(elements).for_each(|(value, element)| *value = extend(*element));
            }
            Location::Region(offset, region) => {
                let elements = self.0[offset as usize..].as_chunks().0;
                values.iter_mut().enumerate().for_each(|(lane, value)| *value = extend(elements[region.element(lane)]));
            }
            Location::Indirect { address, displacement, region, address_per_row } => {
                for (lane, value) in values.iter_mut().enumerate() {
                    let offset = self.follow_address(address, displacement, region, address_per_row, lane, N);
                    *value = extend(offset.map_or_else(|| truncate(STRAY_VALUE), |offset| self.array(offset)));
                }
            }
            Location::Predicate(offset) => {
                let bits = u64::from(self.u32(offset as usize) >> first_lane);
                values.iter_mut().enumerate().for_each(|(lane, value)| *value = bits >> lane & 1);
            }
            Location::Nibbles(bits) => {
                let is_signed = extend([0xff; N]) == u64::MAX;
                for (lane, value) in values.iter_mut().enumerate() {
                    let at_top = bits << (28 - lane % 8 * 4);
                    *value = if is_signed { (at_top as i32 >> 28) as u64 } else { u64::from(at_top >> 28) };
                }
            }
            Location::TinyFloats(bits) => {
                for (value, byte) in values.iter_mut().zip(bits.to_le_bytes().map(u64::from).into_iter().cycle()) {
                    let magnitude = if byte & 0x7f == 0 { 0 } else { ((byte & 0x7f) << 19) + ((127 - 3) << 23) };
                    *value = byte >> 7 << 31 | magnitude;
                }
            }
            Location::Immediate(value) => values.fill(value),
            Location::Null => values.fill(0),
        }
    }

    /// Writes the low bits of each value whose lane is in `lanes`.
    #[inline(always)]
    pub fn write(&mut self, operand: &Operand, first_lane: u8, lanes: u32, values: &Lanes) -> Executed {
        match operand.ty.bytes() {
            1 => self.scatter::<1>(operand.location, first_lane, lanes, values),
            2 => self.scatter::<2>(operand.location, first_lane, lanes, values),
            4 => self.scatter::<4>(operand.location, first_lane, lanes, values),
            _ => self.scatter::<8>(operand.location, first_lane, lanes, values),
        }
    }

    #[inline(always)]
    fn scatter<const N: usize>(&mut self, location: Location, first_lane: u8, lanes: u32, values: &Lanes) -> Executed {
        match location {
            Location::Contiguous(offset) => {
                let elements = self.0[offset as usize..].as_chunks_mut::<N>().0;
                if lanes & lanes.wrapping_add(1) == 0 {
                    let values = &values[..lanes.trailing_ones() as usize];
                    elements.iter_mut().zip(values).for_each(|(element, value)| *element = truncate(*value));
                } else {
                    each_lane(lanes).for_each(|lane| elements[lane] = truncate(values[lane]));
                }
            }
            Location::Region(offset, region) => {
                let elements = self.0[offset as usize..].as_chunks_mut::<N>().0;
                each_lane(lanes).for_each(|lane| elements[region.element(lane)] = truncate(values[lane]));
            }
            Location::Predicate(offset) => {
                let used = &values[..32 - lanes.leading_zeros() as usize];
                let bits = used.iter().rev().fold(0, |bits, value| bits << 1 | *value as u32 & 1);
                let kept = self.u32(offset as usize) & !(lanes << first_lane);
                self.set_u32(offset as usize, kept | (bits & lanes) << first_lane);
            }
            Location::Indirect { address, displacement, region, address_per_row } => {
                let mut strays = 0;
                for lane in each_lane(lanes) {
                    match self.follow_address(address, displacement, region, address_per_row, lane, N) {
                        Some(offset) => self.0[offset..offset + N].copy_from_slice(&truncate::<N>(values[lane])),
                        None => strays |= 1 << lane,
                    }
                }
                if strays != 0 {
                    return fault(
                        FailureKind::OutOfBounds,
                        strays,
                        "a write outside an array that is kept in registers".into(),
                    );
                }
            }
            Location::Null
            | Location::Scalar(_)
            | Location::Immediate(_)
            | Location::Nibbles(_)
            | Location::TinyFloats(_) => {}
        }
        Ok(())
    }

    /// The offset of a lane's element, if that is inside the variable whose address was taken.
    fn follow_address(
        &self,
        address: u32,
        displacement: i16,
        region: Region,
        per_row: bool,
        lane: usize,
        bytes: usize,
    ) -> Option<usize> {
        let row = if per_row { region.row(lane) } else { 0 };
        let RegisterAddress { variable, size, offset } =
            RegisterAddress::from_bits(self.u64(address as usize + row * 8));
        let offset = usize::from(offset.wrapping_add_signed(displacement)) + region.element(lane) * bytes;
        let start = variable as usize + offset;
        (offset + bytes <= size.into() && start + bytes <= self.0.len()).then_some(start)
    }
}

#[inline(always)]
fn truncate<const N: usize>(value: u64) -> [u8; N] {
    let bytes = value.to_le_bytes();
    std::array::from_fn(|index| bytes[index])
}

fn modify(operand: &Operand, values: &mut [u64]) {
    fn apply(values: &mut [u64], change: impl Fn(u64) -> u64) {
        values.iter_mut().for_each(|value| *value = change(*value));
    }
    let sign = 1 << (operand.ty.bits() - 1);
    let magnitude = |value: u64| if operand.ty.is_signed() { (value as i64).unsigned_abs() } else { value };
    match (operand.modifier, operand.ty.is_float()) {
        (Modifier::None, _) => {}
        (Modifier::Not, _) => apply(values, |value| !value),
        (Modifier::Negate, true) => apply(values, |value| value ^ sign),
        (Modifier::Absolute, true) => apply(values, |value| value & !sign),
        (Modifier::NegatedAbsolute, true) => apply(values, |value| value | sign),
        (Modifier::Negate, false) => apply(values, u64::wrapping_neg),
        (Modifier::Absolute, false) => apply(values, magnitude),
        (Modifier::NegatedAbsolute, false) => apply(values, |value| magnitude(value).wrapping_neg()),
    }
}
