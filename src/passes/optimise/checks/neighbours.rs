//! Merges checks in a row whose indices differ by what the whole group shares.

use std::collections::BTreeMap;

use super::{
    super::shared::is_shared,
    Check, Guard, leaves_a_trace,
    polynomial::{Atoms, Polynomial, Product},
};
use crate::{
    analysis::graph::{BlockGraph, Tree, dominators},
    ir::{Block, Builder, Function, Map, Set, Value},
};

/// A larger one is more likely a place of its own than a distance.
const LARGEST_COEFFICIENT: u64 = 1 << 12;
/// Building a group takes time with the square of its size.
const MOST_CHECKS: usize = 128;

struct Member<'ir> {
    check: Check<'ir>,
    /// The part of the index that all work-items share.
    offset: Polynomial,
}

struct Group<'ir> {
    /// The block of the first check, and where that stops.
    node: usize,
    stop: Block<'ir>,
    members: Vec<Member<'ir>>,
}

struct Finder<'ir> {
    graph: BlockGraph<'ir>,
    dominators: Tree,
    atoms: Atoms<'ir>,
}

/// What replaces a group, before the branch of its first check.
struct Test<'ir> {
    branch: Value<'ir>,
    quick: Value<'ir>,
    /// The result of all the checks, unless the quick test is exact. LLVM later sinks it to where it is used.
    exact: Option<Value<'ir>>,
    /// Indices, each with the first one plus its distance, which saves a product.
    simpler: Vec<(Value<'ir>, Value<'ir>)>,
}

pub fn merge(function: Function<'_>) {
    let graph = BlockGraph::new(function);
    let mut finder = Finder { dominators: dominators(&graph.successors, 0), graph, atoms: Atoms::default() };
    let groups: Vec<_> = finder.groups().into_iter().filter(|group| group.members.len() > 1).collect();
    // All is built before any block is split, while it is still known what dominates what.
    let tests: Vec<_> = groups.iter().map(|group| finder.build(group)).collect();
    for (group, test) in groups.iter().zip(&tests) {
        group.members.iter().for_each(|member| member.check.remove());
        let builder = Builder::before(test.branch);
        let rest = builder.open_gap("in.bounds");
        let doubt = test.exact.map(|exact| {
            let builder = Builder::at_end(rest.insert_before("doubt"));
            builder.branch(builder.freeze(exact), rest, group.stop);
            builder.block()
        });
        builder.branch(test.quick, rest, doubt.unwrap_or(group.stop));
    }
    let mut seen = Set::default();
    let simpler = tests.into_iter().flat_map(|test| test.simpler);
    simpler.filter(|&(old, _)| seen.insert(old)).for_each(|(old, new)| old.replace_uses_with(new));
}

fn coefficient(member: &Member<'_>, product: &Product) -> i64 {
    member.offset.get(product).copied().unwrap_or(0)
}

