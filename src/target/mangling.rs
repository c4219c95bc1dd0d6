//! Symbol names: demangling for messages, and reading the Itanium names of OpenCL C's builtins.

use crate::ir::Space;

/// A Rust or C++ symbol as its source spells it. Any other name is returned as it is.
pub fn demangle(symbol: &str) -> String {
    // Every legacy Rust name is also a C++ name, so Rust goes first.
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    let cpp = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()?.demangle(&<_>::default()).ok());
    cpp.flatten().unwrap_or_else(|| symbol.to_owned())
}

/// What separates a function's name from the suffix of a copy that a pass made of it.
pub const COPY_SEPARATOR: &str = ".xe.";

/// The name of the function that this one was copied from.
pub fn source_symbol(name: &str) -> &str {
    name.split_once(COPY_SEPARATOR).map_or(name, |(original, _)| original)
}

/// Splits `_Z5fractfPf` into `fract` and its parameters. `None` for a name that is not mangled, or is in a namespace.
fn split(symbol: &str) -> Option<(&str, &str)> {
    let mut rest = symbol.strip_prefix("_Z")?;
    Some((take_name(&mut rest)?, rest))
}

/// A builtin's name without its mangling.
pub fn base_name(symbol: &str) -> &str {
    split(symbol).map_or(symbol, |(name, _)| name)
}

/// What a mangled name says about a parameter that LLVM's type does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    /// The space that it points to, if it is a pointer.
    pub pointer: Option<Space>,
    /// Whether the integer that it is, holds or points to is unsigned.
    pub unsigned: bool,
    /// The address space qualifier, which belongs to the next pointer out.
    qualifier: Option<Space>,
}

/// The parameters of a mangled builtin. `None` if the name is not mangled, or uses more than builtins do.
pub fn parameters(symbol: &str) -> Option<Vec<Parameter>> {
    read_parameters(symbol, &mut Vec::new())
}

/// The structs, enums and opaque types that those parameters name.
pub fn named_types(symbol: &str) -> Option<Vec<&str>> {
    let mut names = Vec::new();
    read_parameters(symbol, &mut names).map(|_| names)
}

fn read_parameters<'a>(symbol: &'a str, names: &mut Vec<&'a str>) -> Option<Vec<Parameter>> {
    let (_, mut rest) = split(symbol)?;
    let (mut parameters, mut substitutions) = (Vec::new(), Vec::new());
    while !rest.is_empty() && rest != "v" {
        parameters.push(take_type(&mut rest, &mut substitutions, names)?);
    }
    Some(parameters)
}

/// A type is a run of prefixes and then a leaf. Each prefix makes a type that later ones may refer back to.
fn take_type<'a>(
    rest: &mut &'a str,
    substitutions: &mut Vec<Parameter>,
    names: &mut Vec<&'a str>,
) -> Option<Parameter> {
    enum Prefix {
        Pointer,
        Qualifiers(Option<Space>),
        VectorOrAtomic,
    }
    let mut prefixes = Vec::new();
    loop {
        if take(rest, "P") || take(rest, "R") {
            prefixes.push(Prefix::Pointer);
        } else if take(rest, "U7_Atomic") {
            prefixes.push(Prefix::VectorOrAtomic);
        } else if take(rest, "Dv") {
            *rest = rest.split_once('_')?.1;
            prefixes.push(Prefix::VectorOrAtomic);
        } else if rest.starts_with(['U', 'r', 'V', 'K']) {
            let space =
                if take(rest, "U") { Some(Space(take_name(rest)?.strip_prefix("AS")?.parse().ok()?)) } else { None };
            *rest = rest.trim_start_matches(['r', 'V', 'K']);
            prefixes.push(Prefix::Qualifiers(space));
        } else {
            break;
        }
    }

    let mut parameter = take_leaf(rest, substitutions, names)?;
    for prefix in prefixes.into_iter().rev() {
        match prefix {
            Prefix::Pointer => parameter.pointer = Some(parameter.qualifier.take().unwrap_or(Space::PRIVATE)),
            Prefix::Qualifiers(space) => parameter.qualifier = space.or(parameter.qualifier),
            Prefix::VectorOrAtomic => {}
        }
        substitutions.push(parameter);
    }
    Some(parameter)
}

fn take_leaf<'a>(
    rest: &mut &'a str,
    substitutions: &mut Vec<Parameter>,
    names: &mut Vec<&'a str>,
) -> Option<Parameter> {
    if take(rest, "S") {
        let (number, after) = rest.split_once('_')?;
        *rest = after;
        let index = if number.is_empty() { 0 } else { usize::from_str_radix(number, 36).ok()?.checked_add(1)? };
        // OpenCL C counts `__private T` as a type to refer back to, though its name is that of `T`.
        return substitutions.get(index).or(substitutions.last()).copied();
    }
    if let Some(name) = take_name(rest) {
        names.push(name);
        substitutions.push(Parameter::default());
        return Some(Parameter::default());
    }
    if ["Dh", "DF16_", "DF16b"].iter().any(|half| take(rest, half)) {
        return Some(Parameter::default());
    }
    let letter = rest.chars().next().filter(char::is_ascii_lowercase)?;
    *rest = &rest[1..];
    Some(Parameter { unsigned: "bhtjmyo".contains(letter), ..Parameter::default() })
}

fn take(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// Takes a name that its length precedes.
fn take_name<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (digits, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
    let (name, after) = after.split_at_checked(digits.parse().ok()?)?;
    *rest = after;
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(symbol: &str) -> Vec<(Option<u32>, bool)> {
        parameters(symbol).unwrap().iter().map(|it| (it.pointer.map(|space| space.0), it.unsigned)).collect()
    }

    #[test]
    fn reads_spaces_and_signs() {
        assert_eq!(summary("_Z10atomic_maxPU3AS3Vjj"), [(Some(3), true), (None, true)]);
        assert_eq!(summary("_Z5fractDv4_fPS_"), [(None, false), (Some(0), false)]);
        assert_eq!(summary("_Z6remquoDv2_fS_PU3AS1Dv2_i"), [(None, false), (None, false), (Some(1), false)]);
        assert_eq!(summary("_Z21async_work_group_copyPU3AS3Dv2_jPU3AS1KS_m9ocl_event")[1], (Some(1), true));
        assert_eq!(summary("_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicmm12memory_order")[0], (Some(4), true));
        assert_eq!(summary("_Z12get_work_dimv"), []);
    }

    #[test]
    fn malformed_names_are_not_mangled_names() {
        for symbol in ["_Z", "_Z9x", "_Z1é", "_Z99999999999999999999999a", "_Z1aS9_", "_Z1aPU", "_Z1aDv4"] {
            assert_eq!(parameters(symbol), None, "{symbol}");
        }
    }

    #[test]
    fn demangles_rust_and_cpp() {
        assert_eq!(demangle("_ZN4core9panicking5panic17h0123456789abcdefE"), "core::panicking::panic");
        assert_eq!(demangle("_Z7barrierj"), "barrier(unsigned int)");
        assert_eq!(demangle("f"), "f");
    }
}
