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

/// A parameter, as a mangled name spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<'a> {
    /// The space that it points to, if it is a pointer.
    pub pointer: Option<Space>,
    /// Through how many pointers the leaf is reached.
    pub depth: u32,
    /// The lanes of the vector that it is or points to.
    pub lanes: Option<u32>,
    pub leaf: Leaf<'a>,
    /// Whether the leaf is an unsigned integer.
    pub unsigned: bool,
    /// The address space qualifier, which belongs to the next pointer out.
    qualifier: Option<Space>,
}

/// What is left of a type without its pointers, lanes and qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf<'a> {
    Void,
    Bool,
    Int(u32),
    Float(u32),
    /// A struct, an enum or an opaque type.
    Named(&'a str),
    Ellipsis,
    Other,
}

impl<'a> Parameter<'a> {
    pub const ELLIPSIS: Self = Self::of(Leaf::Ellipsis);

    const fn of(leaf: Leaf<'a>) -> Self {
        Self { pointer: None, depth: 0, lanes: None, leaf, unsigned: false, qualifier: None }
    }
}

/// The parameters of a mangled builtin. `None` if the name is not mangled, or uses more than builtins do.
pub fn parameters(symbol: &str) -> Option<Vec<Parameter<'_>>> {
    let (_, mut rest) = split(symbol)?;
    let (mut parameters, mut substitutions) = (Vec::new(), Vec::new());
    while !rest.is_empty() && rest != "v" {
        parameters.push(take_type(&mut rest, &mut substitutions)?);
    }
    Some(parameters)
}

/// A type is a run of prefixes and then a leaf. Each prefix makes a type that later ones may refer back to.
fn take_type<'a>(rest: &mut &'a str, substitutions: &mut Vec<Parameter<'a>>) -> Option<Parameter<'a>> {
    enum Prefix {
        Pointer,
        Qualifiers(Option<Space>),
        Vector(u32),
        Atomic,
    }
    let mut prefixes = Vec::new();
    loop {
        if take(rest, "P") || take(rest, "R") {
            prefixes.push(Prefix::Pointer);
        } else if take(rest, "U7_Atomic") {
            prefixes.push(Prefix::Atomic);
        } else if take(rest, "Dv") {
            let (lanes, after) = rest.split_once('_')?;
            *rest = after;
            prefixes.push(Prefix::Vector(lanes.parse().ok()?));
        } else if rest.starts_with(['U', 'r', 'V', 'K']) {
            let space =
                if take(rest, "U") { Some(Space(take_name(rest)?.strip_prefix("AS")?.parse().ok()?)) } else { None };
            *rest = rest.trim_start_matches(['r', 'V', 'K']);
            prefixes.push(Prefix::Qualifiers(space));
        } else {
            break;
        }
    }

    let mut parameter = take_leaf(rest, substitutions)?;
    for prefix in prefixes.into_iter().rev() {
        match prefix {
            Prefix::Pointer => {
                parameter.pointer = Some(parameter.qualifier.take().unwrap_or(Space::PRIVATE));
                parameter.depth += 1;
            }
            Prefix::Qualifiers(space) => parameter.qualifier = space.or(parameter.qualifier),
            Prefix::Vector(lanes) => parameter.lanes = Some(lanes),
            Prefix::Atomic => {}
        }
        substitutions.push(parameter);
    }
    Some(parameter)
}

fn take_leaf<'a>(rest: &mut &'a str, substitutions: &mut Vec<Parameter<'a>>) -> Option<Parameter<'a>> {
    if take(rest, "S") {
        let (number, after) = rest.split_once('_')?;
        *rest = after;
        let index = if number.is_empty() { 0 } else { usize::from_str_radix(number, 36).ok()?.checked_add(1)? };
        // OpenCL C counts `__private T` as a type to refer back to, though its name is that of `T`.
        return substitutions.get(index).or(substitutions.last()).copied();
    }
    if let Some(name) = take_name(rest) {
        substitutions.push(Parameter::of(Leaf::Named(name)));
        return substitutions.last().copied();
    }
    if take(rest, "Dh") || take(rest, "DF16_") {
        return Some(Parameter::of(Leaf::Float(16)));
    }
    if take(rest, "DF16b") {
        return Some(Parameter::of(Leaf::Other));
    }
    let letter = rest.chars().next().filter(char::is_ascii_lowercase)?;
    *rest = &rest[1..];
    let leaf = match letter {
        'v' => Leaf::Void,
        'b' => Leaf::Bool,
        'a' | 'c' | 'h' => Leaf::Int(8),
        's' | 't' => Leaf::Int(16),
        'i' | 'j' => Leaf::Int(32),
        'l' | 'm' | 'x' | 'y' => Leaf::Int(64),
        'f' => Leaf::Float(32),
        'd' => Leaf::Float(64),
        'z' => Leaf::Ellipsis,
        _ => Leaf::Other,
    };
    Some(Parameter { unsigned: "bhtjmyo".contains(letter), ..Parameter::of(leaf) })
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
