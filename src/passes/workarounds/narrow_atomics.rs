//! If the lanes share an atomic's address and drop its result, IGC combines their operands first. For the signed
//! minimum and maximum, idle lanes then count with the low half of a 32-bit limit, -1 or 0. So the result gets a use.

use crate::{
    ir::{Builder, Module, RmwOp, Value},
    rebuild::opaque,
    session::Session,
    target::genisa::{
        builtin::{AtomicBuiltin, Operation},
        intrinsic::PREFIX,
    },
};

const MARK: &str = "xelower.result_kept";

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let is_signed_extreme = |it: &AtomicBuiltin| matches!(it.operation, Operation::Rmw(RmwOp::Min | RmwOp::Max));
    let narrow = AtomicBuiltin::all().filter(|builtin| builtin.bits == 16).filter(is_signed_extreme);
    let operations: Vec<u64> = narrow.map(|builtin| builtin.operation_number().into()).collect();
    let is_affected = |call: &Value<'_>| {
        let operation = call.arguments().last().and_then(|number| number.as_unsigned());
        call.ty().int_bits() == Some(16) && operation.is_some_and(|number| operations.contains(&number))
    };
    let family = format!("{PREFIX}intatomicraw");
    for intrinsic in module.declarations().into_iter().filter(|function| function.name().starts_with(&family)) {
        for call in intrinsic.calls().into_iter().filter(is_affected).filter(|call| !call.has_metadata(MARK)) {
            let builder = Builder::after(call);
            // IGC could settle a condition that does not depend on the result, on the way to the atomic.
            let zero = builder.resize(opaque::zero(&builder), call.ty(), false);
            let never = builder.is_not_zero(builder.and(call, zero));
            builder.if_then(never, || _ = builder.store(call, call.operand(0)).volatile(true));
            call.mark(MARK);
        }
    }
}
