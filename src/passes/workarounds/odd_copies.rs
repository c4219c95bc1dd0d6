//! IGC turns a short copy of an odd size into an integer such as `i24`, on which it can crash. Such a copy becomes
//! that integer here, in time for `xe-legalize-integers` to split it.

use crate::{
    ir::{Builder, Module, Slot, Value},
    rebuild::walk::replace_calls,
    session::Session,
};

/// IGC leaves a copy of this many bytes whole.
const LEAST_WHOLE_COPY: u64 = 32;

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.declarations() {
        if matches!(function.intrinsic_name().as_deref(), Some("llvm.memcpy" | "llvm.memcpy.inline")) {
            replace_calls(function, as_integer);
        }
    }
}

fn as_integer(copy: Value<'_>) -> Option<Value<'_>> {
    let &[target, source, length, volatile] = &copy.arguments()[..] else { return None };
    let length = length.as_unsigned().filter(|&it| it < LEAST_WHOLE_COPY && it % 4 != 0 && !source.is_undefined())?;
    let [to, from] = [0, 1].map(|index| copy.int_attribute(Slot::Parameter(index), "align").unwrap_or(1));
    let builder = Builder::before(copy);
    let bytes =
        builder.load(builder.context().int(8 * length as u32), source).aligned(from).volatile(!volatile.is_zero());
    Some(builder.store(bytes, target).aligned(to).volatile(!volatile.is_zero()))
}
