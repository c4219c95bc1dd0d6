//! Writes out OpenCL's conversions between integers. The back end takes the sign of a source from its result, gives
//! saturation the wrong limits, and converts where the type stays the same, which SPIR-V forbids.

use crate::{
    ir::{Builder, Module, Value},
    rebuild::walk::replace_calls,
    session::Session,
    target::builtins::{self, Builtin, Conversion, Operation},
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.declarations().into_iter().filter(|function| function.name().contains("onvert")) {
        if let Some(Ok(Builtin { operation: Operation::Convert(conversion), .. })) = builtins::resolve(function) {
            replace_calls(function, |call| convert(call, conversion));
        }
    }
}

fn convert(call: Value<'_>, conversion: Conversion) -> Option<Value<'_>> {
    let (mut value, to) = (call.operand(0), call.ty());
    let from = value.ty();
    let Some((from_bits, to_bits)) = from.scalar().int_bits().zip(to.scalar().int_bits()) else {
        return (from == to).then_some(value);
    };
    (from.lanes() == to.lanes()).then_some(())?;
    let builder = Builder::before(call);
    let [floor, ceiling] = conversion.limits(from_bits, to_bits);
    for (intrinsic, limit) in
        [("llvm.smax", floor), (if conversion.from_signed { "llvm.smin" } else { "llvm.umin" }, ceiling)]
    {
        if let Some(limit) = limit {
            value = builder.call_intrinsic(intrinsic, &[from], &[value, from.constant(limit)]);
        }
    }
    Some(builder.resize(value, to, conversion.from_signed))
}
