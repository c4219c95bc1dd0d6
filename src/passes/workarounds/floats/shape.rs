//! What IGC may come to see in a value, once it has simplified the code around it.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::ir::{Type, Value};

/// A set of possibilities. Integers and pointers have one too, since they carry floats and address tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape(u64);

pub const NOTHING: Shape = Shape(0);

// The constants that a value may turn out to be.
pub const ZERO: Shape = Shape(1 << 0);
pub const MINUS_ZERO: Shape = Shape(1 << 1);
pub const ONE: Shape = Shape(1 << 2);
pub const MINUS_ONE: Shape = Shape(1 << 3);
/// The greatest value of an integer type.
pub const LIMIT: Shape = Shape(1 << 4);
pub const OTHER_POSITIVE: Shape = Shape(1 << 5);
pub const OTHER_NEGATIVE: Shape = Shape(1 << 6);

pub const ANY_ZERO: Shape = Shape(ZERO.0 | MINUS_ZERO.0);
pub const UNIT: Shape = Shape(ONE.0 | MINUS_ONE.0);
pub const NEGATIVE: Shape = Shape(MINUS_ZERO.0 | MINUS_ONE.0 | OTHER_NEGATIVE.0);
pub const CONSTANT: Shape = Shape((1 << 7) - 1);
/// A constant that IGC works out. Few operations can give -0, so those add it themselves.
pub const FOLDED: Shape = Shape(CONSTANT.0 & !MINUS_ZERO.0);

// The instructions that it may turn out to be.
pub const UNKNOWN: Shape = Shape(1 << 7);
/// Made by a shield.
pub const HIDDEN: Shape = Shape(1 << 8);
/// An argument, a cast or a negation, which IGC moves to the right side of a comparison.
pub const SIMPLE: Shape = Shape(1 << 9);
/// A `select`, or something that can become one.
pub const CHOICE: Shape = Shape(1 << 10);
pub const NEGATION: Shape = Shape(1 << 11);
/// `x + C`
pub const OFFSET: Shape = Shape(1 << 12);
/// `1 - x`
pub const COMPLEMENT: Shape = Shape(1 << 13);
pub const PRODUCT: Shape = Shape(1 << 14);
/// `y * (1 - x)`
pub const WEIGHTED: Shape = Shape(1 << 15);
/// `x * y + z`
pub const SUM_OF_PRODUCT: Shape = Shape(1 << 16);
/// A division that has to be correctly rounded.
pub const QUOTIENT: Shape = Shape(1 << 17);
pub const ROOT: Shape = Shape(1 << 18);
pub const FLOOR: Shape = Shape(1 << 19);
/// A wider float, rounded to `half`.
pub const NARROWED: Shape = Shape(1 << 20);
pub const NARROWED_PRODUCT: Shape = Shape(1 << 21);
/// `maxnum(x, 0)`
pub const AT_LEAST_ZERO: Shape = Shape(1 << 22);
/// `minnum(x, 1)`
pub const AT_MOST_ONE: Shape = Shape(1 << 23);
/// `minnum(x, LIMIT)`, with or without a `maxnum` after it.
pub const CAPPED: Shape = Shape(1 << 24);
/// `maxnum(minnum(x, LIMIT), C)`
pub const CAPPED_FIRST: Shape = Shape(1 << 25);
/// Taken from another lane of the sub-group.
pub const SHUFFLED: Shape = Shape(1 << 26);

/// The constants, as one arm of a choice that stays: see [`Shape::as_arm`].
pub const ANY_ARM: Shape = CONSTANT.as_arm();

/// A larger constant is taken to hold every number.
const MOST_MEMBERS: u64 = 1 << 12;

pub fn is_float(ty: Type<'_>) -> bool {
    ty.scalar().float_bits().is_some()
}

impl Shape {
    /// Whether it may be any of these.
    pub fn may_be(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    /// This if the condition holds, and otherwise nothing.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { NOTHING }
    }

    /// Its constants, each as an arm of a choice.
    pub const fn as_arm(self) -> Self {
        Self((self.0 & CONSTANT.0) << 32)
    }

    /// Its constants, whether as the whole value or as an arm.
    pub fn or_arm(self) -> Self {
        self | self.as_arm()
    }

    /// The constants that the arms of its choice may be.
    pub fn arms(self) -> Self {
        Self(self.0 >> 32) & CONSTANT
    }

    /// The lanes that may hold its constants, a bit for each. A scalar has all or none.
    pub fn lanes(self) -> u16 {
        (self.0 >> 48) as u16
    }

    /// With its constants in just these lanes.
    pub fn in_lanes(self, lanes: u16) -> Self {
        let (constants, rest) = (CONSTANT | ANY_ARM, Self(self.0 << 16 >> 16));
        if lanes != 0 && self.may_be(constants) { rest | Self(u64::from(lanes) << 48) } else { rest - constants }
    }

    pub fn union(shapes: impl IntoIterator<Item = Self>) -> Self {
        shapes.into_iter().fold(NOTHING, BitOr::bitor)
    }

    /// The same possibilities with the other sign.
    pub fn negated(self) -> Self {
        let pairs = [(ZERO, MINUS_ZERO), (ONE, MINUS_ONE), (LIMIT | OTHER_POSITIVE, OTHER_NEGATIVE)];
        let swapped = |of: Self| {
            Self::union(pairs.map(|(plus, minus)| minus.when(of.may_be(plus)) | plus.when(of.may_be(minus))))
        };
        swapped(self) | swapped(self.arms()).as_arm() | (self - CONSTANT - ANY_ARM) | NEGATION | SIMPLE
    }

    /// The numbers in a constant, not counting the variables that it points to.
    pub fn of_literal(literal: Value<'_>) -> Self {
        let members = literal.ty().member_count();
        if let Some(number) = literal.as_float() {
            Self::of_number(number)
        } else if literal.is_zero() && !literal.ty().is_pointer() {
            ZERO
        } else if let Some(integer) = literal.as_unsigned() {
            FOLDED | MINUS_ZERO.when(holds_minus_zero(integer))
        } else if literal.is_undefined() || members == 0 {
            NOTHING
        } else if members > MOST_MEMBERS {
            CONSTANT
        } else {
            Self::union((0..members).map(|index| literal.constant_member(index).map_or(CONSTANT, Self::of_literal)))
        }
    }

    fn of_number(number: f64) -> Self {
        match number {
            0.0 if number.is_sign_negative() => MINUS_ZERO,
            0.0 => ZERO,
            1.0 => ONE,
            -1.0 => MINUS_ONE,
            127.0 | 255.0 | 32767.0 | 65535.0 | 2147483647.0 | 4294967295.0 => LIMIT,
            ..0.0 => OTHER_NEGATIVE,
            _ => OTHER_POSITIVE,
        }
    }
}

/// Whether some of these bytes can be the top of a float's -0.
fn holds_minus_zero(integer: u64) -> bool {
    integer == 0x80 || (0..4).any(|half| (integer >> (16 * half)) as u16 == 0x8000)
}

impl BitOr for Shape {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Shape {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Shape {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Shape {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
