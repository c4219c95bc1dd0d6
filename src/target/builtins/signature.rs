//! Holds a declaration's types against its mangled name, and against the signature in a builtin's row.
//!
//! A signature is `RESULT = PARAMETERS`, and `|` parts alternatives. It has one generic type, a number or a vector:
//!
//! | Code | Type |
//! |---|---|
//! | `F`, `I`, `T` | the generic type, if it is made of floats, of integers, or of either; `I16` also fixes the width |
//! | `e`; `g` | its element; the type itself or its element, which then goes to every lane |
//! | `V` | a vector of its element, with 2, 4, 8 or 16 lanes |
//! | `N`; `n` | `i32` in as many lanes; that or one `i32`, which then goes to every lane |
//! | `M`; `W`; `H`; `X` | in as many lanes: integers of its width; of twice its width; `i16`; any number |
//! | `R`; `B`; `b` | a truth value: as OpenCL's comparisons give it; in as many lanes of any integer; in one integer |
//! | `i32`, `f32x4`; `z`; `ints`, `floats` | just that; any one integer; any of that kind |
//! | `*CODE`; `*bytes`; `*event` | a pointer to that; to anything, passed as one to `i8`; to events |
//! | `*named`; `*` | a pointer to the number that the mangled name gives; that, or any other pointer |
//! | `o`; `v`; `?`; `...` | an image or other opaque type; `void`; anything; any further parameters |
//!
//! A prefix limits the generic type's lanes: `34:` to those numbers, `v:` to vectors, `#:` to the name's last number.

use super::Declared;
use crate::{
    ir::{Context, Space, Type, TypeKind},
    target::{
        legal::{is_boolean, is_number},
        mangling::{Leaf, Parameter},
    },
};

/// How an argument becomes an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing<'ir> {
    AsItIs,
    /// A scalar, in every lane of this vector.
    Splat(Type<'ir>),
    /// An integer, as whether it is not zero.
    Truth,
    /// A pointer, as one to this type.
    PointerTo(Type<'ir>),
    /// An image or the like, which older front ends pass as a pointer.
    Opaque,
    PointerToEvents,
    PointerToDeviceEvents,
}

/// What a signature says about a declaration that has it.
#[derive(Default)]
pub struct Fit<'ir> {
    pub generic: Option<Type<'ir>>,
    /// The parameter that gave the generic type, and with it the sign.
    pub leader: usize,
    pub passing: Vec<Passing<'ir>>,
    pub truth: Option<i8>,
}

/// What does not fit, from the furthest miss to the nearest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    Parameters,
    Result,
}

/// Whether a function type has the parameters that a mangled name lists.
pub fn spells(mangled: &[Parameter<'_>], function: Type<'_>) -> bool {
    let mangled = mangled.strip_suffix(&[Parameter::ELLIPSIS]).unwrap_or(mangled);
    let types = function.parameters();
    // A struct is returned through a first parameter that the name does not list.
    let has_hidden = types.len() == mangled.len() + 1 && function.result().is_void() && types[0].is_pointer();
    let types = &types[usize::from(has_hidden)..];
    let fits = |(parameter, &ty): (&Parameter<'_>, &Type<'_>)| match (parameter.pointer, parameter.leaf) {
        // C++ and host code write no space on a generic pointer, and inference may have narrowed one.
        (Some(space), leaf) => match ty.kind() {
            TypeKind::Pointer(has) => {
                has == space || has == Space::GENERIC || matches!(space, Space::PRIVATE | Space::GENERIC)
            }
            kind => kind == TypeKind::TargetExtension && matches!(leaf, Leaf::Named(_) | Leaf::Void),
        },
        (None, Leaf::Named(name)) if name.starts_with("memory_") => ty.int_bits() == Some(32),
        (None, Leaf::Named(name)) if name.starts_with("ocl_") => is_opaque(ty),
        (None, Leaf::Named(_) | Leaf::Other) => true,
        (None, Leaf::Bool) => matches!(ty.scalar().int_bits(), Some(1 | 8)) && ty.lanes() == parameter.lanes,
        (None, _) => number_of(parameter, ty.context()) == Some(ty),
    };
    types.len() == mangled.len() && mangled.iter().zip(types).all(fits)
}

/// Before LLVM 17, clang wrote these as pointers.
fn is_opaque(ty: Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::TargetExtension | TypeKind::Pointer(_))
}

