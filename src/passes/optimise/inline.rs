//! Inlines nearly everything, since a call costs a GPU far more than a CPU, and optimises the functions that stay.
//!
//! Callees come first. In one round, each small function is tidied and copied into its callers. That shows the real
//! sizes, from which the functions are chosen that are too costly to copy. In a second round, a function with one call
//! is *moved* there, but only by the function that stays, so a deep chain moves once and not at each level. Any other
//! is optimised and then copied. Limits keep the module's growth linear.

use super::recipes;
use crate::{
    analysis::{
        call_graph::{callees_first, recursive_groups},
        notes::Note,
    },
    ir::{Function, Linkage, Map, Module, Opcode, Optimiser, Set, Slot, Value},
};

/// A function of up to this many instructions is copied wherever it is called.
const SMALL: usize = 60;
/// IGC's time grows much faster than a kernel does. So host code is inlined only up to this size, or twice its own.
const LARGEST_KERNEL: usize = 10_000;
/// To get there, the copies of one function may add only this many instructions: the first of these that is enough.
const MOST_COPIED: [usize; 7] = [usize::MAX, 8_000, 4_000, 2_000, 1_000, 500, 250];
/// In a module of more than this size, `noinline` is obeyed for a function of more than twice [`SMALL`].
const LARGEST_WITHOUT_HINTS: usize = 2_000;
/// All copies together may add this many instructions to a module, and as many again as it has. The rest is up to IGC.
const MOST_GROWTH: usize = 100_000;
/// LLVM's time grows faster than a function does too.
const LARGEST_CALLER: usize = 30_000;
/// Each instruction records all the calls that it was inlined through, so a function with more stays a call.
const DEEPEST: usize = 100;

#[derive(Clone, Copy)]
struct Callee {
    size: usize,
    is_moved: bool,
}

struct Inliner<'ir> {
    /// The functions that are to be inlined.
    callees: Map<Function<'ir>, Callee>,
    /// Those of each recursion that stay. The others have one call, and move into these.
    recursive: Set<Function<'ir>>,
    /// How many levels of calls have been inlined into each function.
    depths: Map<Function<'ir>, usize>,
}

pub fn run<'ir>(module: Module<'ir>, optimiser: &Optimiser, optimise: impl Fn(Function<'ir>)) {
    let hinted: Set<_> = module.definitions().into_iter().filter(|&function| drop_hints(function)).collect();
    let cyclic: Set<_> = recursive_groups(module).into_iter().flatten().collect();
    let recursive = cyclic.iter().copied().filter(|&function| !has_one_call(function)).collect();
    let mut inliner = Inliner { callees: Map::default(), recursive, depths: Map::default() };

    let mut order = callees_first(module);
    for &function in &order {
        inliner.inline_into(function);
        recipes::tidy(optimiser, function);
        let size = size_of(function);
        let is_leaf = || !function.instructions().iter().any(|it| it.callee().is_some_and(|it| !it.is_declaration()));
        // A function that only passes on its call of a larger one would make that one's calls look many.
        if size <= SMALL
            && !cyclic.contains(&function)
            && inliner.is_inlinable(function)
            && (is_leaf() || !has_one_call(function))
        {
            inliner.callees.insert(function, Callee { size, is_moved: false });
        }
    }
    // Callers come first, since they hold the only calls of others.
    order.iter().rev().for_each(|&function| inliner.drop_if_unused(function));
    order.retain(|function| !function.is_declaration());

    if Note::HostCode.is_in(module) {
        inliner.keep_large_kernels_apart(&order, &hinted);
    }
    let moved = order.iter().copied().filter(|&it| inliner.is_inlinable(it) && has_one_call(it));
    let moved: Vec<_> = moved.map(|function| (function, Callee { size: size_of(function), is_moved: true })).collect();
    inliner.callees.extend(moved);
    let mut growth_left = MOST_GROWTH + module.instruction_count();
    let (moved, staying): (Vec<_>, Vec<_>) =
        order.into_iter().partition(|it| inliner.callees.get(it).is_some_and(|it| it.is_moved));
    for function in staying {
        inliner.inline_into(function);
        optimise(function);
        let size = size_of(function);
        let growth = if size > SMALL { size * function.calls().len() } else { 0 };
        if inliner.is_inlinable(function) && growth <= growth_left {
            growth_left -= growth;
            inliner.callees.insert(function, Callee { size, is_moved: false });
        }
    }
    // Those that found no room in their caller.
    for function in moved.into_iter().rev().filter(|function| !function.is_declaration()) {
        inliner.callees.remove(&function);
        inliner.inline_into(function);
        optimise(function);
    }
}

