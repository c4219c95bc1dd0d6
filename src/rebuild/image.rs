//! Constants as they lie in memory: bytes, and addresses that only the driver knows.

use std::{collections::BTreeMap, ops::Range};

use super::{constants::number_in, memory::alignment_at};
use crate::ir::{Builder, Module, Type, Value};

/// The most members that a constant gets here. An instruction of SPIR-V has at most 65,535 words.
pub const MOST_MEMBERS: usize = 8192;

/// What reads or writes gives `None` beyond the end, and for a part of an address.
pub struct Image<'ir> {
    module: Module<'ir>,
    bytes: Vec<u8>,
    /// By offset.
    addresses: BTreeMap<usize, Value<'ir>>,
}

impl<'ir> Image<'ir> {
    pub fn filled(module: Module<'ir>, size: usize, byte: u8) -> Self {
        Self { module, bytes: vec![byte; size], addresses: BTreeMap::new() }
    }

    /// `None` if an address does not start at a byte.
    pub fn of(module: Module<'ir>, initializer: Value<'ir>) -> Option<Self> {
        let mut image = Self::filled(module, module.size_of(initializer.ty()) as usize, 0);
        let mut pending = vec![(initializer, 0u64)];
        while let Some((constant, bit)) = pending.pop() {
            let ty = constant.ty();
            if constant.is_zero() || constant.is_undefined() {
                continue;
            }
            let constant = number_in(constant).unwrap_or(constant);
            if let Some(words) = constant.constant_words() {
                let set =
                    (0..constant.ty().primitive_bits()?).filter(|at| words[*at as usize / 64] >> (at % 64) & 1 == 1);
                set.for_each(|at| image.bytes[(bit + at) as usize / 8] |= 1 << ((bit + at) % 8));
            } else if ty.member_count() == 0 {
                (bit % 8 == 0).then(|| image.addresses.insert(bit as usize / 8, constant))?;
            } else {
                let lane_bits = ty.lanes().and_then(|_| ty.element().primitive_bits());
                for index in (0..ty.member_count()).rev() {
                    let start = lane_bits.map_or_else(|| 8 * module.member_offset(ty, index), |bits| bits * index);
                    pending.push((constant.constant_member(index)?, bit + start));
                }
            }
        }
        Some(image)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn has_addresses(&self) -> bool {
        !self.addresses.is_empty()
    }

    pub fn part(&self, offset: usize, size: usize) -> Option<Self> {
        let range = self.whole_range(offset, size)?;
        let addresses = self.addresses.range(range.clone()).map(|(at, &address)| (at - offset, address)).collect();
        Some(Self { module: self.module, bytes: self.bytes[range].to_vec(), addresses })
    }

    pub fn write(&mut self, offset: usize, part: &Self) -> Option<()> {
        let range = self.range(offset, part.bytes.len())?;
        // What is left of an address is no number that a program may rely on.
        let overwritten: Vec<_> = self.overlapping(&range).map(|covered| covered.start).collect();
        overwritten.iter().for_each(|start| _ = self.addresses.remove(start));
        self.bytes[range].copy_from_slice(&part.bytes);
        self.addresses.extend(part.addresses.iter().map(|(at, &address)| (at + offset, address)));
        Some(())
    }

    /// `builder` only folds constants.
    pub fn read(&self, builder: &Builder<'ir>, offset: usize, ty: Type<'ir>) -> Option<Value<'ir>> {
        if ty.is_aggregate() || ty.lanes().is_some() {
            (ty.is_aggregate() || ty.element().primitive_bits().is_none_or(|bits| bits % 8 == 0)).then_some(())?;
            let member = |at| self.read(builder, offset + self.module.member_offset(ty, at) as usize, ty.member(at));
            return Some(ty.constant_aggregate(&(0..ty.member_count()).map(member).collect::<Option<Vec<_>>>()?));
        }
        let bits = ty.primitive_bits().or(ty.space().map(|space| self.module.pointer_bits(space).into()))?;
        let range = self.whole_range(offset, bits.div_ceil(8) as usize)?;
        if let Some(covered) = self.overlapping(&range).next() {
            return (covered == range).then(|| builder.reinterpret(self.addresses[&offset], ty));
        }
        let words: Vec<_> = self.bytes[range].chunks(8).map(little_endian).collect();
        Some(builder.reinterpret(ty.context().int(bits as u32).constant_from_words(&words), ty))
    }

    fn range(&self, offset: usize, size: usize) -> Option<Range<usize>> {
        Some(offset..offset.checked_add(size).filter(|&end| end <= self.bytes.len())?)
    }

    fn whole_range(&self, offset: usize, size: usize) -> Option<Range<usize>> {
        let is_whole =
            |range: &Range<usize>| self.overlapping(range).all(|it| range.start <= it.start && it.end <= range.end);
        self.range(offset, size).filter(is_whole)
    }

    /// Where the addresses are that have a byte in `range`, the last first.
    fn overlapping(&self, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let earlier = self.addresses.range(..range.end).rev();
        let covered = earlier.map(|(&at, address)| at..at + self.module.size_of(address.ty()) as usize);
        covered.take_while(|covered| covered.end > range.start)
    }

    /// The whole as a constant, made of integers no wider than `word` and of the addresses.
    pub fn constant(&self, word: Type<'ir>) -> Value<'ir> {
        let (mut pieces, mut end) = (Vec::new(), 0);
        for (&offset, &address) in &self.addresses {
            pieces.extend(self.arrays(&self.bytes[end..offset], word));
            pieces.push(address);
            end = offset + self.module.size_of(address.ty()) as usize;
        }
        pieces.extend(self.arrays(&self.bytes[end..], word));
        let packed = |fields: &[Value<'ir>]| {
            let types: Vec<_> = fields.iter().map(|field| field.ty()).collect();
            word.context().structure(&types, true).constant_aggregate(fields)
        };
        while pieces.len() > 1 {
            pieces = pieces.chunks(MOST_MEMBERS).map(packed).collect();
        }
        pieces[0]
    }

    fn arrays(&self, bytes: &[u8], word: Type<'ir>) -> Vec<Value<'ir>> {
        let size = alignment_at(self.module.size_of(word), bytes.len() as u64) as usize;
        let word = word.context().int(8 * size as u32);
        let array = |bytes: &[u8]| {
            let words: Vec<_> = bytes.chunks(size).map(|bytes| word.constant(little_endian(bytes))).collect();
            word.array(words.len() as u64).constant_aggregate(&words)
        };
        bytes.chunks(size * MOST_MEMBERS).map(array).collect()
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}