/// The number or vector that a mangled parameter is, or points to.
fn number_of<'ir>(parameter: &Parameter<'_>, context: Context<'ir>) -> Option<Type<'ir>> {
    let scalar = match parameter.leaf {
        Leaf::Int(bits) => context.int(bits),
        Leaf::Float(bits) => float(context, bits),
        _ => return None,
    };
    Some(parameter.lanes.filter(|&lanes| lanes > 0).map_or(scalar, |lanes| scalar.vector(lanes)))
}

fn float(context: Context<'_>, bits: u32) -> Type<'_> {
    match bits {
        16 => context.half(),
        32 => context.float(),
        _ => context.double(),
    }
}

pub fn fit<'ir>(signature: &str, declared: &Declared<'_, 'ir>) -> Result<Fit<'ir>, Mismatch> {
    let mut nearest = Mismatch::Parameters;
    for alternative in signature.split('|') {
        match fit_one(alternative, declared) {
            Ok(fit) => return Ok(fit),
            Err(mismatch) => nearest = nearest.max(mismatch),
        }
    }
    Err(nearest)
}

fn fit_one<'ir>(signature: &str, declared: &Declared<'_, 'ir>) -> Result<Fit<'ir>, Mismatch> {
    let (lanes, signature) = signature.split_once(':').unwrap_or(("", signature));
    let (result_code, codes) = signature.split_once('=').expect("a result and parameters");
    let (result_code, mut codes) = (result_code.trim(), codes.split_whitespace().collect::<Vec<_>>());
    let (result, types) = (declared.ty.result(), declared.ty.parameters());
    if codes.pop_if(|last| *last == "...").is_some() {
        codes.resize(codes.len().max(types.len()), "?");
    }
    if codes.len() != types.len() {
        return Err(Mismatch::Parameters);
    }

    let is_generic = |code: &str| code.starts_with(['F', 'I', 'T']);
    let leader = codes.iter().position(|code| is_generic(code));
    let generic = leader.map(|at| types[at]).or(is_generic(result_code).then_some(result));
    if generic.is_some_and(|generic| !has_lanes(lanes.trim(), generic, declared.name)) {
        return Err(if leader.is_some() { Mismatch::Parameters } else { Mismatch::Result });
    }
    let mangled =
        |index: usize| declared.parameters.as_ref().filter(|all| all.len() == types.len()).map(|it| it[index]);
    let passing = (0..types.len()).map(|index| passing(codes[index], types[index], generic, mangled(index)));
    let passing = passing.collect::<Option<_>>().ok_or(Mismatch::Parameters)?;
    let truth = match self::passing(result_code, result, generic, None).ok_or(Mismatch::Result)? {
        Passing::Truth if result_code == "R" && result.lanes().is_some() => Some(-1),
        Passing::Truth => Some(1),
        _ => None,
    };
    Ok(Fit { generic, leader: leader.unwrap_or(0), passing, truth })
}

fn has_lanes(allowed: &str, ty: Type<'_>, name: &str) -> bool {
    let lanes = ty.lanes().unwrap_or(1);
    match allowed {
        "" => true,
        "v" => lanes > 1,
        "#" => lanes == lanes_in(name),
        digits => digits.chars().any(|digit| digit.to_digit(10) == Some(lanes)),
    }
}

/// The last number in a name, as in `vstore_half4_rte`, or 1. That of `bfloat16` counts bits.
fn lanes_in(name: &str) -> u32 {
    let tail = name.rsplit("bfloat16").next().unwrap_or(name);
    tail.rsplit(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse().ok()).unwrap_or(1)
}

/// How a value of type `ty` is passed for this code. `None` if the code does not allow the type.
fn passing<'ir>(
    code: &str,
    ty: Type<'ir>,
    generic: Option<Type<'ir>>,
    mangled: Option<Parameter<'_>>,
) -> Option<Passing<'ir>> {
    let context = ty.context();
    let is_int = ty.scalar().int_bits().is_some() && is_number(ty);
    let is_float = ty.scalar().float_bits().is_some() && is_number(ty);
    let has_lanes = generic.is_some_and(|generic| generic.lanes() == ty.lanes());
    let truth = |fits: bool| fits.then_some(if is_boolean(ty) { Passing::AsItIs } else { Passing::Truth });
    let fits = match code {
        _ if code.starts_with('*') || (code == "?" && ty.is_pointer()) => {
            let pointee = code.strip_prefix('*').unwrap_or("");
            return ty.is_pointer().then(|| pointer(pointee, generic, mangled, context))?;
        }
        "?" => true,
        "v" => ty.is_void(),
        "o" => return is_opaque(ty).then_some(Passing::Opaque),
        "z" => is_int && ty.lanes().is_none() && !is_boolean(ty),
        "ints" => is_int && !is_boolean(ty),
        "floats" => is_float,
        "X" => (is_int || is_float) && !is_boolean(ty) && has_lanes,
        "V" => is_number(ty) && ty.lanes().is_some_and(u32::is_power_of_two) && ty.scalar() == generic?.scalar(),
        "b" => return truth(is_int && ty.lanes().is_none()),
        "B" => return truth(is_int && has_lanes),
        "R" => return truth(Some(ty) == exact(if ty.lanes().is_some() { "M" } else { "N" }, generic, context)),
        "g" | "n" => {
            let whole = if code == "g" { generic? } else { exact("N", generic, context)? };
            return (ty == whole)
                .then_some(Passing::AsItIs)
                .or((ty == whole.scalar()).then_some(Passing::Splat(whole)));
        }
        _ if code.starts_with(['F', 'I', 'T']) => {
            let (class, width) = code.split_at(1);
            let is_of_class = (class != "F" && is_int && !is_boolean(ty)) || (class != "I" && is_float);
            is_of_class
                && generic == Some(ty)
                && (width.is_empty() || width.parse().ok() == ty.scalar().primitive_bits())
        }
        _ => exact(code, generic, context) == Some(ty),
    };
    fits.then_some(Passing::AsItIs)
}

