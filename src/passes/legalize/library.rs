//! Replaces calls of the C library and of the compiler's runtime library, which the device does not have.
//! A function is known by its name together with its signature.

use crate::{
    ir::{Builder, Function, Module, Opcode, Type, TypeKind, Value},
    options::matches_any,
    rebuild::{
        arithmetic::{complex, float, on_scalars},
        walk::replace_calls,
    },
    session::Session,
};

/// libm's functions beyond those that [`float`] lists: the name for `double`, the intrinsic, and the signature.
/// That is the result and then the parameters: `f` the float, `i` an integer, `p` where a further result goes.
const MATHS: &[(&str, &str, &str)] = &[
    ("ceil", "ceil", "ff"),
    ("copysign", "copysign", "fff"),
    ("fabs", "fabs", "ff"),
    ("floor", "floor", "ff"),
    ("fma", "fma", "ffff"),
    ("fmax", "maxnum", "fff"),
    ("fmaximum", "maximum", "fff"),
    ("fmaximum_num", "maximumnum", "fff"),
    ("fmin", "minnum", "fff"),
    ("fminimum", "minimum", "fff"),
    ("fminimum_num", "minimumnum", "fff"),
    ("frexp", "frexp", "ffp"),
    ("ilogb", "ilogb", "if"),
    ("ldexp", "ldexp", "ffi"),
    ("lgamma_r", "lgamma_r", "ffp"),
    ("llrint", "lrint", "if"),
    ("llround", "lround", "if"),
    ("lrint", "lrint", "if"),
    ("lround", "lround", "if"),
    ("modf", "modf", "ffp"),
    ("nearbyint", "rint", "ff"),
    ("remquo", "remquo", "fffp"),
    ("rint", "rint", "ff"),
    ("round", "round", "ff"),
    ("roundeven", "rint", "ff"),
    ("scalbln", "ldexp", "ffi"),
    ("scalbn", "ldexp", "ffi"),
    ("sincos", "sincos", "vfpp"),
    ("sqrt", "sqrt", "ff"),
    ("trunc", "trunc", "ff"),
];

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for function in module.declarations().into_iter().filter(|function| !function.is_intrinsic()) {
        let (name, shape) = (function.name(), shape_of(function));
        if name.starts_with("_Z") || matches_any(&session.options.imports, &name) {
            continue;
        }
        replace_calls(function, |call| {
            let builder = &Builder::before(call);
            maths(builder, &name, &shape, call)
                .or_else(|| complex_maths(builder, &name, call))
                .or_else(|| runtime(builder, name.strip_prefix("__")?, &shape, call))
        });
    }
}

/// The signature as [`MATHS`] writes it. Floats of two types, and anything else, match nothing there.
fn shape_of(function: Function<'_>) -> String {
    let types = function.signature().parts();
    let real = types.iter().find(|ty| matches!(ty.kind(), TypeKind::Float | TypeKind::Double));
    let letter = |ty: &Type| match ty.kind() {
        _ if Some(ty) == real => 'f',
        TypeKind::Int(_) => 'i',
        TypeKind::Pointer(_) => 'p',
        TypeKind::Void => 'v',
        _ => '?',
    };
    types.iter().map(letter).collect()
}

fn maths<'ir>(builder: &Builder<'ir>, symbol: &str, shape: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let (outputs, inputs): (Vec<_>, Vec<_>) = call.arguments().into_iter().partition(|it| it.ty().is_pointer());
    let real = inputs.first()?.ty();
    let name = match real.kind() {
        TypeKind::Float if symbol == "lgammaf_r" => "lgamma_r",
        TypeKind::Float => symbol.strip_suffix('f')?,
        _ => symbol,
    };
    let intrinsic = match shape {
        "ff" if float::UNARY.contains(&name) => name,
        "fff" if float::BINARY.contains(&name) => name,
        _ => MATHS.iter().find(|row| (row.0, row.2) == (name, shape))?.1,
    };
    let results = on_scalars(builder, intrinsic, &inputs, if call.ty().is_void() { real } else { call.ty() })?;
    for (&result, &output) in results.iter().rev().zip(outputs.iter().rev()) {
        builder.store(result, output);
    }
    Some(results[0])
}

