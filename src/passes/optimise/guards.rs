//! Keeps LLVM from changes that are right for one thread on a CPU, and wrong on the device.

use crate::{
    analysis::{
        call_graph::{callers_of, is_indirect_call},
        collectives::Waiting,
        graph::{BlockGraph, LoopNest},
        local_memory::is_dynamic,
    },
    ir::{Builder, Function, Map, Module, Opcode, Set, Slot, Value},
    options::{Options, matches_any},
    target::{mangling::base_name, stops::MARKER},
};

/// A call that no access is moved across.
const FENCE: &str = "xelower.compiler_fence";
/// A convergent call, so that its block is not copied, and lanes go on meeting there.
const PIN: &str = "xelower.pin";
/// The device keeps denormals whatever these say, and with them LLVM would test for zero or denormal by `x == 0`.
const DENORMAL_MODES: &[&str] = &["denormal-fp-math", "denormal-fp-math-f32", "denormal_fpenv"];

pub fn put_up(module: Module<'_>, options: &Options) {
    unite_dynamic_arrays(module);
    module.functions().into_iter().for_each(|function| function.remove_attributes(Slot::Function, DENORMAL_MODES));
    let atomics: Vec<_> = module.instructions().filter(|&instruction| is_atomic(instruction)).collect();
    let with_atomics = callers_of(module, atomics.iter().map(|atomic| atomic.function()));
    for function in module.definitions().into_iter().filter(|function| with_atomics.contains(function)) {
        pin_spin_loops(function, &with_atomics);
    }
    // Locks in OpenCL C are often made of relaxed atomics alone. They work, since IGC moves nothing across one.
    for atomic in atomics.into_iter().filter(|atomic| atomic.ordering().is_some()) {
        call(&Builder::before(atomic), FENCE, &[]);
    }

    let convergent = mark_convergent(module, options);
    let stopping = callers_of(module, module.function(MARKER));
    let fencing = callers_of(module, module.declarations().into_iter().filter(|&function| is_fence(function)));
    let is_interrupted = |function: &Function<'_>| {
        [&convergent, &with_atomics, &stopping, &fencing].iter().any(|functions| functions.contains(function))
    };
    for function in module.functions().into_iter().filter(|it| is_interrupted(it) && !it.is_intrinsic()) {
        take_back_promises(*function);
        for call in function.calls() {
            take_back_promises(call);
            call.drop_metadata("noalias");
        }
    }
}

pub fn take_down(module: Module<'_>) {
    for function in [FENCE, PIN].into_iter().filter_map(|name| module.function(name)) {
        function.calls().into_iter().for_each(Value::erase);
        function.erase_symbol();
    }
}

/// All `extern __shared__` arrays start at one address, and LLVM takes any two variables to be apart.
fn unite_dynamic_arrays(module: Module<'_>) {
    let mut arrays = module.globals().into_iter().filter(|&it| it.is_declaration() && is_dynamic(it));
    let Some(first) = arrays.next() else { return };
    for other in arrays {
        first.aligned(first.effective_alignment().max(other.effective_alignment()));
        other.replace_uses_with(*first);
    }
}

fn call(builder: &Builder<'_>, name: &str, attributes: &[&str]) {
    builder.call_builtin(name, builder.context().void(), &[], &[&["willreturn"], attributes].concat());
}

/// An atomic instruction or builtin, or a volatile access that may stand in for one.
fn is_atomic(instruction: Value<'_>) -> bool {
    let is_builtin = |callee: Function<'_>| callee.is_declaration() && callee.name().to_lowercase().contains("atom");
    instruction.ordering().is_some()
        || instruction.address().is_some_and(|address| instruction.is_volatile() && !address.is(Opcode::Alloca))
        || instruction.callee().is_some_and(is_builtin)
}

fn is_fence(function: Function<'_>) -> bool {
    let symbol = function.name();
    ["fence", "MemoryBarrier"].iter().any(|part| base_name(&symbol).contains(part))
}

/// A lock that works in lockstep is released inside its loop. LLVM would see that the loop ends after the release, and
/// move that out. So a loop keeps its shape if it looks at the result of one atomic and has another.
fn pin_spin_loops<'ir>(function: Function<'ir>, with_atomics: &Set<Function<'ir>>) {
    let graph = BlockGraph::new(function);
    let loops = LoopNest::new(&graph);
    let is_site = |it: &Value<'ir>| is_atomic(*it) || it.callee().is_some_and(|it| with_atomics.contains(&it));
    let mut sites: Map<usize, Vec<Value<'ir>>> = Map::default();
    for (node, header) in graph.nodes().filter_map(|node| Some((node, loops.innermost(node)?))) {
        sites.entry(header).or_default().extend(graph.blocks[node].instructions().filter(is_site));
    }
    // The release may be in an inner loop.
    let holds_inner_site = loops.around(
        sites
            .iter()
            .filter(|(_, it)| !it.is_empty())
            .filter_map(|(&header, _)| graph.predecessors[header].first().copied().filter(|&before| before < header)),
    );
    let spins = |header: usize| {
        let sites = &sites[&header];
        sites.iter().any(|site| site.is_used()) && (sites.len() > 1 || holds_inner_site[header])
    };
    let spinning: Set<_> = sites.keys().copied().filter(|&header| spins(header)).collect();
    for node in graph.nodes().filter(|&node| graph.predecessors[node].len() > 1) {
        if loops.innermost(node).is_some_and(|header| spinning.contains(&header)) {
            call(&Builder::before(graph.blocks[node].first_insertion_point()), PIN, &["convergent"]);
        }
    }
}

/// Makes exactly those functions and calls convergent that may reach an operation of several work-items. OpenCL C
/// marks all that it has.
fn mark_convergent<'ir>(module: Module<'ir>, options: &Options) -> Set<Function<'ir>> {
    let waiting = Waiting::new(module);
    let may_wait = |function: &Function<'ir>| {
        let is_marked = |holder: Value<'_>| holder.has_attribute(Slot::Function, "convergent");
        waiting.includes(*function)
            || function.calls().into_iter().chain([**function]).any(is_marked)
            || (!function.is_intrinsic() && !is_pure(*function) && matches_any(&options.imports, &function.name()))
    };
    let unknown_calls = module.instructions().filter(|&it| is_indirect_call(it)).map(Value::function);
    let convergent = callers_of(module, module.declarations().into_iter().filter(may_wait).chain(unknown_calls));
    for function in module.functions().into_iter().filter(|function| !function.is_intrinsic()) {
        for holder in function.calls().into_iter().chain([*function]) {
            match convergent.contains(&function) {
                true => holder.add_attribute(Slot::Function, "convergent"),
                false => holder.remove_attributes(Slot::Function, &["convergent"]),
            }
        }
    }
    convergent
}

fn is_pure(function: Function<'_>) -> bool {
    function.int_attribute(Slot::Function, "memory") == Some(0)
}

/// Takes a function or a call during which other work-items may use memory, or after which this one may not go on.
/// With `noalias`, LLVM would carry a value across the barrier, or drop a store that only a stop leaves in place.
fn take_back_promises(holder: Value<'_>) {
    holder.remove_attributes(Slot::Function, &["memory", "nosync", "speculatable"]);
    for slot in (0..holder.attributed_parameters()).map(Slot::Parameter) {
        if !holder.has_attribute(slot, "readonly") {
            holder.remove_attributes(slot, &["noalias", "initializes"]);
        }
    }
}
