//! The operands of decoded instructions.

/// The type of an operand's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    Half,
    Bfloat,
    Float,
    Double,
}

impl Type {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "ub" => Self::U8,
            "b" => Self::I8,
            "uw" => Self::U16,
            "w" => Self::I16,
            "ud" => Self::U32,
            "d" => Self::I32,
            "uq" => Self::U64,
            "q" => Self::I64,
            "hf" => Self::Half,
            "bf" => Self::Bfloat,
            "f" => Self::Float,
            "df" => Self::Double,
            _ => return None,
        })
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::Half | Self::Bfloat => 2,
            Self::U32 | Self::I32 | Self::Float => 4,
            Self::U64 | Self::I64 | Self::Double => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Bfloat | Self::Float | Self::Double)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The low bits of `value` that the type has, extended by its sign if it is a signed integer.
    pub fn extend(self, value: u64) -> u64 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((value << unused) as i64 >> unused) as u64 } else { value << unused >> unused }
    }
}

/// Which element each lane takes: rows of `width` elements, with both strides counted in elements.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub row_stride: u8,
    /// A power of two.
    pub width: u8,
    pub stride: u8,
}

impl Region {
    pub fn strided(stride: u8) -> Self {
        Self { row_stride: stride, width: 1, stride: 0 }
    }

    pub fn row(self, lane: usize) -> usize {
        lane >> self.width.trailing_zeros()
    }

    pub fn element(self, lane: usize) -> usize {
        let column = lane & (usize::from(self.width) - 1);
        self.row(lane) * usize::from(self.row_stride) + column * usize::from(self.stride)
    }
}

/// Where an operand's elements are. An offset is a byte in the function's frame.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    Null,
    /// Already extended.
    Immediate(u64),
    /// Eight integers of four bits.
    Nibbles(u32),
    /// Four floats of eight bits: a sign, an exponent of three bits with a bias of 3, and a fraction.
    TinyFloats(u32),
    /// The same element in every lane.
    Scalar(u32),
    Contiguous(u32),
    Region(u32, Region),
    /// Through the address variable at `address`: one of its elements, or one for each row.
    Indirect {
        address: u32,
        displacement: i16,
        region: Region,
        address_per_row: bool,
    },
    /// A bit for each lane.
    Predicate(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    None,
    Negate,
    Absolute,
    NegatedAbsolute,
    Not,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub location: Location,
    pub ty: Type,
    pub modifier: Modifier,
}

impl Operand {
    pub fn new(location: Location, ty: Type) -> Self {
        Self { location, ty, modifier: Modifier::None }
    }
}

/// The element of an address variable. In hardware it is an offset of 16 bits into the register file. Here it also
/// holds the bounds of the variable, as variables have no registers yet and one's neighbours mean nothing.
#[derive(Clone, Copy)]
pub struct RegisterAddress {
    pub variable: u32,
    pub size: u16,
    pub offset: u16,
}

impl RegisterAddress {
    pub fn from_bits(bits: u64) -> Self {
        Self { variable: (bits >> 32) as u32, size: (bits >> 16) as u16, offset: bits as u16 }
    }

    pub fn to_bits(self) -> u64 {
        u64::from(self.variable) << 32 | u64::from(self.size) << 16 | u64::from(self.offset)
    }
}
