//! Code that one work-item of each group runs at a kernel's entry, while the others wait for it.
//! Local memory has no initialisers, so this is how it gets its first value.

use crate::{
    ir::{Block, Builder, Function, Ordering, Space, Value},
    target::{
        scope::Scope,
        spirv::{self, Memories},
    },
};

/// Runs `set_up` in the first work-item of each group, then a barrier on local memory, in standard SPIR-V.
/// `name` prefixes the new blocks. The kernel must not be called as a function too.
pub fn run_once_per_group<'ir>(kernel: Function<'ir>, name: &str, set_up: impl FnOnce(&Builder<'ir>)) {
    let local_id = |builder: &Builder<'ir>, axis: usize| {
        let size = builder.context().int(builder.module().pointer_bits(Space::GLOBAL));
        builder.call_builtin("_Z12get_local_idj", size, &[builder.int(32, axis as u32)], &[])
    };
    let builder = in_first_work_item(kernel, name, local_id, set_up);
    spirv::group_barrier(&builder, spirv::semantics(Ordering::SeqCst, Memories::LOCAL), Scope::WorkGroup);
}

/// Runs `set_up` where `local_id` is 0 on all three axes. Returns a builder at the point where all go on.
pub fn in_first_work_item<'ir>(
    kernel: Function<'ir>,
    name: &str,
    local_id: impl Fn(&Builder<'ir>, usize) -> Value<'ir>,
    set_up: impl FnOnce(&Builder<'ir>),
) -> Builder<'ir> {
    let point = kernel.after_allocas();
    let builder = Builder::before(point);
    builder.hoist_static_allocas();
    let [x, y, z] = [0, 1, 2].map(|axis| local_id(&builder, axis));
    let is_first = builder.is_zero(builder.or(builder.or(x, y), z));

    let entry = kernel.entry();
    let end = Block::split_off_tail(point, &format!("{name}.end"));
    let start = end.insert_before(&format!("{name}.start"));
    entry.terminator().erase();
    builder.move_to_end(entry);
    builder.branch(is_first, start, end);
    builder.move_to_end(start);
    set_up(&builder);
    builder.jump(end);
    builder.move_before(point);
    builder
}
