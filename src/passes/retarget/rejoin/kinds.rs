//! Which sites of a phase can be one call.
//!
//! Work-items that wait together call the same builtin. A phase has several only where different operations of the
//! source fell into it, and then all take the same side of the switch between them.

use crate::{
    ir::{Function, Map, Value},
    target::mangling::base_name,
};

/// The builtins whose first operand is a set of memories to order. To order more does no harm.
const TAKE_FENCE_FLAGS: &[&str] = &["barrier", "work_group_barrier", "sub_group_barrier"];
/// SPIR-V's group operations that have no literal after their scope, by a part of their name.
const WITHOUT_OPERATION: &[&str] = &["All", "Any", "Broadcast", "Shuffle", "Rotate", "AsyncCopy", "WaitEvents"];

pub struct Kind<'ir> {
    pub callee: Function<'ir>,
    /// Positions in the list of sites.
    pub members: Vec<usize>,
    /// For each argument, a constant that serves all members, if there is one.
    pub constants: Vec<Option<Value<'ir>>>,
}

pub fn sort<'ir>(sites: &[Value<'ir>]) -> Vec<Kind<'ir>> {
    let (mut kinds, mut numbers) = (Vec::new(), Map::default());
    for (position, &site) in sites.iter().enumerate() {
        let (callee, arguments) = (site.callee().expect("a direct call"), site.arguments());
        let symbol = callee.name();
        let name = base_name(&symbol);
        let constants: Vec<_> = arguments.iter().map(|argument| argument.is_constant().then_some(*argument)).collect();
        let literals: Vec<_> =
            (0..arguments.len()).filter(|&at| is_literal(name, at)).map(|at| constants[at]).collect();
        let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let number = *numbers.entry((callee, literals, types)).or_insert(kinds.len());
        if number == kinds.len() {
            kinds.push(Kind { callee, members: Vec::new(), constants: constants.clone() });
        }
        let kind = &mut kinds[number];
        kind.members.push(position);
        for (at, (shared, own)) in kind.constants.iter_mut().zip(constants).enumerate() {
            *shared = match (*shared, own) {
                (Some(one), Some(other)) if one == other => own,
                (Some(one), Some(other)) if at == 0 && TAKE_FENCE_FLAGS.contains(&name) => {
                    one.as_unsigned().zip(other.as_unsigned()).map(|(these, those)| one.ty().constant(these | those))
                }
                _ => None,
            };
        }
    }
    kinds
}

/// Whether an argument has to stay a constant: a scope, an operation, the size of a cluster.
fn is_literal(name: &str, at: usize) -> bool {
    match name.strip_prefix("__spirv_") {
        Some(name) if name.starts_with("ControlBarrier") => true,
        Some(name) if name.starts_with("Group") => {
            let has_operation = !WITHOUT_OPERATION.iter().any(|part| name.contains(part));
            at == 0 || (at == 1 && has_operation) || (at == 3 && name.contains("Rotate"))
        }
        _ if name.contains("barrier") => at > 0 || !TAKE_FENCE_FLAGS.contains(&name),
        _ => (name.contains("clustered") && at == 2) || (name.contains("media_block") && matches!(at, 1 | 2)),
    }
}