fn pointer<'ir>(
    code: &str,
    generic: Option<Type<'ir>>,
    mangled: Option<Parameter<'_>>,
    context: Context<'ir>,
) -> Option<Passing<'ir>> {
    let named = mangled.filter(|it| it.depth == 1).and_then(|it| number_of(&it, context));
    Some(match code {
        "" => named.map_or(Passing::AsItIs, Passing::PointerTo),
        "named" => Passing::PointerTo(named?),
        "bytes" => Passing::PointerTo(context.int(8)),
        "event" => Passing::PointerToEvents,
        "clk_event" => Passing::PointerToDeviceEvents,
        _ => Passing::PointerTo(exact(code, generic, context).filter(|&ty| named.is_none_or(|named| named == ty))?),
    })
}

/// The one type that a code stands for.
fn exact<'ir>(code: &str, generic: Option<Type<'ir>>, context: Context<'ir>) -> Option<Type<'ir>> {
    let generic = generic.filter(|&generic| is_number(generic));
    let of_ints = |bits: u64| Some(generic?.with_scalar(context.int(bits as u32)));
    match code {
        "F" | "I" | "T" => generic,
        "e" => Some(generic?.scalar()),
        "N" => of_ints(32),
        "H" => of_ints(16),
        "M" => of_ints(generic?.scalar().primitive_bits()?),
        "W" => of_ints(2 * generic?.scalar().primitive_bits()?),
        _ => {
            let (bits, lanes) =
                code[1..].split_once('x').map_or((&code[1..], None), |(bits, lanes)| (bits, Some(lanes)));
            let number = |digits: &str| digits.parse().expect("a type code");
            let scalar = if code.starts_with('f') { float(context, number(bits)) } else { context.int(number(bits)) };
            Some(lanes.map_or(scalar, |lanes| scalar.vector(number(lanes))))
        }
    }
}
