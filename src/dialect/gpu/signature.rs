//! The notation for what a row takes and gives: the result, `=`, and the arguments.
//!
//! | Word | Stands for |
//! |---|---|
//! | `i1` to `i64`, `f16`, `bf16`, `f32`, `f64`, `f16x2`, `bf16x2` | that type |
//! | `F`, `G` | a float or a vector of floats, the same wherever the letter stands |
//! | `I`, `J` | likewise an integer of 8 to 64 bits |
//! | `T` | likewise any number, vector or pointer of up to 128 bits |
//! | `*`, `v`, `?` | a pointer; no result; a struct or another result that the row's code decides |
//!
//! [PTX](super::ptx) binds the letters by an instruction's suffixes.

use crate::ir::{Context, Type};

pub fn split(signature: &str) -> (&str, impl Iterator<Item = &str> + Clone) {
    let (result, arguments) = signature.split_once('=').expect("a signature");
    (result.trim(), arguments.split_whitespace())
}

/// The type that a word names, if it names one. PTX's `b32`, `u32`, `s32` and `pred` count too.
pub fn named_type<'ir>(context: Context<'ir>, word: &str) -> Option<Type<'ir>> {
    if let Some(lane) = word.strip_suffix("x2") {
        return named_type(context, lane).filter(|lane| lane.lanes().is_none()).map(|lane| lane.vector(2));
    }
    Some(match (word, word.split_at_checked(1)?) {
        ("f16", _) => context.half(),
        ("bf16", _) => context.bfloat(),
        ("f32", _) => context.float(),
        ("f64", _) => context.double(),
        ("i1" | "pred", _) => context.int(1),
        (_, ("i" | "b" | "u" | "s", bits @ ("8" | "16" | "32" | "64"))) => context.int(bits.parse().ok()?),
        _ => return None,
    })
}

pub fn fits(signature: &str, function: Type<'_>) -> bool {
    let (result, arguments) = split(signature);
    let (words, types): (Vec<_>, _) = ([result].into_iter().chain(arguments).collect(), function.parts());
    let fits_word = |(&word, &ty): (&&str, &Type<'_>)| {
        let is_consistent = words.iter().zip(&types).all(|(&other, &its_type)| other != word || its_type == ty);
        match word {
            "F" | "G" => is_consistent && matches!(ty.scalar().float_bits(), Some(16 | 32 | 64)),
            "I" | "J" => is_consistent && matches!(ty.int_bits(), Some(8 | 16 | 32 | 64)),
            "T" => is_consistent && (ty.is_pointer() || ty.primitive_bits().is_some_and(|bits| bits <= 128)),
            "*" => ty.is_pointer(),
            "v" => ty.is_void(),
            "?" => true,
            _ => named_type(ty.context(), word) == Some(ty),
        }
    };
    !function.is_variadic() && words.len() == types.len() && words.iter().zip(&types).all(fits_word)
}
