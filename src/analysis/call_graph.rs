//! Who reaches whom: through calls, and through addresses held in instructions, constants and variables.

use std::collections::{VecDeque, hash_map::Entry};

use crate::ir::{Function, Linkage, Map, Module, Set, Value};

/// The symbols that some roots reach, each with the instruction on a shortest way to it.
pub struct Reachable<'ir> {
    /// In the order found: nearest to a root first.
    pub symbols: Vec<Value<'ir>>,
    reached_by: Map<Value<'ir>, Option<Value<'ir>>>,
}

impl<'ir> Reachable<'ir> {
    pub fn from_roots(roots: &[Value<'ir>]) -> Self {
        Self::visiting(roots, |_| {})
    }

    /// Calls `on_function` for each function before reading its body, so that a lazy reader can load it.
    pub fn visiting(roots: &[Value<'ir>], mut on_function: impl FnMut(Function<'ir>)) -> Self {
        let mut found = Self { symbols: Vec::new(), reached_by: Map::default() };
        let mut pending: VecDeque<_> = roots.iter().map(|&root| (root, None)).collect();
        let leads_on = |value: &Value| value.is_global_symbol() || value.is_compound_constant();
        while let Some((value, through)) = pending.pop_front() {
            let Entry::Vacant(entry) = found.reached_by.entry(value) else { continue };
            entry.insert(through);
            if value.is_global_symbol() {
                found.symbols.push(value);
            }
            let Some(function) = value.as_function() else {
                pending.extend(value.operands().filter(leads_on).map(|operand| (operand, through)));
                continue;
            };
            on_function(function);
            for instruction in function.instructions() {
                pending.extend(instruction.operands().filter(leads_on).map(|operand| (operand, Some(instruction))));
            }
        }
        found
    }

    pub fn contains(&self, symbol: Value<'ir>) -> bool {
        self.reached_by.contains_key(&symbol)
    }

    /// The instructions that lead from a root to `symbol`, the nearest first.
    pub fn way_to(&self, symbol: Value<'ir>) -> impl Iterator<Item = Value<'ir>> {
        let step = |symbol: Value<'ir>| self.reached_by.get(&symbol).copied().flatten();
        std::iter::successors(step(symbol), move |instruction| step(*instruction.function()))
    }
}

/// The functions that may run one of `seeds`, and the seeds themselves. A function may run another if it names
/// it, even through constants and variables, or if it calls through a pointer and the other's address is taken.
pub fn callers_of<'ir>(module: Module<'ir>, seeds: impl IntoIterator<Item = Function<'ir>>) -> Set<Function<'ir>> {
    let mut pending: Vec<_> = seeds.into_iter().map(|function| *function).collect();
    let mut reached = Set::default();
    let mut indirect_callers_added = false;
    while let Some(value) = pending.pop() {
        if !reached.insert(value) {
            continue;
        }
        let is_address_taken = value.as_function().is_some_and(Function::is_address_taken);
        let users = value.uses().into_iter().map(|slot| slot.user);
        pending.extend(users.map(|user| user.enclosing_function().map_or(user, |function| *function)));
        if is_address_taken && !std::mem::replace(&mut indirect_callers_added, true) {
            pending.extend(module.instructions().filter(|&it| is_indirect_call(it)).map(|call| *call.function()));
        }
    }
    reached.into_iter().filter_map(Value::as_function).collect()
}

/// Whether this calls through a pointer, an alias, or a type other than the callee's own.
pub fn is_indirect_call(instruction: Value<'_>) -> bool {
    instruction.is_call_site() && instruction.callee().is_none() && !instruction.called_value().is_inline_asm()
}

/// The instructions that use a symbol, directly or inside a constant, each once.
pub fn using_instructions(symbol: Value<'_>) -> Vec<Value<'_>> {
    let (mut pending, mut seen, mut instructions) = (vec![symbol], Set::default(), Vec::new());
    while let Some(value) = pending.pop() {
        for user in value.uses().into_iter().map(|slot| slot.user).filter(|&user| seen.insert(user)) {
            if user.is_instruction() {
                instructions.push(user);
            } else if user.is_compound_constant() {
                pending.push(user);
            }
        }
    }
    instructions
}

/// The groups of functions that call each other directly or in a cycle, each in module order.
pub fn recursive_groups(module: Module<'_>) -> Vec<Vec<Function<'_>>> {
    cycles(&module.definitions(), |callee| callee.calls().into_iter().map(Value::function).collect())
}

/// The definitions, each before those that call it, unless they are recursive.
pub fn callees_first(module: Module<'_>) -> Vec<Function<'_>> {
    let functions = module.definitions();
    let numbers: Map<_, usize> = functions.iter().copied().zip(0..).collect();
    let callers = functions.iter().map(|callee| callee.calls().iter().map(|call| numbers[&call.function()]).collect());
    let (groups, _) = super::graph::components(&callers.collect());
    groups.into_iter().rev().flatten().map(|number| functions[number]).collect()
}

/// The groups of `items` that lead to each other, or to themselves, through `neighbours`. They keep their order.
pub fn cycles<T: Copy + Eq + std::hash::Hash>(items: &[T], neighbours: impl Fn(T) -> Vec<T>) -> Vec<Vec<T>> {
    let mut graph = petgraph::Graph::<(), ()>::new();
    let nodes: Map<_, _> = items.iter().map(|&item| (item, graph.add_node(()))).collect();
    for item in items {
        graph.extend_with_edges(neighbours(*item).iter().map(|neighbour| (nodes[item], nodes[neighbour])));
    }
    let mut groups = petgraph::algo::kosaraju_scc(&graph);
    groups.retain(|group| group.len() > 1 || graph.contains_edge(group[0], group[0]));
    groups.iter_mut().for_each(|group| group.sort());
    groups.sort();
    groups.iter().map(|group| group.iter().map(|node| items[node.index()]).collect()).collect()
}

pub fn has_known_callers(function: Function<'_>) -> bool {
    function.linkage() == Linkage::Internal && !function.is_address_taken()
}
