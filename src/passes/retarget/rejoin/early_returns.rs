//! On NVIDIA's and AMD's GPUs no barrier waits for a work-item that has returned. On Intel's, the group may hang.
//!
//! So such a work-item stays, and goes on waiting at barriers until it finds that nobody else came to one:
//!
//! ```text
//! barrier()   =>   round += 1; attended[round % 2] = round; barrier()
//! return      =>   do { round += 1; barrier() } while (attended[round % 2] == round); return
//! ```
//!
//! Nobody writes a word again before the next barrier, so all read the same. All work-items now wait equally often,
//! and their barriers can be joined.

use std::cell::LazyCell;

use super::forks::Forks;
use crate::{
    analysis::{
        call_graph::callers_of,
        collectives::{Party, Waiting, is_group_barrier},
        graph::components,
        uniformity::{Flow, Suspects, Uniformity},
    },
    ir::{Builder, Function, Global, Module, Opcode, Ordering, Set, Slot, Space, Value},
    rebuild::{inline::inline_helpers, signature::wrap_called_kernels},
    session::Session,
    target::{
        scope::Scope,
        spirv::{self, Memories},
    },
};

/// Marks a kernel whose work-items already stay.
const DONE: &str = "xelower-waits-to-the-end";

/// The kernels in which some work-items may pass fewer barriers than others.
fn uneven_kernels(module: Module<'_>) -> Vec<Function<'_>> {
    let waiting = Waiting::among(module, |takers| takers == Party::WorkGroup);
    let mut functions = module.definitions();
    functions.retain(|&function| waiting.includes(function));
    if functions.is_empty() {
        return Vec::new();
    }
    let uniformity = Uniformity::new(module, Party::WorkGroup, Suspects::All);
    functions.retain(|&function| {
        let forks = Forks::new(Flow::new(function, |_| false), &uniformity);
        forks.blocks_apart(|_| true).iter().any(|block| block.instructions().any(|it| waiting.at(it)))
    });
    let uneven = callers_of(module, functions);
    module.kernels().into_iter().filter(|it| uneven.contains(it) && !it.has_attribute(Slot::Function, DONE)).collect()
}

/// Gives the names of the kernels that need [`keep_waiting`], and brings their barriers into them.
pub fn prepare(module: Module<'_>, session: &mut Session<'_>) -> Vec<String> {
    let kernels = uneven_kernels(module);
    if !kernels.is_empty() {
        wrap_called_kernels(module, |_| true);
        let waiting = Waiting::among(module, |takers| takers == Party::WorkGroup);
        inline_helpers(module, kernels.clone(), |helper| waiting.includes(helper));
        refuse_parting_loops(module, &kernels, session);
    }
    kernels.iter().map(|kernel| kernel.name()).collect()
}

pub fn keep_waiting(module: Module<'_>, names: &[String], session: &mut Session<'_>) {
    let attended = module.add_global("attended", module.context().int(32).array(2), Space::LOCAL);
    attended.set_initializer(attended.value_type().undef());
    attended.make_internal();
    let waiting = Waiting::among(module, |takers| takers == Party::WorkGroup);
    for kernel in names.iter().filter_map(|name| module.function(name)) {
        let sites: Vec<_> = kernel.instructions().into_iter().filter(|&it| waiting.at(it)).collect();
        match sites.iter().find(|&&site| !is_group_barrier(site)) {
            Some(&other) => session.error(
                other,
                "some work-items may have returned before this call, which waits for the whole group",
                "let all work-items reach it, and guard their work with an `if` in place of the `return`",
            ),
            None => count_rounds(kernel, &sites, attended),
        }
    }
}

/// Joining takes apart a loop that has a barrier on some of its trips, so lanes that may differ in those trips no
/// longer meet after it, and a warp's operation would miss some.
fn refuse_parting_loops<'ir>(module: Module<'ir>, kernels: &[Function<'ir>], session: &mut Session<'_>) {
    let among_lanes = Waiting::among(module, |takers| takers >= Party::SubGroup);
    let uniformity = LazyCell::new(|| Uniformity::new(module, Party::SubGroup, Suspects::All));
    for &kernel in kernels.iter().filter(|kernel| kernel.instructions().into_iter().any(|it| among_lanes.at(it))) {
        let forks = Forks::new(Flow::new(kernel, |it| is_group_barrier(it) || among_lanes.at(it)), &uniformity);
        let (graph, apart) = (&forks.flow.graph, Set::from_iter(forks.blocks_apart(|_| true)));
        let waits = |&node: &usize| forks.flow.sites[node].iter().any(|&site| is_group_barrier(site));
        let waits_apart = graph.nodes().filter(|node| waits(node) && apart.contains(&graph.blocks[*node]));
        let loop_waits = forks.flow.loops.around(waits_apart);
        let without_waiting = |node| if waits(&node) { Vec::new() } else { graph.successors[node].clone() };
        let (_, idle_cycles) = components(&graph.nodes().map(without_waiting).collect());
        let repeats_idly = |&node: &usize| {
            let mut headers = graph.successors[node].iter().filter(|&&next| next < node && loop_waits[next]);
            headers.any(|&header| idle_cycles[header] == idle_cycles[node])
        };
        if let Some(node) = graph.nodes().find(repeats_idly) {
            session.error(
                graph.blocks[node].terminator(),
                "lanes may pass the barrier in this loop on different trips, after which their warp could stay apart",
                "make the whole block take the same trips to the barrier, or put a `__syncthreads` on every trip",
            );
        }
    }
}

fn count_rounds<'ir>(kernel: Function<'ir>, barriers: &[Value<'ir>], attended: Global<'ir>) {
    kernel.set_string_attribute(Slot::Function, DONE, "");
    kernel.remove_attributes(Slot::Function, &["memory"]);
    let returns: Vec<_> = kernel.blocks().map(|block| block.terminator()).filter(|it| it.is(Opcode::Ret)).collect();
    let wait = |builder: &Builder<'ir>| {
        spirv::group_barrier(builder, spirv::semantics(Ordering::SeqCst, Memories::BOTH), Scope::WorkGroup);
    };
    let entry = Builder::before(kernel.after_allocas());
    let round = entry.entry_alloca(entry.context().int(32), 4);
    entry.store(entry.int(32, 0), round);
    entry.store(entry.int(64, 0), attended.aligned(8));
    wait(&entry);

    for &barrier in barriers {
        let builder = Builder::before(barrier);
        let (number, word) = next_round(&builder, round, attended);
        builder.store(number, word);
        // One kind of barrier, so that all can become one call.
        wait(&builder);
        barrier.erase();
    }
    for end in returns {
        let builder = Builder::before(end);
        builder.repeat_until(&[], |_| {
            let (number, word) = next_round(&builder, round, attended);
            wait(&builder);
            (Vec::new(), builder.is_not_zero(builder.xor(builder.load(number.ty(), word).volatile(true), number)))
        });
    }
}

/// Counts one more barrier, and gives its number and the address of its word.
fn next_round<'ir>(builder: &Builder<'ir>, round: Value<'ir>, attended: Global<'ir>) -> (Value<'ir>, Value<'ir>) {
    let word = builder.context().int(32);
    let number = builder.add(builder.load(word, round), word.constant(1));
    builder.store(number, round);
    (number, builder.gep(word, *attended, &[builder.and(number, word.constant(1))]))
}
