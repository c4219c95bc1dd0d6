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

use super::masks::may_part;
use crate::{
    analysis::{
        call_graph::callers_of,
        collectives::{Party, Waiting, is_group_barrier},
        uniformity::{Flow, Regions, Suspects, Uniformity},
    },
    ir::{Builder, Function, Global, Module, Opcode, Ordering, Slot, Space, Value},
    rebuild::{inline::inline_helpers, signature::wrap_called_kernels},
    session::Session,
    target::{
        scope::Scope,
        spirv::{self, Memories},
    },
};

/// Marks a kernel whose work-items already stay.
const DONE: &str = "xelower-waits-to-the-end";

/// The names of the kernels in which some work-items may pass fewer barriers than others.
pub fn uneven_kernels(module: Module<'_>) -> Vec<String> {
    let waiting = Waiting::among(module, |takers| takers == Party::WorkGroup);
    let mut functions = module.definitions();
    functions.retain(|&function| waiting.includes(function));
    if functions.is_empty() {
        return Vec::new();
    }
    let uniformity = Uniformity::new(module, Party::WorkGroup, Suspects::All);
    functions.retain(|&function| {
        // With no sites, the flow keeps the edges to a return.
        let (flow, mut is_uneven) = (Flow::new(function, |_| false), false);
        let mut regions = Regions::new(&flow);
        let waits =
            |node: usize| flow.is_block(node) && flow.graph.blocks[node].instructions().any(|it| waiting.at(it));
        for fork in flow.graph.nodes().filter(|&node| flow.successors[node].len() > 1) {
            if may_part(flow.graph.blocks[fork].terminator(), &uniformity) {
                regions.add(&flow, fork, |node| is_uneven |= waits(node));
            }
        }
        is_uneven
    });
    let uneven = callers_of(module, functions);
    let kernels =
        module.kernels().into_iter().filter(|it| uneven.contains(it) && !it.has_attribute(Slot::Function, DONE));
    kernels.map(|kernel| kernel.name()).collect()
}

pub fn keep_waiting(module: Module<'_>, names: &[String], session: &mut Session<'_>) {
    wrap_called_kernels(module, |_| true);
    let kernels: Vec<_> = names.iter().filter_map(|name| module.function(name)).collect();
    let waiting = Waiting::among(module, |takers| takers == Party::WorkGroup);
    inline_helpers(module, kernels.clone(), |helper| waiting.includes(helper));

    let attended = module.add_global("attended", module.context().int(32).array(2), Space::LOCAL);
    attended.set_initializer(attended.value_type().undef());
    attended.make_internal();
    let waiting = Waiting::among(module, |takers| takers == Party::WorkGroup);
    for kernel in kernels {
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
            (Vec::new(), builder.is_not_zero(builder.xor(builder.load(number.ty(), word), number)))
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
