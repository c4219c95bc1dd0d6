//! Source-level types, with the sizes and alignments that clang gives them on `spirv64`.

use std::sync::Arc;

/// A type of the source language, with its size and alignment. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    kind: Arc<Kind>,
    size: u64,
    align: u64,
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Kind {
    /// No value.
    Void,
    /// An integer, a `bool` (one bit) or an enum.
    Integer { bits: u32, signed: bool },
    /// A floating-point number.
    Float(Float),
    /// A pointer or a reference.
    Pointer { address_space: u32 },
    /// A vector, or a matrix as one flat vector.
    Vector { element: Type, lanes: u32 },
    /// An array.
    Array { element: Type, length: u64 },
    /// A complex number with parts of this type.
    Complex(Type),
    /// A struct or a union.
    Record(Record),
    /// A C++ pointer to a member function, or to a data member.
    MemberPointer { to_function: bool },
    /// An atomic value of this type.
    Atomic(Type),
}

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Float {
    /// IEEE 754, 16 bits.
    Half,
    /// The upper 16 bits of a `Single`.
    BFloat,
    /// IEEE 754, 32 bits.
    Single,
    /// IEEE 754, 64 bits. `long double` is this too.
    Double,
}

/// The members of a struct or a union, and what decides how it is passed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// In the order of declaration.
    pub fields: Vec<Field>,
    /// Whether the fields overlap.
    pub is_union: bool,
    /// False for a C++ class with a non-trivial copy constructor or destructor.
    pub can_pass_in_registers: bool,
    /// Whether it is a union that is passed as its first field.
    pub transparent_union: bool,
}

/// One member of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// In bytes from the start of the record.
    pub offset: u64,
    /// Its type.
    pub ty: Type,
}

impl Type {
    fn new(kind: Kind, size: u64, align: u64) -> Self {
        Self { kind: Arc::new(kind), size, align }
    }

    /// The result of a function that has none.
    pub fn void() -> Self {
        Self::new(Kind::Void, 0, 1)
    }

    /// A truth value, in one byte.
    pub fn bool() -> Self {
        Self::unsigned(1)
    }

    /// A signed integer. Widths other than 8, 16, 32 and 64 are laid out as `_BitInt`.
    pub fn signed(bits: u32) -> Self {
        Self::integer(bits, true)
    }

    /// An unsigned integer; see [`signed`](Self::signed).
    pub fn unsigned(bits: u32) -> Self {
        Self::integer(bits, false)
    }

    fn integer(bits: u32, signed: bool) -> Self {
        let bytes = u64::from(bits.div_ceil(8));
        let align = bytes.next_power_of_two().min(8);
        Self::new(Kind::Integer { bits, signed }, bytes.next_multiple_of(align), align)
    }

    /// A floating-point number.
    pub fn float(format: Float) -> Self {
        let size = match format {
            Float::Half | Float::BFloat => 2,
            Float::Single => 4,
            Float::Double => 8,
        };
        Self::new(Kind::Float(format), size, size)
    }

    /// A pointer into an address space: 0 private, 1 global, 2 constant, 3 local or 4 generic.
    pub fn pointer(address_space: u32) -> Self {
        Self::new(Kind::Pointer { address_space }, 8, 8)
    }

    /// A vector. Its size and alignment are rounded up to a power of two, so three lanes take the room of four.
    pub fn vector(element: Self, lanes: u32) -> Self {
        let size = (element.size * u64::from(lanes)).next_power_of_two();
        Self::new(Kind::Vector { element, lanes }, size, size)
    }

    /// An array that is passed by value. C's array parameters are pointers.
    pub fn array(element: Self, length: u64) -> Self {
        let (size, align) = (element.size.saturating_mul(length), element.align);
        Self::new(Kind::Array { element, length }, size, align)
    }

    /// A complex number.
    pub fn complex(part: Self) -> Self {
        let (size, align) = (2 * part.size, part.align);
        Self::new(Kind::Complex(part), size, align)
    }

