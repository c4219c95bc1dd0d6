//! Tells LLVM what the device's builtins do: which only compute, and how large an id can be.

use super::range::Range;
use crate::{
    analysis::{accesses::base_and_offset, uniformity::is_pure},
    ir::{Builder, Function, Module, Opcode, Optimiser, Slot, Value},
    options::Options,
    target::{builtins, legal::is_number, mangling::base_name},
};

/// IGC takes the sizes of a launch, its offset and the id of a group in 32 bits.
const LARGEST_SIZE: i128 = u32::MAX as i128;
const WIDEST_SUB_GROUP: i128 = 32;

pub fn describe(module: Module<'_>, options: &Options) {
    for function in module.declarations().into_iter().filter(|&function| is_builtin(function)) {
        let range = answers(&function.name(), options);
        if range.is_some() || is_pure(function) {
            mark_pure(function);
        }
        // Another runtime has other limits.
        if let Some(range) = range.filter(|_| !options.portable) {
            function.calls().into_iter().for_each(|call| set_range(call, range));
        }
    }
}

/// Whether this is one of the device's builtins on numbers, with the right type.
fn is_builtin(function: Function<'_>) -> bool {
    function.is_declaration()
        && !function.is_intrinsic()
        && function.signature().parts().into_iter().all(is_number)
        && matches!(builtins::resolve(function), Some(Ok(_)))
}

fn mark_pure(function: Function<'_>) {
    ["memory", "nounwind", "willreturn"].iter().for_each(|name| function.add_attribute(Slot::Function, name));
    for holder in function.calls().into_iter().chain([*function]) {
        holder.remove_attributes(Slot::Function, &["convergent"]);
    }
}

/// For the work-item functions, by OpenCL C's name or SPIR-V's.
fn answers(symbol: &str, options: &Options) -> Option<Range> {
    let (name, group) = (base_name(symbol), i128::from(options.capabilities().work_group_size));
    let (least, most) = match name.strip_prefix("get_").or(name.strip_prefix("__spirv_BuiltIn"))? {
        "local_id" | "local_linear_id" | "LocalInvocationId" | "LocalInvocationIndex" => (0, group - 1),
        "sub_group_id" | "SubgroupId" => (0, group - 1),
        "local_size" | "enqueued_local_size" | "WorkgroupSize" | "EnqueuedWorkgroupSize" => (1, group),
        "num_sub_groups" | "NumSubgroups" => (1, group),
        "group_id" | "num_groups" | "WorkgroupId" | "NumWorkgroups" => (0, LARGEST_SIZE),
        "global_size" | "global_offset" | "GlobalSize" | "GlobalOffset" => (0, LARGEST_SIZE),
        "global_id" | "GlobalInvocationId" => (0, LARGEST_SIZE * (group + 1) + group),
        "sub_group_local_id" | "SubgroupLocalInvocationId" => (0, WIDEST_SUB_GROUP - 1),
        "sub_group_size" | "max_sub_group_size" | "SubgroupSize" | "SubgroupMaxSize" => (1, WIDEST_SUB_GROUP),
        _ => return None,
    };
    Some(Range::new(least, most))
}

fn set_range(call: Value<'_>, range: Range) {
    let end = range.most + 1;
    if call.ty().int_bits().is_some_and(|bits| bits > end.ilog2()) {
        call.set_attachment_list("range", &[call.ty().constant(range.least), call.ty().constant(end)]);
        call.add_attribute(Slot::Return, "noundef");
    }
}

/// Writes each global id that is compared as the sum of its parts, of which only the local id differs between lanes.
pub fn split_global_ids(function: Function<'_>, options: &Options) {
    let is_compared = |value: Value<'_>| value.uses().iter().any(|slot| slot.user.is(Opcode::ICmp));
    let leads_to_comparison = |id: Value<'_>| {
        let mut users = id.uses().into_iter().map(|slot| slot.user);
        is_compared(id) || users.any(|user| (user.is(Opcode::Add) || user.is(Opcode::Phi)) && is_compared(user))
    };
    let is_id = |call: &Value<'_>| {
        call.callee().is_some_and(|it| it.name() == "_Z13get_global_idj" && is_builtin(it))
            && call.ty().int_bits() == Some(64)
    };
    for id in function.instructions().into_iter().filter(|it| is_id(it) && leads_to_comparison(*it)) {
        let builder = Builder::before(id);
        let parts = parts_of_global_id(&builder, id.operand(0), options);
        id.replace_with(global_id(&builder, parts));
    }
}

/// Computes in 32 bits each global id that the front end assumes to fit, as DPC++ does of all.
pub fn shorten_global_ids<'ir>(function: Function<'ir>, optimiser: &Optimiser, options: &Options) {
    let axis_of = |load: Value<'ir>| {
        (load.is(Opcode::Load) && load.ty().int_bits() == Some(64)).then_some(())?;
        let (variable, offset) = base_and_offset(function.module(), load.operand(0));
        let is_id = variable.as_global()?.is_declaration() && variable.name() == "__spirv_BuiltInGlobalInvocationId";
        Some((load, [0, 8, 16].iter().position(|&at| is_id && offset == Some(at))?))
    };
    let mut ids: Vec<_> = function.instructions().into_iter().filter_map(axis_of).collect();
    if ids.is_empty() {
        return;
    }
    let fits = |(least, most): (i64, i64)| least >= 0 && most <= u32::MAX.into();
    optimiser.analyse(function, |facts| ids.retain(|&(id, _)| fits(facts.range_of(id))));
    for (id, axis) in ids {
        let builder = Builder::before(id);
        let parts = parts_of_global_id(&builder, builder.int(32, axis as u32), options);
        let short = global_id(&builder, parts.map(|part| builder.resize(part, builder.context().int(32), false)));
        id.replace_with(builder.resize(short, id.ty(), false));
    }
}

fn parts_of_global_id<'ir>(builder: &Builder<'ir>, axis: Value<'ir>, options: &Options) -> [Value<'ir>; 4] {
    ["_Z12get_group_idj", "_Z23get_enqueued_local_sizej", "_Z17get_global_offsetj", "_Z12get_local_idj"].map(|name| {
        let call = builder.call_builtin(name, builder.context().int(64), &[axis], &["memory", "willreturn"]);
        set_range(call, answers(name, options).expect("a work-item function"));
        call
    })
}

fn global_id<'ir>(builder: &Builder<'ir>, [group, size, offset, local]: [Value<'ir>; 4]) -> Value<'ir> {
    builder.add(builder.add(builder.mul(group, size), offset), local)
}