/// In host code `noinline` is about a CPU's cache, and beside `optnone` it only comes from clang's `-O0`. Says whether
/// the function's author asked for it.
fn drop_hints(function: Function<'_>) -> bool {
    let (module, has) = (function.module(), |name| function.has_attribute(Slot::Function, name));
    let is_from_host = Note::HostCode.is_in(module) && !Note::Optimised.is_in(module);
    let is_hinted = is_from_host && has("noinline") && !has("optnone");
    if is_from_host || has("optnone") {
        for holder in function.calls().into_iter().chain([*function]) {
            holder.remove_attributes(Slot::Function, &["noinline", "optnone", "optsize", "minsize", "cold"]);
        }
    }
    is_hinted
}

fn size_of(function: Function<'_>) -> usize {
    function.instruction_count()
}

fn has_one_call(function: Function<'_>) -> bool {
    function.linkage() == Linkage::Internal && function.has_uses(1) && !function.is_address_taken()
}

impl<'ir> Inliner<'ir> {
    fn depth_of(&self, function: Function<'ir>) -> usize {
        self.depths.get(&function).copied().unwrap_or(0)
    }

    fn is_inlinable(&self, function: Function<'ir>) -> bool {
        !function.is_kernel()
            && self.depth_of(function) < DEEPEST
            && !self.recursive.contains(&function)
            && function.linkage() != Linkage::Interposable
            && !function.has_attribute(Slot::Function, "noinline")
            && !function.signature().is_variadic()
            && function.can_be_inlined()
    }

    fn drop_if_unused(&mut self, function: Function<'ir>) {
        if function.linkage() == Linkage::Internal && !function.is_used() {
            self.callees.remove(&function);
            function.delete_body();
        }
    }

    /// Makes `noinline`, for IGC too, the functions whose copies would make a kernel too large.
    fn keep_large_kernels_apart(&self, order: &[Function<'ir>], hinted: &Set<Function<'ir>>) {
        let total: usize = order.iter().map(|&function| size_of(function)).sum();
        let limit = LARGEST_KERNEL.max(2 * total);
        let mut kept = Vec::new();
        for most_copied in MOST_COPIED {
            let (mut flattened, mut apart, mut largest) = (Map::<_, usize>::default(), 0usize, 0);
            kept.clear();
            for &function in order {
                let size_in_place = |it: Value<'ir>| *it.callee().and_then(|it| flattened.get(&it)).unwrap_or(&1);
                let size = function.instructions().into_iter().map(size_in_place).fold(0, usize::saturating_add);
                // Lanes that wait for each other have to be in one function.
                let may_stay =
                    ["convergent", "alwaysinline"].iter().all(|it| !function.has_attribute(Slot::Function, it));
                let added = size.saturating_mul(function.calls().len().saturating_sub(1));
                let is_hinted = hinted.contains(&function) && total > LARGEST_WITHOUT_HINTS && size > 2 * SMALL;
                if may_stay && (is_hinted || (size > SMALL && added > most_copied)) && self.is_inlinable(function) {
                    kept.push(function);
                    apart = apart.saturating_add(size);
                } else {
                    flattened.insert(function, size);
                    largest = largest.max(size);
                }
            }
            if largest.saturating_add(apart) <= limit {
                break;
            }
        }
        kept.iter().for_each(|function| function.add_attribute(Slot::Function, "noinline"));
    }

    fn inline_into(&mut self, caller: Function<'ir>) {
        let mut pending: Vec<_> = caller.instructions().into_iter().map(|instruction| (instruction, 0)).collect();
        let mut size = pending.len();
        // From the end, so that each split of a long block moves little.
        while let Some((call, level)) = pending.pop() {
            let is_plain = call.is(Opcode::Call) && !call.has_attribute(Slot::Function, "noinline");
            let function = call.callee().filter(|&callee| is_plain && callee != caller);
            let Some((&function, &callee)) = function.and_then(|it| self.callees.get_key_value(&it)) else { continue };
            // A move costs at least as much as a small copy, or a chain would record calls without end.
            let grown = size + if callee.is_moved { callee.size.max(SMALL / 4) } else { callee.size };
            let has_room = grown <= LARGEST_CALLER || (callee.size <= SMALL && !callee.is_moved);
            let Some(new_calls) = has_room.then(|| call.inline_call()).flatten() else { continue };
            size = grown;
            self.depths.insert(caller, self.depth_of(caller).max(level + 1 + self.depth_of(function)));
            if callee.is_moved {
                pending.extend(new_calls.into_iter().map(|call| (call, level + 1)));
                self.drop_if_unused(function);
            }
        }
    }
}
