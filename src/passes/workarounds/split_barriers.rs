//! Where an instruction has at most 16 lanes, IGC writes each twice for a thread of 32, and does not exempt the halves
//! of a split barrier. Each thread then signals twice. So the arrival becomes a fence, and the wait a whole barrier.

use crate::{
    analysis::{call_graph::callers_of, launch::sub_group_size},
    ir::{Builder, Function, Linkage, Module, Value},
    rebuild::walk::replace_calls,
    session::Session,
    target::mangling::base_name,
};

const HALF: u64 = 16;
/// OpenCL C's `memory_order_release` and `memory_scope_work_group`.
const RELEASE: i32 = 3;
const WORK_GROUP: i32 = 1;

type Rewrite = for<'ir> fn(&Builder<'ir>, &[Value<'ir>]) -> Value<'ir>;

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    // The devices with wider instructions have no sub-groups of 8.
    if session.options.capabilities().sub_group_sizes[0] >= HALF {
        return;
    }
    let halves: Vec<_> = module.declarations().into_iter().filter_map(|it| Some((it, rewrite_of(it)?))).collect();
    if !halves.is_empty() && callers_of(module, halves.iter().map(|half| half.0)).into_iter().any(may_get_32_lanes) {
        for (half, rewrite) in halves {
            replace_calls(half, |call| Some(rewrite(&Builder::before(call), &call.arguments())));
        }
    }
}

fn may_get_32_lanes(function: Function<'_>) -> bool {
    match function.is_kernel() {
        true => sub_group_size(function).is_none_or(|size| size > HALF),
        false => !function.is_declaration() && function.linkage() != Linkage::Internal,
    }
}

fn rewrite_of(function: Function<'_>) -> Option<Rewrite> {
    let takes_words = function.signature().parameters().iter().all(|ty| ty.int_bits() == Some(32));
    let rewrite: Rewrite = match (base_name(&function.name()), function.signature().parameters().len()) {
        ("__spirv_ControlBarrierArriveINTEL", 3) => |at, all| call(at, "_Z21__spirv_MemoryBarrierii", &all[1..]),
        ("__spirv_ControlBarrierWaitINTEL", 3) => |at, all| call(at, "_Z22__spirv_ControlBarrieriii", all),
        ("intel_work_group_barrier_arrive", 1 | 2) => |at, all| {
            let scope = all.get(1).copied().unwrap_or(at.int(32, WORK_GROUP));
            call(at, "_Z22atomic_work_item_fencej12memory_order12memory_scope", &[all[0], at.int(32, RELEASE), scope])
        },
        ("intel_work_group_barrier_wait", 1) => |at, all| call(at, "_Z18work_group_barrierj", all),
        ("intel_work_group_barrier_wait", 2) => |at, all| call(at, "_Z18work_group_barrierj12memory_scope", all),
        _ => return None,
    };
    (takes_words && function.signature().result().is_void()).then_some(rewrite)
}

fn call<'ir>(builder: &Builder<'ir>, symbol: &str, arguments: &[Value<'ir>]) -> Value<'ir> {
    builder.call_builtin(symbol, builder.context().void(), arguments, &["convergent"])
}
