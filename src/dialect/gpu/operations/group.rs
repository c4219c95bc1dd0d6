//! Ids, and what the work-items of a group do together.

use crate::{
    dialect::gpu::Call,
    ir::{Builder, Ordering, RmwOp, Space, Value},
    rebuild::term::Term,
    target::{
        scope::Scope,
        spirv::{self, Memories},
    },
};

/// Ends the work-item that calls it, as a return from its kernel does. `xe-translate-exits` replaces it.
pub const EXIT: &str = "xelower.exit";

/// Calls one of OpenCL's work-item functions, such as `local_id` for `get_local_id`.
pub fn id_along<'ir>(builder: &Builder<'ir>, name: &str, axis: Value<'ir>) -> Value<'ir> {
    let symbol = format!("_Z{}get_{name}j", name.len() + "get_".len());
    builder.call_builtin(&symbol, builder.context().int(64), &[axis], &["willreturn", "memory"])
}

/// The axis is the argument, or else a word of the name.
pub fn id<'a>(call: &Call<'a>, name: &str) -> Term<'a> {
    let named = || call.int(call.choose(&[("x", 0), ("y", 1), ("z", 2)]).expect("an axis"));
    call.fit(call.term(id_along(call.builder, name, call.arguments.first().copied().unwrap_or_else(named).value)))
}

/// Waits for the group, and orders both memories.
pub fn barrier<'a>(call: &Call<'a>) -> Term<'a> {
    spirv::group_barrier(call.builder, spirv::semantics(Ordering::SeqCst, Memories::BOTH), Scope::WorkGroup);
    call.nothing()
}

/// A barrier that combines an `i32` of each work-item. OpenCL's reductions would wait for those that have returned.
pub fn reduce<'a>(call: &Call<'a>, operation: RmwOp, value: Term<'a>) -> Term<'a> {
    const NAME: &str = "xelower.group_total";
    let (builder, identity) = (call.builder, value.like(-i32::from(operation == RmwOp::And)));
    let total = builder.module().global(NAME).unwrap_or_else(|| {
        let total = builder.module().add_global(NAME, value.ty(), Space::LOCAL);
        total.set_initializer(value.ty().undef());
        total.make_internal();
        total
    });
    builder.store(identity.value, *total);
    barrier(call);
    builder.if_then(value.ne(identity).value, || {
        builder.atomic_rmw(operation, *total, value.value, Ordering::Relaxed).scoped(Scope::WorkGroup.llvm_name());
    });
    barrier(call);
    // Once barriers are joined, IGC may run a plain load ahead of its branch, where it races.
    let result = builder.load(value.ty(), *total).ordered(Ordering::Relaxed).scoped(Scope::WorkGroup.llvm_name());
    barrier(call);
    call.term(result)
}

/// `popc`, `and` or `or` of the last argument.
pub fn vote<'a>(call: &Call<'a>) -> Term<'a> {
    let truth = call[call.arguments.len() - 1].ne(0);
    let count = reduce(call, RmwOp::Add, if call.has("and") { !truth } else { truth }.resize(32, false));
    call.fit(match () {
        () if call.has("and") => count.eq(0),
        () if call.has("or") => count.ne(0),
        () => count,
    })
}

pub fn exit<'a>(call: &Call<'a>) -> Term<'a> {
    call.builder.call_builtin(EXIT, call.builder.context().void(), &[], &[]);
    call.nothing()
}

pub fn trap<'a>(call: &Call<'a>) -> Term<'a> {
    call.builder.call_intrinsic("llvm.trap", &[], &[]);
    call.nothing()
}
