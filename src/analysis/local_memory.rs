//! Which local variables each kernel reaches, and how much memory they take.

use crate::ir::{Function, Global, Map, Module, Set, Space, TypeKind, Value};

/// Whether this is an array whose size each launch chooses: `extern __shared__`. MLIR defines it, with no elements.
pub fn is_dynamic(variable: Global<'_>) -> bool {
    variable.space() == Space::LOCAL && variable.value_type().kind() == TypeKind::Array(0)
}

/// The part of a module's reference graph that leads to local variables. A kernel is walked only within that part.
pub struct LocalMemory<'ir> {
    leads_to: Map<Value<'ir>, Vec<Value<'ir>>>,
    variables: Map<Value<'ir>, (usize, Global<'ir>)>,
}

impl<'ir> LocalMemory<'ir> {
    pub fn of(module: Module<'ir>) -> Self {
        let mut locals = module.globals();
        locals.retain(|global| global.space() == Space::LOCAL && global.value_type().is_sized());
        let mut leads_to: Map<_, Vec<_>> = Map::default();
        let mut pending: Vec<_> = locals.iter().map(|local| **local).collect();
        while let Some(used) = pending.pop() {
            for slot in used.uses() {
                let user = slot.user.enclosing_function().map_or(slot.user, |function| *function);
                let targets = leads_to.entry(user).or_insert_with(|| {
                    pending.push(user);
                    Vec::new()
                });
                if targets.last() != Some(&used) {
                    targets.push(used);
                }
            }
        }
        let variables = locals.into_iter().enumerate().map(|(position, local)| (*local, (position, local))).collect();
        Self { leads_to, variables }
    }

    /// The local variables that `kernel` reaches, in module order.
    pub fn variables(&self, kernel: Function<'ir>) -> Vec<Global<'ir>> {
        let (mut pending, mut seen, mut found) = (vec![*kernel], Set::default(), Vec::new());
        while let Some(value) = pending.pop() {
            found.extend(self.variables.get(&value).copied());
            pending.extend(self.leads_to.get(&value).into_iter().flatten().filter(|&&next| seen.insert(next)));
        }
        found.sort_by_key(|&(position, _)| position);
        found.into_iter().map(|(_, variable)| variable).collect()
    }

    /// The bytes that those take when each follows the last, at its own alignment.
    pub fn bytes(&self, kernel: Function<'ir>) -> u64 {
        self.variables(kernel).into_iter().fold(0, |end: u64, variable| {
            let start = end.checked_next_multiple_of(variable.effective_alignment()).unwrap_or(u64::MAX);
            start.saturating_add(kernel.module().size_of(variable.value_type()))
        })
    }
}