/// An ABI passes a complex number as two floats, as a pair of them, or in memory, and may return it there too.
fn complex_maths<'ir>(builder: &Builder<'ir>, symbol: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let context = builder.context();
    let (name, real) = match symbol.strip_prefix("__") {
        Some(routine) => (
            routine.get(..3)?,
            [("sc3", context.float()), ("dc3", context.double())].into_iter().find(|it| routine[3..] == *it.0)?.1,
        ),
        None if !symbol.starts_with('c') => return None,
        None => symbol.strip_suffix('f').map_or((symbol, context.double()), |name| (name, context.float())),
    };
    let is_pair = |ty: Type<'ir>| ty.member_count() == 2 && ty.member(0) == real && ty.member(1) == real;
    let mut arguments = call.arguments();
    let output = arguments.first().copied().filter(|first| call.ty().is_void() && first.ty().is_pointer());
    arguments.drain(..usize::from(output.is_some()));
    let count = |ty: Type<'ir>| if ty == real { Some(1) } else { (is_pair(ty) || ty.is_pointer()).then_some(2) };
    let results = if output.is_some() { 2 } else { count(call.ty()).filter(|_| !call.ty().is_pointer())? };
    let counts = (arguments.iter().map(|it| count(it.ty())).sum::<Option<usize>>()?, results);
    (complex::shape(name) == Some(counts)).then_some(())?;

    let address = |pointer, index: u64| builder.gep(real, pointer, &[builder.int(64, index)]);
    let parts_of = |argument: Value<'ir>| match argument.ty() {
        ty if ty == real => vec![argument],
        ty if ty.is_pointer() => (0..2).map(|index| builder.load(real, address(argument, index))).collect(),
        _ => (0..2).map(|index| builder.extract(argument, index)).collect(),
    };
    let parts = complex::expand(builder, name, &arguments.into_iter().flat_map(parts_of).collect::<Vec<_>>())?;
    output.inspect(|&output| {
        parts.iter().zip(0..).for_each(|(&part, index)| _ = builder.store(part, address(output, index)))
    });
    Some(if is_pair(call.ty()) { builder.assemble(call.ty(), &parts) } else { parts[0] })
}

/// compiler-rt's names are an operation, the machine modes of its operands, and their number.
fn runtime<'ir>(builder: &Builder<'ir>, name: &str, shape: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let mut operation = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let mut modes = 0;
    while let Some(rest) = ["si", "di", "ti", "sf", "df"].iter().find_map(|mode| operation.strip_suffix(mode)) {
        (operation, modes) = (rest, modes + 1);
    }
    let (arguments, ty) = (call.arguments(), call.ty());
    let first = *arguments.first().filter(|_| modes > 0)?;
    let is_uniform = first.ty() == ty && arguments.get(1).is_some_and(|second| second.ty() == ty);
    let binary =
        |opcode| (first.ty() == ty).then(|| builder.binary(opcode, first, builder.resize(arguments[1], ty, false)));
    let count =
        |name, arguments: &[_]| Some(builder.resize(on_scalars(builder, name, arguments, first.ty())?[0], ty, false));
    match (operation, shape) {
        ("mul", "iii") => binary(Opcode::Mul),
        ("udiv", "iii") => binary(Opcode::UDiv),
        ("div", "iii") => binary(Opcode::SDiv),
        ("umod", "iii") => binary(Opcode::URem),
        ("mod", "iii") => binary(Opcode::SRem),
        ("ashl", "iii") => binary(Opcode::Shl),
        ("lshr", "iii") => binary(Opcode::LShr),
        ("ashr", "iii") => binary(Opcode::AShr),
        ("clz", "ii") => count("ctlz", &[first, builder.int(1, 0)]),
        ("ctz", "ii") => count("cttz", &[first, builder.int(1, 0)]),
        ("popcount", "ii") => count("ctpop", &[first]),
        ("mulo", "iiip") if is_uniform => {
            let results = on_scalars(builder, "smul.with.overflow", &arguments[..2], ty)?;
            builder.store(builder.resize(results[1], builder.context().int(32), false), arguments[2]);
            Some(results[0])
        }
        ("udivmod" | "divmod", "iiip") if is_uniform => {
            let quotient = binary(if operation == "divmod" { Opcode::SDiv } else { Opcode::UDiv })?;
            let remainder = builder.sub(first, builder.mul(quotient, arguments[1]));
            builder.if_then(builder.is_not_zero(arguments[2]), || {
                builder.store(remainder, arguments[2]);
            });
            Some(quotient)
        }
        ("float", "fi") => Some(builder.cast(Opcode::SiToFp, first, ty)),
        ("floatun", "fi") => Some(builder.cast(Opcode::UiToFp, first, ty)),
        ("fix", "if") => Some(on_scalars(builder, "fptosi.sat", &arguments, ty)?[0]),
        ("fixuns", "if") => Some(on_scalars(builder, "fptoui.sat", &arguments, ty)?[0]),
        ("powi", "ffi") => Some(on_scalars(builder, "powi", &arguments, ty)?[0]),
        _ => None,
    }
}