impl<'ir> Finder<'ir> {
    fn groups(&mut self) -> Vec<Group<'ir>> {
        let (mut groups, mut open) = (Vec::<Group<'ir>>::new(), Map::<_, usize>::default());
        // A run is a row of blocks that only a stop leaves, and that leaves no trace. Its stops are alike,
        // so that a status buffer still names the first check that fails. It goes by its first block.
        let mut runs: Map<usize, (usize, Vec<Value<'ir>>)> = Map::default();
        for node in self.graph.nodes() {
            let Some(Guard { stop, site, next, checks }) = Guard::at_end_of(self.graph.blocks[node]) else { continue };
            let run = runs.remove(&node).filter(|(_, earlier)| *earlier == site).map_or(node, |(run, _)| run);
            let following = self.graph.number(next).expect("a block that runs");
            if self.graph.predecessors[following].len() == 1 && !leaves_a_trace(next) {
                runs.insert(following, (run, site));
            }
            for check in checks {
                let (offset, own_part): (Polynomial, Polynomial) =
                    self.atoms.expand(check.index).into_iter().partition(|(product, coefficient)| {
                        coefficient.unsigned_abs() <= LARGEST_COEFFICIENT && self.atoms.of(product).all(is_shared)
                    });
                let own_length = (!is_shared(check.length)).then_some(check.length);
                let kind = (check.index.ty(), check.extension);
                let number = open.entry((run, kind, own_part, own_length)).or_insert(groups.len());
                let member = Member { check, offset };
                if groups.get(*number).is_none_or(|group| !self.can_join(group, &member)) {
                    *number = groups.len();
                    groups.push(Group { node, stop, members: Vec::new() });
                }
                groups[*number].members.push(member);
            }
        }
        groups
    }

    fn can_join(&self, group: &Group<'ir>, member: &Member<'ir>) -> bool {
        let mut needed = member.offset.keys().flat_map(|product| self.atoms.of(product)).chain([member.check.length]);
        group.members.len() < MOST_CHECKS && needed.all(|value| self.can_compute(value, group.node))
    }

    fn is_available(&self, value: Value<'ir>, node: usize) -> bool {
        value.parent().and_then(|block| self.graph.number(block)).is_none_or(|own| self.dominators.covers(own, node))
    }

    /// At the end of a block. What is not available there is shared, and so only a few steps deep.
    fn can_compute(&self, value: Value<'ir>, node: usize) -> bool {
        self.is_available(value, node)
            || (value.is_speculatable()
                && value.address().is_none()
                && value.operands().all(|it| self.can_compute(it, node)))
    }

    fn compute(&self, builder: &Builder<'ir>, value: Value<'ir>, node: usize) -> Value<'ir> {
        if self.is_available(value, node) {
            return value;
        }
        let copy = value.clone_instruction();
        value.operands().enumerate().for_each(|(index, it)| copy.set_operand(index, self.compute(builder, it, node)));
        copy.drop_poison_flags();
        builder.insert(copy)
    }

    fn build(&self, &Group { node, ref members, .. }: &Group<'ir>) -> Test<'ir> {
        let branch = self.graph.blocks[node].terminator();
        let (builder, first) = (&Builder::before(branch), &members[0]);
        let ty = first.check.index.ty();
        // Each product whose coefficients differ, with its value and the least and the greatest of them.
        let mut spans = BTreeMap::new();
        for product in members.iter().flat_map(|member| member.offset.keys()) {
            let coefficients = members.iter().map(|member| coefficient(member, product));
            let (least, most) = (coefficients.clone().fold(i64::MAX, i64::min), coefficients.fold(i64::MIN, i64::max));
            if least != most && !spans.contains_key(product) {
                let factors = self.atoms.of(product).map(|atom| self.compute(builder, atom, node));
                let stride = factors.reduce(|all, next| builder.mul(all, next)).unwrap_or(ty.constant(1));
                spans.insert(product, (stride, least, most));
            }
        }
        // The constant comes last, where IGC finds neighbouring accesses by it.
        let index_of = |member: Option<&Member<'ir>>| {
            spans.iter().rev().fold(first.check.index, |sum, (product, &(stride, least, _))| {
                let steps = member.map_or(least, |member| coefficient(member, product)) - coefficient(first, product);
                if steps == 0 { sum } else { builder.add(sum, builder.mul(stride, ty.constant(steps))) }
            })
        };

        let lengths: Vec<_> = members.iter().map(|member| self.compute(builder, member.check.length, node)).collect();
        let strides: Vec<_> = spans.values().map(|&(it, least, most)| (it, builder.int(64, most - least))).collect();
        let quick = first.check.build_quick(builder, index_of(None), &strides, &lengths);
        let indices: Vec<_> = members.iter().map(|member| index_of(Some(member))).collect();
        let exact = (!strides.is_empty() || first.check.extension.is_some()).then(|| {
            let passes = indices.iter().zip(lengths).map(|(&index, length)| first.check.build(builder, index, length));
            passes.reduce(|all, next| builder.and(all, next)).expect("a check")
        });
        let mut simpler: Vec<_> = members.iter().map(|member| member.check.index).zip(indices).collect();
        simpler.retain(|&(old, _)| !self.is_available(old, node));
        Test { branch, quick, exact, simpler }
    }
}
