//! Mends the calls of OpenCL builtins that the back end mistranslates, or writes in a form that IGC cannot link.

use crate::{
    ir::{Builder, IntPredicate, Module, Opcode, Type, Value},
    rebuild::{
        arithmetic::{bits, lane_of},
        walk::replace_calls,
    },
    session::Session,
    target::mangling::base_name,
};

/// Marks a query whose result has been corrected.
const CORRECTED: &str = "xelower.corrected";

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.declarations() {
        let symbol = function.name();
        match base_name(&symbol) {
            name if name == symbol => {}
            "get_image_channel_data_type" => function.calls().into_iter().for_each(|call| count_from(0x10D0, call)),
            "get_image_channel_order" => function.calls().into_iter().for_each(|call| count_from(0x10B0, call)),
            "async_work_group_copy" => replace_calls(function, |call| with_stride(&symbol, call)),
            _ => replace_calls(function, |call| on_integers(&symbol, call)),
        }
    }
}

/// SPIR-V counts image formats from 0, and the back end does not add OpenCL's first value. Other writers of
/// SPIR-V do, so it is added only to a small result.
fn count_from(first: i32, query: Value<'_>) {
    if query.is(Opcode::Call) && query.ty().int_bits() == Some(32) && !query.has_metadata(CORRECTED) {
        let (uses, builder, first) = (query.uses(), Builder::after(query), query.ty().constant(first));
        let corrected =
            builder.select(builder.compare(IntPredicate::Ult, query, first), builder.add(query, first), query);
        uses.into_iter().for_each(|used| used.user.set_operand(used.index, corrected));
        query.mark(CORRECTED);
    }
}

/// The back end supplies the stride as 32 bits, and IGC has the builtin only for a `size_t`.
fn with_stride<'ir>(symbol: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let &[target, source, count, event] = &call.arguments()[..] else { return None };
    let pointers = symbol.strip_prefix("_Z21async_work_group_copy")?.strip_suffix("m9ocl_event")?;
    let (builder, strided) =
        (Builder::before(call), format!("_Z29async_work_group_strided_copy{pointers}mm9ocl_event"));
    Some(builder.call_builtin(
        &strided,
        call.ty(),
        &[target, source, count, builder.int(64, 1), event],
        &["convergent"],
    ))
}

fn on_integers<'ir>(symbol: &str, call: Value<'ir>) -> Option<Value<'ir>> {
    let (argument, ty) = (call.operand(0), call.ty());
    ty.scalar().int_bits().and(argument.ty().scalar().int_bits()).filter(|&bits| bits > 1)?;
    match base_name(symbol) {
        // The back end hands the integers to `OpAll` and `OpAny`, which take booleans.
        "all" => Some(test_signs(&Builder::before(call), Opcode::And, argument, ty)),
        "any" => Some(test_signs(&Builder::before(call), Opcode::Or, argument, ty)),
        _ => None,
    }
}

fn test_signs<'ir>(builder: &Builder<'ir>, combine: Opcode, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    let lanes = (0..value.ty().lanes().unwrap_or(1)).map(|lane| lane_of(builder, value, lane));
    let combined = lanes.reduce(|all, lane| builder.binary(combine, all, lane)).expect("a lane");
    builder.resize(bits::is_negative(builder, combined), ty, false)
}
