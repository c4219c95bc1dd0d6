//! The numbers that the overloads are called on.

use crate::Rng;

/// The work-items, each with its own arguments.
pub const ITEMS: usize = 96;
/// Room for two of the longest vectors.
pub const SLOT_BYTES: usize = 256;

const NAMES: [&str; 11] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"];

#[rustfmt::skip]
const FLOATS: [f64; 36] = [
    0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, -0.75, 3.0, 127.5, -128.5, 255.5, 256.0, 32767.5, -32768.5,
    65504.0, 65535.5, 16777217.0, 2147483648.0, -2147483649.0, 4294967296.0, 9223372036854775808.0, -1e19, 2e19, 1e-7,
    1e-40, 1e-310, 3.4e38, 1.7e308, 1.0009765, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

/// One of OpenCL C's scalar types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar(usize);

/// Which values an argument gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    /// The limits of every type, the values next to them, and the special floats.
    Edges,
    /// Small positive numbers that grow with the argument's position, for where an edge would be undefined.
    Tame,
}

impl Scalar {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().position(|&known| known == name).map(Self)
    }

    pub fn name(self) -> &'static str {
        NAMES[self.0]
    }

    pub fn is_float(self) -> bool {
        self.0 >= 8
    }

    pub fn bytes(self) -> usize {
        if self.is_float() { 2 << (self.0 - 8) } else { 1 << (self.0 / 2) }
    }

    fn float_bits(self, value: f64) -> u64 {
        match self.bytes() {
            2 => half::f16::from_f64(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    fn edges(self) -> Vec<u64> {
        if self.is_float() {
            return FLOATS.map(|value| self.float_bits(value)).into();
        }
        let powers = [0, 1, 3, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63].into_iter().filter(|&bit| bit < 8 * self.bytes());
        let near =
            |bit: usize| [(1u64 << bit) - 1, 1 << bit, (1 << bit) + 1, (1u64 << bit).wrapping_neg(), !(1 << bit)];
        powers.flat_map(near).collect()
    }

    /// The bits of `count` numbers, with all NaNs alike.
    pub fn read(self, bytes: &[u8], count: usize) -> Vec<u64> {
        let number = |bytes: &[u8]| {
            let bits = bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
            let is_nan = self.is_float() && bits & !self.float_bits(-0.0) > self.float_bits(f64::INFINITY);
            if is_nan { u64::MAX } else { bits }
        };
        bytes.chunks(self.bytes()).take(count).map(number).collect()
    }
}

/// The values of one argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Column {
    pub scalar: Scalar,
    pub domain: Domain,
    pub position: usize,
}

impl Column {
    /// For each work-item, a slot full of numbers. A first argument meets every edge.
    pub fn bytes(self) -> Vec<u8> {
        let Self { scalar, domain, position } = self;
        let (mut bytes, mut rng, edges) = (Vec::new(), Rng::with_seed(position as u64), scalar.edges());
        for (item, lane) in (0..ITEMS).flat_map(|item| (0..SLOT_BYTES / scalar.bytes()).map(move |lane| (item, lane))) {
            let quarters = 4 * position as u64 + rng.u64(1..=4);
            let bits = match domain {
                Domain::Edges if position == 0 => edges[(item + lane) % edges.len()],
                Domain::Edges => edges[rng.usize(..edges.len())],
                Domain::Tame if scalar.is_float() => {
                    scalar.float_bits(quarters as f64 / 4.0 + f64::from(rng.u8(..8)) / 32.0)
                }
                Domain::Tame => quarters - 1,
            };
            bytes.extend(&bits.to_le_bytes()[..scalar.bytes()]);
        }
        bytes
    }
}
