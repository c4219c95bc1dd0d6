//! The two spin locks: one variable per module and space, and the local one's set-up in the kernels that take it.

use crate::{
    analysis::call_graph::{callers_of, using_instructions},
    ir::{Builder, Function, Global, Linkage, Module, Set, Slot, Space, Value},
    rebuild::{builtin_calls::checked_calls, prologue, signature::wrap_called_kernels},
    session::Session,
    target::genisa::{
        builtin::{GLOBAL_LOCK, LOCAL_LOCK},
        intrinsic,
    },
};

/// Lists the locks, so that a later run finds them again without trusting a name.
const LOCKS: &str = "xelower.locks";
/// Lists the kernels that clear the local lock.
const PREPARED_KERNELS: &str = "xelower.lock_clearing_kernels";
const BLOCK_NAME: &str = "init_spinlock_var";

/// Who reads the result.
#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Spirv,
    /// IGC's later passes, which expect exactly what its own `ResolveOCLAtomics` writes.
    Igc,
}

pub fn for_spirv(module: Module<'_>, session: &mut Session<'_>) {
    resolve(module, Reader::Spirv, session);
}

pub fn for_igc(module: Module<'_>, session: &mut Session<'_>) {
    resolve(module, Reader::Igc, session);
}

fn resolve(module: Module<'_>, reader: Reader, session: &mut Session<'_>) {
    for function in module.declarations() {
        let space = match function.name().as_str() {
            LOCAL_LOCK => Space::LOCAL,
            GLOBAL_LOCK => Space::GLOBAL,
            _ => continue,
        };
        for call in checked_calls(function, module.context().pointer(space).function(&[]), session) {
            call.replace_with(*find_lock(module, space).unwrap_or_else(|| add_lock(module, space, reader)));
        }
        if !function.is_used() {
            function.erase_symbol();
        }
    }
    if let Some(lock) = find_lock(module, Space::LOCAL) {
        clear_at_kernel_entries(lock, reader, session);
    }
}

fn listed<'ir>(module: Module<'ir>, list: &str) -> impl Iterator<Item = Value<'ir>> {
    module.named_metadata(list).into_iter().flat_map(Value::metadata_operands).flatten()
}

fn find_lock(module: Module<'_>, space: Space) -> Option<Global<'_>> {
    listed(module, LOCKS).filter_map(Value::as_global).find(|lock| lock.space() == space)
}

fn add_lock<'ir>(module: Module<'ir>, space: Space, reader: Reader) -> Global<'ir> {
    let ty = module.context().int(32);
    let lock = module.add_global("spinlock", ty, space);
    // SPIR-V has no initialiser for local memory.
    lock.set_initializer(if reader == Reader::Spirv && space == Space::LOCAL { ty.undef() } else { ty.zero() });
    if reader == Reader::Spirv {
        lock.aligned(4).make_internal();
    }
    module.add_named_metadata(LOCKS, &[*lock]);
    lock
}

fn clear_at_kernel_entries<'ir>(lock: Global<'ir>, reader: Reader, session: &mut Session<'_>) {
    let module = lock.module();
    let lock_takers = || callers_of(module, using_instructions(*lock).into_iter().map(Value::function));
    let prepared: Set<_> = listed(module, PREPARED_KERNELS).collect();
    // A called kernel must not clear a lock that its caller's group may hold.
    let takers = lock_takers();
    wrap_called_kernels(module, |kernel| takers.contains(&kernel) && !prepared.contains(&kernel));

    let takers = lock_takers();
    for function in module.definitions().into_iter().filter(|function| takers.contains(function)) {
        if reader == Reader::Spirv {
            // The function's effects were worked out before it took a lock.
            function.remove_attributes(Slot::Function, &["memory", "nosync"]);
        }
        if function.is_kernel() && !prepared.contains(&function) {
            clear_at_entry(function, lock, reader, session);
            module.add_named_metadata(PREPARED_KERNELS, &[*function]);
        } else if reader == Reader::Spirv && !function.is_kernel() && function.linkage() != Linkage::Internal {
            session.warning(
                *function,
                "this exported function takes the lock in local memory, which only this module's kernels clear",
                "if another module's kernel calls it, link the two before lowering",
            );
        }
    }
}

fn clear_at_entry<'ir>(kernel: Function<'ir>, lock: Global<'ir>, reader: Reader, session: &mut Session<'_>) {
    let clear = |builder: &Builder<'ir>| {
        builder.store(builder.int(32, 0), *lock);
    };
    if reader == Reader::Spirv || session.options.portable {
        return prologue::run_once_per_group(kernel, BLOCK_NAME, clear);
    }

    let module = kernel.module();
    let fence = intrinsic::memory_fence(module, session.options.igc);
    let barrier = intrinsic::thread_group_barrier(module);
    let fence_types = fence.signature().parameters();
    if fence_types.len() < 7 || fence_types.iter().any(|ty| ty.int_bits().is_none()) || !barrier.parameters().is_empty()
    {
        let message = "GenISA's `memoryfence` or `threadgroupbarrier` is declared with a type that no IGC has";
        return session.error(*kernel, message, "remove or correct that declaration");
    }
    let local_id = |builder: &Builder<'ir>, axis: usize| {
        let name = format!("__builtin_IB_get_local_id_{}", ["x", "y", "z"][axis]);
        builder.call_builtin(&name, builder.context().int(32), &[], &[])
    };
    let builder = prologue::in_first_work_item(kernel, BLOCK_NAME, local_id, clear);
    // Operand 0 commits and operand 6 invalidates L1. Zeros elsewhere mean local memory and the work-group.
    let operands: Vec<_> = fence_types.iter().enumerate().map(|(at, ty)| ty.constant(at == 0 || at == 6)).collect();
    builder.call(fence, &operands);
    builder.call(barrier, &[]);
}
