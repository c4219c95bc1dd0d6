//! Keeps IGC from reusing, in a loop, what was loaded before it.
//!
//! IGC addresses a kernel's buffers through surfaces where it can, and then merges the loads from one surface whose
//! addresses are near and the same in all lanes. It searches the way from one load to the other for writes, but leaves
//! out the rest of the later load's block, which a loop runs first. It ignores `volatile` too.
//!
//! IGC uses a surface only if steps alone lead from the kernel's argument to the address. So a load that may be such a
//! one gets its address from a choice that IGC cannot settle. Unlike arithmetic, that keeps what `noalias` says.

use crate::{
    analysis::{
        accesses::addresses,
        builtin_reads::read,
        call_graph::{callers_of, cycles},
        launch::work_group_size,
    },
    ir::{Block, Builder, Function, Map, Module, Opcode, Set, Slot, Space, Use, Value},
    rebuild::opaque,
    session::Session,
    target::builtins::maths_name,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let repeated = in_loops_that_write(module);
    if repeated.is_empty() {
        return;
    }
    let (varying, unchanging) = (varying_values(module), unchanging_addresses(module));
    for function in module.definitions() {
        let blocks = function.blocks().filter(|block| repeated.contains(block));
        let mut sources: Vec<_> = blocks.flat_map(Block::instructions).filter_map(source).collect();
        sources.retain(|source| {
            let address = source.user.operand(source.index);
            let is_chosen = address.is(Opcode::Select) && address.operand(1).is_zero();
            !is_chosen && !varying.contains(&address) && !unchanging.contains(&address)
        });
        if sources.is_empty() {
            continue;
        }
        let never = opaque::never(&Builder::before(function.after_allocas()));
        for Use { user, index } in sources {
            let address = user.operand(index);
            user.set_operand(index, Builder::before(user).select(never, address.ty().zero(), address));
        }
    }
}

/// The operand through which this reads global memory.
fn source(user: Value<'_>) -> Option<Use<'_>> {
    let index = match user.callee().filter(|callee| callee.is_declaration()).map(|callee| callee.name()) {
        Some(name) => {
            maths_name(&name).filter(|it| it.starts_with("vload") || ["memcpy", "memmove"].contains(it)).map(|_| 1)
        }
        None => (user.is(Opcode::Load) && !user.has_metadata("invariant.load")).then_some(0),
    }?;
    (user.operand(index).ty().space() == Some(Space::GLOBAL)).then_some(Use { user, index })
}

/// Whether a load from global memory may give something else after this, leaving aside the module's own functions.
fn may_change_memory(instruction: Value<'_>) -> bool {
    let is_shared = |pointer: Value<'_>| matches!(pointer.ty().space(), Some(Space::GLOBAL | Space::GENERIC));
    match instruction.callee() {
        Some(callee) if !callee.is_declaration() => false,
        // A barrier or a fence gives nothing.
        Some(callee) if !callee.name().starts_with("llvm.mem") => {
            let may_be_fence = instruction.ty().is_void() && !callee.name().starts_with("llvm.lifetime");
            instruction.may_write_memory() && (may_be_fence || instruction.arguments().into_iter().any(is_shared))
        }
        // To LLVM a volatile load is a write too.
        _ => {
            instruction.may_write_memory()
                && addresses(instruction).first().is_some_and(|it| is_shared(instruction.operand(it.index)))
        }
    }
}

/// The blocks that run in such a loop, in its own function or in one that it calls.
fn in_loops_that_write(module: Module<'_>) -> Set<Block<'_>> {
    let writers = callers_of(module, module.instructions().filter(|&it| may_change_memory(it)).map(Value::function));
    let writes = |it: Value<'_>| may_change_memory(it) || it.callee().is_some_and(|callee| writers.contains(&callee));
    let mut loops: Vec<_> = module
        .definitions()
        .into_iter()
        .filter(|function| writers.contains(function))
        .flat_map(|function| cycles(&Vec::from_iter(function.blocks()), Block::successors))
        .collect();
    loops.retain(|blocks| blocks.iter().flat_map(|block| block.instructions()).any(writes));
    let (mut pending, mut found, mut called) = (loops.concat(), Set::default(), Set::default());
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            let callees = block.instructions().filter_map(Value::callee).filter(|&callee| called.insert(callee));
            pending.extend(callees.flat_map(Function::blocks));
        }
    }
    found
}

/// What depends on the work-item's id wherever IGC may inline it.
fn varying_values(module: Module<'_>) -> Set<Value<'_>> {
    // With a required size, IGC may know that a thread's lanes differ only in x, or not even there.
    let sizes: Vec<_> = module.kernels().into_iter().filter_map(work_group_size).collect();
    let ids = module.instructions().filter_map(|it| read(module, it)).filter(|read| {
        let is_x = read.first_axis == 0 && read.further.is_none_or(Value::is_zero) && read.value.ty().lanes().is_none();
        let names = ["GlobalInvocationId", "LocalInvocationId", "GlobalLinearId", "LocalInvocationIndex"];
        names.contains(&read.variable.name) && sizes.iter().all(|size| is_x && size[0] > 1)
    });
    spread(ids.map(|read| read.value).collect(), |used| !used.user.ty().is_void())
}

/// The addresses in constants, and in the buffers of which a kernel promises that nothing writes them.
fn unchanging_addresses(module: Module<'_>) -> Set<Value<'_>> {
    let mut bases: Vec<_> = module.globals().into_iter().filter(|it| it.is_read_only()).map(|it| *it).collect();
    for kernel in module.kernels() {
        let is_promised =
            |index| ["noalias", "readonly"].iter().all(|it| kernel.has_attribute(Slot::Parameter(index), it));
        bases.extend(kernel.parameters().into_iter().enumerate().filter(|it| is_promised(it.0)).map(|it| it.1));
    }
    spread(bases, |used| used.user.is(Opcode::Gep) && used.index == 0)
}

/// The seeds, the users to which `passes` hands on, and the parameters that get such a value in every call.
fn spread<'ir>(mut pending: Vec<Value<'ir>>, passes: impl Fn(Use<'ir>) -> bool) -> Set<Value<'ir>> {
    let (mut found, mut other_calls) = (Set::default(), Map::default());
    while let Some(value) = pending.pop() {
        if !found.insert(value) {
            continue;
        }
        for used in value.uses().into_iter().filter(|used| used.user.is_instruction()) {
            match used.user.callee().filter(|callee| !callee.is_declaration()) {
                Some(callee) if used.index < callee.signature().parameters().len() => {
                    let parameter = callee.parameter(used.index);
                    let left = other_calls.entry(parameter).or_insert_with(|| callee.calls().len());
                    *left -= 1;
                    pending.extend((*left == 0 && !callee.is_kernel()).then_some(parameter));
                }
                Some(_) => {}
                None => pending.extend(passes(used).then_some(used.user)),
            }
        }
    }
    found
}
