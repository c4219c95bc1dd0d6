//! Calling OpenCL's builtins, and replacing those that the back end mistranslates.

use super::{intrinsics::bits, lane_of};
use crate::{
    ir::{Builder, Function, Module, Opcode, Type, TypeKind, Value},
    legal::is_number,
    mangling,
};

/// What makes a call that nobody uses go away.
const PURE: &[&str] = &["willreturn", "memory"];

/// Calls a builtin on scalar floats, `int`s, and private pointers to `int`.
pub fn call<'ir>(builder: &Builder<'ir>, name: &str, result: Type<'ir>, arguments: &[Value<'ir>]) -> Value<'ir> {
    let code = |argument: &Value| match argument.ty().kind() {
        TypeKind::Half => "Dh",
        TypeKind::Float => "f",
        TypeKind::Double => "d",
        TypeKind::Pointer(_) => "Pi",
        _ => "i",
    };
    let symbol = format!("_Z{}{name}{}", name.len(), arguments.iter().map(code).collect::<String>());
    let writes = arguments.iter().any(|argument| argument.ty().is_pointer());
    builder.call_builtin(&symbol, result, arguments, if writes { &[] } else { PURE })
}

/// The upper half of the unsigned product of two `i64`.
pub fn multiply_high<'ir>(builder: &Builder<'ir>, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
    builder.call_builtin("_Z6mul_himm", left.ty(), &[left, right], PURE)
}

/// `frem` is exact, as `fmod` is. IGC computes `OpFRem` from a rounded quotient.
pub fn expand_remainder(instruction: Value<'_>) -> Option<Value<'_>> {
    let ty = instruction.ty();
    (instruction.is(Opcode::FRem) && is_number(ty)).then(|| {
        let builder = &Builder::before(instruction);
        let lane = |lane| {
            let operands: Vec<_> = instruction.operands().map(|operand| lane_of(builder, operand, lane)).collect();
            call(builder, "fmod", ty.scalar(), &operands)
        };
        ty.lanes().map_or_else(|| lane(0), |lanes| builder.assemble(ty, &(0..lanes).map(lane).collect::<Vec<_>>()))
    })
}

pub fn mend_builtins(module: Module<'_>) {
    for function in module.declarations() {
        let symbol = function.name();
        if !symbol.starts_with("_Z") || function.parameters().len() != 1 {
            continue;
        }
        super::replace_calls(function, |call| mend(function, &symbol, call));
    }
}

fn mend<'ir>(function: Function<'ir>, symbol: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let (argument, ty) = (call.operand(0), call.ty());
    ty.scalar().int_bits()?;
    let is_integer = argument.ty().scalar().int_bits().is_some_and(|bits| bits > 1);
    let builder = || Builder::before(call);
    match mangling::base_name(symbol) {
        // The back end hands the integers to `OpAll` and `OpAny`, which take booleans.
        "all" if is_integer => Some(test_signs(&builder(), Opcode::And, argument, ty)),
        "any" if is_integer => Some(test_signs(&builder(), Opcode::Or, argument, ty)),
        // SPIR-V counts these from 0, and the back end does not add OpenCL's first value.
        "get_image_channel_data_type" => Some(query_image(&builder(), function, "Format", argument, 0x10D0)),
        "get_image_channel_order" => Some(query_image(&builder(), function, "Order", argument, 0x10B0)),
        // The back end uses the opcodes that change the sign also where it stays.
        name if name.starts_with("convert_") && name.contains("_sat") && is_integer => {
            let unsigned = mangling::parameters(symbol)?.first()?.unsigned;
            let fits = unsigned == name.starts_with("convert_u") && ty.lanes() == argument.ty().lanes();
            fits.then(|| saturate(&builder(), argument, ty, !unsigned))
        }
        _ => None,
    }
}

fn test_signs<'ir>(builder: &Builder<'ir>, combine: Opcode, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    let lanes = (0..value.ty().lanes().unwrap_or(1)).map(|lane| lane_of(builder, value, lane));
    let combined = lanes.reduce(|all, lane| builder.binary(combine, all, lane)).expect("a lane");
    builder.resize(bits::is_negative(builder, combined), ty, false)
}

fn query_image<'ir>(
    builder: &Builder<'ir>,
    model: Function<'ir>,
    what: &str,
    image: Value<'ir>,
    first: i32,
) -> Value<'ir> {
    let (symbol, name) = (model.name(), format!("__spirv_ImageQuery{what}"));
    let parameters = symbol.split_once(mangling::base_name(&symbol)).map_or("", |(_, parameters)| parameters);
    let ty = model.signature().result();
    builder.add(
        builder.call_builtin(&format!("_Z{}{name}{parameters}", name.len()), ty, &[image], PURE),
        ty.constant(first),
    )
}

fn saturate<'ir>(builder: &Builder<'ir>, mut value: Value<'ir>, to: Type<'ir>, signed: bool) -> Value<'ir> {
    let (from, bits) = (value.ty(), to.scalar().int_bits().unwrap_or(64) - u32::from(signed));
    if to.primitive_bits() < from.primitive_bits() {
        let limit = |name, value, limit: i128| builder.call_intrinsic(name, &[from], &[value, from.constant(limit)]);
        value = match signed {
            true => limit("llvm.smax", limit("llvm.smin", value, (1 << bits) - 1), -(1 << bits)),
            false => limit("llvm.umin", value, (1 << bits) - 1),
        };
    }
    builder.resize(value, to, signed)
}
