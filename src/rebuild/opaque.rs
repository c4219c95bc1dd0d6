//! Values that xelower knows and IGC does not, for code that is there only to be seen by IGC.

use crate::ir::{Builder, Space, Value};

/// The result of one of OpenCL's work-item functions for the first dimension.
pub fn first_dimension<'ir>(builder: &Builder<'ir>, symbol: &str) -> Value<'ir> {
    in_dimension(builder, symbol, builder.int(32, 0))
}

pub fn in_dimension<'ir>(builder: &Builder<'ir>, symbol: &str, axis: Value<'ir>) -> Value<'ir> {
    let size = builder.context().int(builder.module().pointer_bits(Space::GLOBAL));
    builder.call_builtin(symbol, size, &[axis], &[])
}

/// An `i32` that is zero in any launch that ends. IGC knows the range of the other sizes, and would see a choice of two
/// constants in one made from [`never`].
pub fn zero<'ir>(builder: &Builder<'ir>) -> Value<'ir> {
    builder.lshr(below_2_30(builder), builder.int(32, 30))
}

/// As [`zero`], whose upper bits IGC knows. This one is not dropped from a test of a sign or of a range.
pub fn zero_in_any_bit<'ir>(builder: &Builder<'ir>) -> Value<'ir> {
    // Not a negation, which `xe-avoid-folded-negations` would hide with itself, so that the two cancel.
    builder.mul(zero(builder), builder.int(32, 0x5555_5555))
}

/// An `i32` of which IGC knows nothing. It is below 2^30, since anything else takes 2^60 work-groups.
pub fn below_2_30<'ir>(builder: &Builder<'ir>) -> Value<'ir> {
    let int = builder.context().int(32);
    let count = |axis| builder.resize(in_dimension(builder, "_Z14get_num_groupsj", builder.int(32, axis)), int, false);
    builder.and(count(1), count(2))
}

/// False in every launch, and the same in all lanes: whether there are no work-groups.
pub fn never<'ir>(builder: &Builder<'ir>) -> Value<'ir> {
    builder.is_zero(first_dimension(builder, "_Z14get_num_groupsj"))
}

/// Builds code that never runs, and that IGC has to keep. It gets a global address for its volatile accesses.
pub fn dead_branch<'ir>(builder: &Builder<'ir>, body: impl FnOnce(Value<'ir>)) {
    builder.if_then(never(builder), || {
        let number = first_dimension(builder, "_Z12get_group_idj");
        body(builder.reinterpret(number, builder.context().pointer(Space::GLOBAL)));
    });
}
