//! In a function that it calls through the stack, IGC takes a group's own size for the one that the launch asked for.
//! The last group of a range may be smaller, and its global ids are then those of other work-items. IGC chooses such
//! calls in very large kernels, for emulated doubles, for exports, and with `-cl-opt-disable`.
//!
//! So outside a kernel's own body, a global id is computed without that size: the last group ends where the range does.
//! The size itself cannot always be derived, so the functions that ask for it are inlined.

use crate::{
    analysis::{
        builtin_reads::{Read, read},
        call_graph::callers_of,
    },
    ir::{Builder, Function, IntPredicate, Linkage, Module, Slot, Value},
    rebuild::opaque::in_dimension,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    if !module.definitions().into_iter().any(may_have_a_smaller_group) {
        return;
    }
    let is_called = |function: &Function<'_>| !function.is_kernel() || function.is_used();
    let bodies = module.definitions().into_iter().filter(is_called).flat_map(Function::instructions);
    let mut asking_for_size = Vec::new();
    for read in bodies.filter_map(|it| read(module, it)).collect::<Vec<_>>() {
        match read.variable.name {
            "GlobalInvocationId" => replace(&read, global_id),
            "GlobalLinearId" => replace(&read, |builder, _| linear_id(builder)),
            "EnqueuedWorkgroupSize" | "NumEnqueuedSubgroups" => asking_for_size.push(read.value.function()),
            _ => {}
        }
    }
    for function in callers_of(module, asking_for_size).into_iter().filter(|function| !function.is_kernel()) {
        for place in function.calls().into_iter().chain([*function]) {
            place.remove_attributes(Slot::Function, &["noinline", "optnone"]);
        }
        function.add_attribute(Slot::Function, "alwaysinline");
    }
}

fn may_have_a_smaller_group(function: Function<'_>) -> bool {
    match function.is_kernel() {
        true => function.string_attribute(Slot::Function, "uniform-work-group-size").as_deref() != Some("true"),
        false => function.linkage() != Linkage::Internal,
    }
}

fn replace<'ir>(read: &Read<'ir>, compute: impl Fn(&Builder<'ir>, Value<'ir>) -> Value<'ir>) {
    let (builder, ty) = (Builder::before(read.value), read.value.ty());
    let lane = |lane: u32| {
        let known = builder.int(32, read.first_axis + i64::from(lane));
        let axis = match read.further.map(|further| builder.resize(further, known.ty(), false)) {
            Some(further) if known.is_zero() => further,
            Some(further) => builder.add(further, known),
            None => known,
        };
        builder.resize(compute(&builder, axis), ty.scalar(), false)
    };
    let lanes: Vec<_> = (0..ty.lanes().unwrap_or(1)).map(lane).collect();
    read.value.replace_with(if ty.lanes().is_some() { builder.assemble(ty, &lanes) } else { lanes[0] });
}

/// The global id without the range's offset.
fn position<'ir>(builder: &Builder<'ir>, axis: Value<'ir>) -> Value<'ir> {
    let ask = |symbol| in_dimension(builder, symbol, axis);
    let (group, size) = (ask("_Z12get_group_idj"), ask("_Z14get_local_sizej"));
    let is_last =
        builder.compare(IntPredicate::Eq, builder.add(group, group.ty().constant(1)), ask("_Z14get_num_groupsj"));
    let start = builder.select(is_last, builder.sub(ask("_Z15get_global_sizej"), size), builder.mul(group, size));
    builder.add(start, ask("_Z12get_local_idj"))
}

fn global_id<'ir>(builder: &Builder<'ir>, axis: Value<'ir>) -> Value<'ir> {
    builder.add(position(builder, axis), in_dimension(builder, "_Z17get_global_offsetj", axis))
}

fn linear_id<'ir>(builder: &Builder<'ir>) -> Value<'ir> {
    let [x, y, z] = [0, 1, 2].map(|axis| builder.int(32, axis));
    [y, x].into_iter().fold(position(builder, z), |outer, axis| {
        builder.add(builder.mul(outer, in_dimension(builder, "_Z15get_global_sizej", axis)), position(builder, axis))
    })
}
