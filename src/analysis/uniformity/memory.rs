//! Which loads give every work-item the same value, if their address is the same.
//!
//! That holds where nothing writes the memory, or nothing between the barriers on either side of the load. Another
//! group could write a buffer at that time, but without an atomic or a fence in between, that is a data race.

use petgraph::unionfind::UnionFind;

use crate::{
    analysis::{
        accesses::{addresses, underlying_objects},
        collectives::is_group_barrier,
        graph::BlockGraph,
    },
    ir::{Function, Map, Opcode, Set, Slot, Value},
    target::mangling::base_name,
};

/// A set of memories as bits: one for all buffers, and the others shared out among the variables.
type Memories = u64;
const BUFFERS: Memories = 1;
const ALL: Memories = Memories::MAX;

pub fn steady_loads(function: Function<'_>) -> Set<Value<'_>> {
    let graph = BlockGraph::new(function);
    // The pieces between barriers. The first of each block has the block's number.
    let mut writes = vec![0; graph.blocks.len()];
    let (mut variables, mut loads, mut links) = (Map::default(), Vec::new(), Vec::new());
    let has_callers = !function.is_kernel() || function.is_used();
    for (node, block) in graph.blocks.iter().enumerate() {
        let mut piece = node;
        for instruction in block.instructions() {
            if is_group_barrier(instruction) {
                piece = writes.len();
                writes.push(0);
            } else if instruction.is(Opcode::Load)
                && !instruction.may_write_memory()
                && instruction.ordering().is_none()
            {
                loads.push((instruction, piece));
            } else if has_callers && instruction.is(Opcode::Ret) {
                writes[piece] = ALL;
            } else if instruction.may_write_memory() {
                writes[piece] |= written_by(instruction, &mut variables);
            }
        }
        links.extend(graph.successors[node].iter().map(|&next| (piece, next)));
    }
    if has_callers {
        writes[0] = ALL;
    }

    let mut intervals = UnionFind::new(writes.len());
    links.into_iter().for_each(|(piece, next)| _ = intervals.union(piece, next));
    let intervals = intervals.into_labeling();
    for (piece, &interval) in intervals.iter().enumerate() {
        writes[interval] |= writes[piece];
    }
    loads.retain(|&(load, piece)| writes[intervals[piece]] & memories_at(load.operand(0), &mut variables) == 0);
    loads.into_iter().map(|(load, _)| load).collect()
}

fn written_by<'ir>(instruction: Value<'ir>, variables: &mut Map<Value<'ir>, Memories>) -> Memories {
    if instruction.is(Opcode::Store) {
        return memories_at(instruction.operand(1), variables);
    }
    // After an atomic or a fence, a work-item may see what any other one wrote.
    let Some(builtin) = instruction.callee().filter(|callee| callee.is_declaration()) else { return ALL };
    let name = base_name(&builtin.name()).to_lowercase();
    if ["atom", "fence", "barrier", "wait"].iter().any(|part| name.contains(part)) {
        return ALL;
    }
    let pointers = match addresses(instruction).as_slice() {
        [] => instruction.arguments().into_iter().filter(|it| it.ty().scalar().is_pointer()).collect(),
        [first, ..] => vec![instruction.operand(first.index)],
    };
    pointers.into_iter().fold(0, |all, pointer| all | memories_at(pointer, variables))
}

/// The shared, writable memories that a pointer may point into.
fn memories_at<'ir>(pointer: Value<'ir>, variables: &mut Map<Value<'ir>, Memories>) -> Memories {
    let mut of_object = |object: Value<'ir>| match object.as_global() {
        Some(variable) if variable.is_read_only() => 0,
        Some(_) => {
            let next = 2 << (variables.len() % 63);
            *variables.entry(object).or_insert(next)
        }
        None if object.is(Opcode::Alloca) || is_frozen_parameter(object) => 0,
        None if object.is_argument() && object.function().is_kernel() && !object.function().is_used() => BUFFERS,
        None => ALL,
    };
    underlying_objects(pointer).map_or(ALL, |objects| objects.into_iter().fold(0, |all, it| all | of_object(it)))
}

/// Whether this is a parameter whose memory does not change while the function runs.
fn is_frozen_parameter(value: Value<'_>) -> bool {
    let position = value.is_argument().then(|| value.function().parameters().iter().position(|&it| it == value));
    position.flatten().is_some_and(|index| {
        let has = |name| value.function().has_attribute(Slot::Parameter(index), name);
        has("readonly") && (has("byval") || has("noalias"))
    })
}
