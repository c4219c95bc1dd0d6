//! Expressions with no effect: integers, conditions and references.

use super::{VARIABLES, Writer};

const TYPES: [&str; 10] = ["u8", "u8", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"];

impl Writer<'_> {
    pub(super) fn variable(&mut self) -> (&'static str, &'static str) {
        self.one_of(&VARIABLES)
    }

    fn literal(&mut self, ty: &str) -> String {
        let any = self.rng.i64(..);
        format!("({}i64 as {ty})", self.one_of(&[1, 2, 3, 7, 10, 48, 100, 127, 128, 200, 255, -1, -2, 0x8000, any]))
    }

    fn leaf(&mut self, ty: &str) -> String {
        match self.rng.u8(..10) {
            0 | 1 => self.literal(ty),
            2 if self.loops > 0 => format!("(i{} as {ty})", self.rng.usize(..self.loops)),
            _ => format!("({} as {ty})", self.variable().0),
        }
    }

    /// An index below `length`, which is often computed in a narrow type.
    pub(super) fn index(&mut self, length: usize) -> String {
        let ty = self.one_of(&["u8", "u8", "u16", "u32", "u64"]);
        let number = self.expression(ty, 1);
        match self.rng.u8(..4) {
            0 => format!("{number}.min({}) as usize", length - 1),
            1 => format!("({number} & {}) as usize", (1 << length.ilog2()) - 1),
            _ => format!("({number} % {length}) as usize"),
        }
    }

    pub(super) fn expression(&mut self, ty: &str, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let (left, right) = (self.expression(ty, depth), self.expression(ty, depth.min(1)));
        match self.rng.u8(..18) {
            0..=2 => format!("{left}.{}({right})", self.one_of(&["wrapping_add", "wrapping_sub", "wrapping_mul"])),
            3 => format!("({left} {} {right})", self.one_of(&["^", "&", "|"])),
            4 => {
                let shift = self.one_of(&["wrapping_shl", "wrapping_shr", "rotate_left", "rotate_right"]);
                format!("{left}.{shift}({right} as u32)")
            }
            5 => format!("({left} {} {})", self.one_of(&["/", "%"]), self.one_of(&[3, 5, 7, 8, 10, 100])),
            // Division of 64 bits is a long routine.
            6 if !ty.ends_with("64") => match self.rng.bool() {
                true => format!("{left}.{}({right}).unwrap_or(9)", self.one_of(&["checked_div", "checked_rem"])),
                false => format!("{left}.wrapping_div({right} | 1).wrapping_mul({right} | 1)"),
            },
            7 => {
                let method = self.one_of(&["min", "max", "saturating_add", "saturating_sub", "abs_diff"]);
                format!("({left}.{method}({right}) as {ty})")
            }
            8 => {
                let method =
                    self.one_of(&["count_ones", "leading_zeros", "trailing_zeros", "swap_bytes", "reverse_bits"]);
                format!("({left}.{method}() as {ty})")
            }
            9 => {
                format!("{left}.{}({right}).unwrap_or(5)", self.one_of(&["checked_add", "checked_sub", "checked_mul"]))
            }
            10 => format!("(if {} {{ {left} }} else {{ {right} }})", self.condition(depth)),
            11 | 12 => {
                let other = self.one_of(&TYPES);
                format!("({} as {ty})", self.expression(other, depth + 1))
            }
            13..=15 => format!("({} as {ty})", self.lookup()),
            _ => match self.rng.u8(..3) {
                0 => format!("(or_else({}, 77) as {ty})", self.optional()),
                1 => format!("({}.map_or(88, Word::get) as {ty})", self.optional()),
                _ => format!("({}.get() as {ty})", self.reference()),
            },
        }
    }

    fn lookup(&mut self) -> String {
        let arrays = [("SMALL", 7), ("SIGNED", 12), ("STEPS", 6), ("BYTES", 9), ("bytes", self.bytes), ("longs", 3)];
        let (array, length) = self.one_of(&arrays);
        match self.rng.u8(..6) {
            0 => format!("{array}.get({} as usize).map_or(1, |it| *it)", self.expression("u8", 1)),
            1 => format!("PAIRS[{}].{}", self.index(3), self.rng.u8(..2)),
            2 => {
                let (count, bound) = (self.rng.usize(3..10), self.one_of(&[2, 10, 256, 100_000]));
                let arms: String = (0..count).map(|case| format!("{case} => {}, ", self.rng.u32(..bound))).collect();
                format!("(match {} {{ {arms}_ => 9u32 }})", self.index(count + 1))
            }
            _ => format!("{array}[{}]", self.index(length)),
        }
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        let ty = self.one_of(&TYPES);
        match self.rng.u8(..10) {
            0 => format!("{}.is_some()", self.optional()),
            1 => format!("same(p, {})", self.optional()),
            2 if depth > 0 => {
                format!("({} {} {})", self.condition(depth - 1), self.one_of(&["&&", "||", "^"]), self.condition(0))
            }
            3..=5 => format!("({} & {} == 0)", self.expression(ty, depth), self.one_of(&[1, 2, 3, 6])),
            _ => format!("({} {} {})", self.expression(ty, depth), self.one_of(&["<", ">=", ">"]), self.leaf(ty)),
        }
    }

    fn array(&mut self) -> &'static str {
        self.arrays[self.rng.usize(..self.arrays.len())]
    }

    pub(super) fn reference(&mut self) -> String {
        let (array, number) = (self.array(), self.variable().0);
        match self.rng.u8(..7) {
            0 | 1 => "q".into(),
            2 => "p.unwrap_or(q)".into(),
            3 => format!("(if {number} & 1 == 0 {{ q }} else {{ &{array}[0] }})"),
            4 => format!("pick(&[q, &{array}[1]], {number} as usize)"),
            _ => format!("(&{array}[{number} as usize & 1])"),
        }
    }

    pub(super) fn optional(&mut self) -> String {
        let (array, number) = (self.array(), self.variable().0);
        match self.rng.u8(..7) {
            0 | 1 => "p".into(),
            2 => format!("Some({})", self.reference()),
            3 => format!("(if {number} & 2 == 0 {{ Some({}) }} else {{ None }})", self.reference()),
            4 => format!("{array}.iter().find(|word| (word.get() ^ {number} as u32) & 3 == 0)"),
            _ => format!("{array}.get({number} as usize & 3)"),
        }
    }
}
