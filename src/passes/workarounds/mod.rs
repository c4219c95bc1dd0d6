//! The passes that exist only because a tool after xelower is faulty, and the table of those faults.
//!
//! What SPIR-V itself lacks is not here, but in `legalize`. To add a workaround, write its pass, a row of `FAULTS`,
//! a module in `reproducers/` that shows the fault, and a row of the pipeline.

pub mod attributes;
pub mod boolean_vectors;
pub mod bounded_loops;
pub mod builtins;
pub mod byte_indices;
pub mod called_ballots;
pub mod chosen_nulls;
pub mod conversions;
pub mod copy_alignment;
pub mod empty_shifts;
pub mod extensions;
pub mod false_carries;
mod faults;
pub mod floats;
pub mod folded_negations;
pub mod folding;
pub mod global_casts;
pub mod group_sync;
pub mod guarded_poison;
pub mod hoisted_loads;
pub mod inner_addresses;
pub mod last_groups;
pub mod load_merging;
pub mod loop_exits;
pub mod misaligned_accesses;
pub mod mixed_divisions;
pub mod moved_casts;
pub mod narrow_atomics;
pub mod null_casts;
pub mod odd_copies;
pub mod odd_pieces;
pub mod overflow_tests;
pub mod parallel_edges;
pub mod pointees;
pub mod private_nulls;
pub mod rare_exits;
pub mod reassociation;
pub mod returned_lanes;
pub mod ring_indices;
pub mod rounded_zeros;
pub mod shared_exits;
pub mod slot_merging;
pub mod speculated_inserts;
pub mod split_barriers;
pub mod stale_loads;
pub mod struct_slots;
pub mod tables;
#[cfg(test)]
mod tests;
pub mod thread_numbers;
pub mod transposed_slots;
pub mod typed_memory;
pub mod variable_alignment;
pub mod wide_alignment;
pub mod wrapped_dividends;

pub use self::faults::is_needed;
