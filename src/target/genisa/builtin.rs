//! The names of IGC's builtins, above all `__builtin_IB_atomic_<operation>_<space>_<type>`: which exist, and
//! what each means.

use std::fmt;

use crate::ir::{Context, RmwOp, Space, Type};

pub const ATOMIC_PREFIX: &str = "__builtin_IB_atomic";
/// `void (i1 also_images)`
pub const SYSTEM_FENCE: &str = "__builtin_IB_system_memfence";
pub const LOCAL_LOCK: &str = "__builtin_IB_get_local_lock";
pub const GLOBAL_LOCK: &str = "__builtin_IB_get_global_lock";
pub const GET_IMAGE: &str = "__builtin_IB_get_image";
pub const GET_SAMPLER: &str = "__builtin_IB_get_sampler";

/// Whether a function of this name pairs an image with a sampler, in any of IGC's spellings.
pub fn is_sampled_image_producer(symbol: &str) -> bool {
    let name = crate::target::mangling::base_name(symbol);
    let operation = name.strip_prefix("__spirv_").or(name.strip_prefix("__builtin_spirv_Op"));
    operation.is_some_and(|operation| operation.starts_with("SampledImage") || operation.starts_with("VmeImageINTEL"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Rmw(RmwOp),
    Increment,
    Decrement,
    CompareExchange,
}

/// How a builtin reads its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Integer,
    Float,
    /// Travels as `i16`.
    BFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AtomicBuiltin {
    pub operation: Operation,
    /// Global or local.
    pub space: Space,
    pub number: Number,
    pub bits: u32,
}

/// Each operation with its name, and IGC's number for it on 16- and 32-bit values.
const OPERATIONS: &[(Operation, &str, u32)] = &[
    (Operation::Rmw(RmwOp::Add), "add", 0),
    (Operation::Rmw(RmwOp::Sub), "sub", 1),
    (Operation::Increment, "inc", 2),
    (Operation::Decrement, "dec", 3),
    (Operation::Rmw(RmwOp::Xchg), "xchg", 6),
    (Operation::CompareExchange, "cmpxchg", 7),
    (Operation::Rmw(RmwOp::And), "and", 8),
    (Operation::Rmw(RmwOp::Or), "or", 9),
    (Operation::Rmw(RmwOp::Xor), "xor", 10),
    (Operation::Rmw(RmwOp::Min), "min", 11),
    (Operation::Rmw(RmwOp::Max), "max", 12),
    (Operation::Rmw(RmwOp::UMax), "max", 13),
    (Operation::Rmw(RmwOp::UMin), "min", 14),
    (Operation::Rmw(RmwOp::FMin), "min", 16),
    (Operation::Rmw(RmwOp::FMax), "max", 17),
    (Operation::Rmw(RmwOp::FAdd), "add", 19),
    (Operation::Rmw(RmwOp::FSub), "sub", 20),
];

impl AtomicBuiltin {
    /// Every builtin that IGC has.
    pub fn all() -> impl Iterator<Item = Self> {
        use Number::*;
        let types = [(Integer, 16), (Integer, 32), (Integer, 64), (Float, 16), (Float, 32), (Float, 64), (BFloat, 16)];
        let in_space = move |space| {
            let of_type =
                move |(number, bits)| OPERATIONS.iter().map(move |row| Self { operation: row.0, space, number, bits });
            types.into_iter().flat_map(of_type)
        };
        [Space::GLOBAL, Space::LOCAL].into_iter().flat_map(in_space).filter(|builtin| builtin.exists())
    }

    pub fn from_name(name: &str) -> Option<Self> {
        static BY_NAME: std::sync::LazyLock<crate::ir::Map<String, AtomicBuiltin>> =
            std::sync::LazyLock::new(|| AtomicBuiltin::all().map(|builtin| (builtin.to_string(), builtin)).collect());
        BY_NAME.get(name).copied()
    }

    /// Whether IGC has a builtin for this combination.
    pub fn exists(self) -> bool {
        if self.bits < 16 || OPERATIONS.iter().all(|row| row.0 != self.operation) {
            return false;
        }
        let wide_local = self.bits == 64 && self.space == Space::LOCAL;
        match (self.operation, self.number) {
            (Operation::CompareExchange, number) => !wide_local || number == Number::Integer,
            _ if wide_local => false,
            (Operation::Rmw(RmwOp::FSub), Number::Float) => self.bits == 32 && self.space == Space::GLOBAL,
            (Operation::Rmw(op), number) => op.is_float() != (number == Number::Integer),
            (_, number) => number == Number::Integer,
        }
    }

    fn row(self) -> &'static (Operation, &'static str, u32) {
        OPERATIONS.iter().find(|row| row.0 == self.operation).expect("an operation that has a builtin")
    }

    /// The `op` operand of the intrinsic.
    pub fn operation_number(self) -> u32 {
        let narrow = self.row().2;
        match (self.number, self.bits, self.operation) {
            (Number::Integer, 64, _) | (Number::BFloat, _, _) => narrow + 25,
            (Number::Float, 64, Operation::Rmw(RmwOp::FAdd)) => 21,
            _ => narrow,
        }
    }

    pub fn value_type(self, context: Context<'_>) -> Type<'_> {
        match (self.number, self.bits) {
            (Number::Float, 16) => context.half(),
            (Number::Float, 32) => context.float(),
            (Number::Float, _) => context.double(),
            (_, bits) => context.int(bits),
        }
    }

    pub fn signature(self, context: Context<'_>) -> Type<'_> {
        let values = match self.operation {
            Operation::Increment | Operation::Decrement => 0,
            Operation::Rmw(_) => 1,
            Operation::CompareExchange => 2,
        };
        let ty = self.value_type(context);
        ty.function(&[context.pointer(self.space), ty, ty][..=values])
    }
}

/// The builtin's name.
impl fmt::Display for AtomicBuiltin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = match (self.number, self.operation) {
            (Number::Integer, Operation::Rmw(RmwOp::UMin | RmwOp::UMax)) => "u",
            (Number::Integer, _) => "i",
            (Number::Float, _) => "f",
            (Number::BFloat, _) => "bf",
        };
        write!(out, "{ATOMIC_PREFIX}_{}_{}_{letters}{}", self.row().1, self.space, self.bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_as_many_names_as_igc_has() {
        let names: std::collections::BTreeSet<_> = AtomicBuiltin::all().map(|builtin| builtin.to_string()).collect();
        assert_eq!(names.len(), 97);
    }

    #[test]
    fn numbers_follow_igc() {
        let number =
            |name| AtomicBuiltin::from_name(&format!("{ATOMIC_PREFIX}_{name}")).map(|it| it.operation_number());
        let expected = [
            ("min_local_i32", 11),
            ("max_local_i16", 12),
            ("max_global_u32", 13),
            ("min_global_u16", 14),
            ("dec_global_i64", 28),
            ("max_global_u64", 38),
            ("sub_global_f32", 20),
            ("add_global_f64", 21),
            ("min_global_f64", 16),
            ("min_local_bf16", 41),
            ("sub_global_bf16", 45),
        ];
        for (name, op) in expected {
            assert_eq!(number(name), Some(op), "{name}");
        }
        for absent in ["add_local_i64", "sub_local_f32", "add_global_u32", "cmpxchg_local_f64", "xchg_global_f32"] {
            assert_eq!(number(absent), None, "{absent}");
        }
    }
}