    /// A C++ pointer to a member function.
    pub fn member_function_pointer() -> Self {
        Self::new(Kind::MemberPointer { to_function: true }, 16, 8)
    }

    /// A C++ pointer to a data member. LLVM's ABI library passes it in memory; clang 22 passes `signed(64)`.
    pub fn member_data_pointer() -> Self {
        Self::new(Kind::MemberPointer { to_function: false }, 8, 8)
    }

    /// `_Atomic(value)`.
    pub fn atomic(value: Self) -> Self {
        let (size, align) = (value.size, value.align);
        Self::new(Kind::Atomic(value), size, align)
    }

    /// A struct that is laid out as C does. With no fields it has size 0; give C++'s size 1 with
    /// [`with_layout`](Self::with_layout).
    pub fn structure(fields: impl IntoIterator<Item = Self>) -> Self {
        let mut end: u64 = 0;
        Self::structure_at(fields.into_iter().map(|ty| {
            let offset = end.next_multiple_of(ty.align);
            end = offset + ty.size;
            (offset, ty)
        }))
    }

    /// A struct with no padding, aligned to one byte.
    pub fn packed_structure(fields: impl IntoIterator<Item = Self>) -> Self {
        let mut end = 0;
        let structure = Self::structure_at(fields.into_iter().map(|ty| {
            end += ty.size;
            (end - ty.size, ty)
        }));
        structure.with_layout(end, 1)
    }

    /// A struct with each field at the offset given, in any order. It has the alignment of its most aligned field.
    pub fn structure_at(fields: impl IntoIterator<Item = (u64, Self)>) -> Self {
        Self::record(fields.into_iter().map(|(offset, ty)| Field { offset, ty }).collect(), false)
    }

    /// A union.
    pub fn union(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::record(fields.into_iter().map(|ty| Field { offset: 0, ty }).collect(), true)
    }

    /// A union that is passed as its first field, as with `__attribute__((transparent_union))`.
    pub fn transparent_union(fields: impl IntoIterator<Item = Self>) -> Self {
        Self::union(fields).changing_record(|record| record.transparent_union = true)
    }

    fn record(fields: Vec<Field>, is_union: bool) -> Self {
        let align = fields.iter().map(|field| field.ty.align).max().unwrap_or(1);
        let end = fields.iter().map(|field| field.offset + field.ty.size).max().unwrap_or(0);
        let record = Record { fields, is_union, can_pass_in_registers: true, transparent_union: false };
        Self::new(Kind::Record(record), end.next_multiple_of(align), align)
    }

    /// This record as one that copying its bytes does not copy. Mark the records that hold it too.
    /// Other types stay as they are.
    #[must_use]
    pub fn non_trivial(self) -> Self {
        self.changing_record(|record| record.can_pass_in_registers = false)
    }

    fn changing_record(mut self, change: impl FnOnce(&mut Record)) -> Self {
        if let Kind::Record(record) = Arc::make_mut(&mut self.kind) {
            change(record);
        }
        self
    }

    /// This type with the size and alignment that the front end gives it, in bytes.
    ///
    /// # Panics
    /// If `align` is not a power of two.
    #[must_use]
    pub fn with_layout(self, size: u64, align: u64) -> Self {
        assert!(align.is_power_of_two(), "an alignment of {align} is not a power of two");
        Self { size, align, ..self }
    }

    /// What it is.
    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    /// In bytes, padding included.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// In bytes.
    pub fn align(&self) -> u64 {
        self.align
    }

    /// Whether this is an array, a complex number, a record or a member pointer, or an atomic of one.
    pub fn is_aggregate(&self) -> bool {
        let mut ty = self;
        while let Kind::Atomic(value) = ty.kind() {
            ty = value;
        }
        matches!(ty.kind(), Kind::Array { .. } | Kind::Complex(_) | Kind::Record(_) | Kind::MemberPointer { .. })
    }
}
