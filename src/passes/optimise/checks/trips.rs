//! Checks an index for all the trips of a counted loop before the first, if the loop only reads.

use super::{
    super::conditions::{self, Comparison},
    Check, Guard, leaves_a_trace,
    polynomial::{Atoms, Polynomial},
};
use crate::{
    analysis::graph::{BlockGraph, LoopNest, dominators},
    ir::{Block, Builder, Function, IntPredicate, Opcode, Set, Value},
};

/// An innermost loop that only its counter or a stop ends.
struct Counted<'ir> {
    blocks: Set<Block<'ir>>,
    entry: Block<'ir>,
    counter: Value<'ir>,
    /// The loop goes on while this holds. On the left is the counter, or the counter plus one.
    test: Comparison<'ir>,
    /// Those that every trip passes.
    guards: Vec<Guard<'ir>>,
}

pub fn hoist(function: Function<'_>) {
    let graph = BlockGraph::new(function);
    let (nest, tree) = (LoopNest::new(&graph), dominators(&graph.successors, 0));
    let mut bodies = vec![Vec::new(); graph.blocks.len()];
    graph.nodes().for_each(|node| _ = nest.innermost(node).map(|header| bodies[header].push(node)));
    let counted = |body: &Vec<usize>| {
        let header = *body.first().filter(|&&header| body.iter().all(|&node| tree.covers(header, node)))?;
        let &[entry, latch] = &graph.predecessors[header][..] else { return None };
        let blocks = body.iter().map(|&node| (graph.blocks[node], tree.covers(node, latch)));
        Counted::of(&Vec::from_iter(blocks), graph.blocks[entry], graph.blocks[latch]).filter(|_| entry < header)
    };
    bodies.iter().filter_map(counted).collect::<Vec<_>>().into_iter().for_each(Counted::hoist);
}

impl<'ir> Counted<'ir> {
    /// `body` starts at the header, and says of each block whether every trip passes it.
    fn of(body: &[(Block<'ir>, bool)], entry: Block<'ir>, latch: Block<'ir>) -> Option<Self> {
        let (header, blocks): (_, Set<_>) = (body[0].0, body.iter().map(|&(block, _)| block).collect());
        let branch = Some(latch.terminator()).filter(|&it| conditions::is_fork(it) && blocks.contains(&latch))?;
        let comparison = conditions::implied_by(branch, branch.successors()[0] == header, |_| false).pop()?;
        let is_less = |it: &Comparison<'_>| it.predicate.unsigned() == IntPredicate::Ult;
        let test = [comparison, comparison.swapped()].into_iter().find(is_less)?;
        let counter = if test.left.is(Opcode::Add) { test.left.operand(0) } else { test.left };
        (counter.is(Opcode::Phi) && counter.block() == header && counter.operand_count() == 2).then_some(())?;
        let next = counter.incoming().into_iter().find(|&(_, from)| from == latch)?.0;
        let is_step = next.is(Opcode::Add) && next.operand(0) == counter && next.operand(1).as_unsigned() == Some(1);
        let leaves = branch.successors().iter().any(|side| !blocks.contains(side));
        (is_step && leaves && [counter, next].contains(&test.left)).then_some(())?;

        let (mut guards, mut sites) = (Vec::new(), Set::default());
        for &(block, is_on_every_trip) in body {
            (!leaves_a_trace(block)).then_some(())?;
            // An inner loop counts as a way out too.
            if block != latch && block.successors().iter().any(|side| !blocks.contains(side)) {
                let guard = Guard::at_end_of(block).filter(|guard| blocks.contains(&guard.next))?;
                sites.insert(guard.site.clone());
                guards.extend(is_on_every_trip.then_some(guard));
            }
        }
        let found = Self { blocks, entry, counter, test, guards };
        (sites.len() == 1 && found.is_invariant(test.right) && entry.terminator().is(Opcode::Br)).then_some(found)
    }

    fn is_invariant(&self, value: Value<'ir>) -> bool {
        value.parent().is_none_or(|block| !self.blocks.contains(&block))
    }

    /// The index for a counter of zero, and what each trip adds to it.
    fn split(&self, check: Check<'ir>, atoms: &mut Atoms<'ir>) -> Option<(Polynomial, Polynomial)> {
        (check.index.ty() == self.counter.ty() && self.is_invariant(check.length)).then_some(())?;
        let (mut base, mut stride) = (Polynomial::new(), Polynomial::new());
        for (mut product, coefficient) in atoms.expand(check.index) {
            let counter_at = atoms.of(&product).position(|atom| atom == self.counter);
            counter_at.inspect(|&at| _ = product.remove(at));
            // A falling index would always fail the quick test.
            (atoms.of(&product).all(|it| self.is_invariant(it)) && (counter_at.is_none() || coefficient > 0))
                .then_some(())?;
            if counter_at.is_some() { &mut stride } else { &mut base }.insert(product, coefficient);
        }
        Some((base, stride))
    }

    fn hoist(self) {
        let mut atoms = Atoms::default();
        let checks = self.guards.iter().flat_map(|guard| &guard.checks);
        let checks: Vec<_> = checks.filter_map(|&check| Some((check, self.split(check, &mut atoms)?))).collect();
        if checks.is_empty() {
            return;
        }
        let (builder, ty) = (&self.before_first_trip(), self.counter.ty());
        let entering = self.counter.incoming().into_iter().find(|(_, from)| !self.blocks.contains(from));
        let start = entering.expect("a way in").0;
        let first_tested = builder.add(start, ty.constant(self.test.left != self.counter));
        let larger = if self.test.predicate.is_signed() { "llvm.smax" } else { "llvm.umax" };
        let repeats =
            builder.sub(builder.call_intrinsic(larger, &[ty], &[self.test.right, first_tested]), first_tested);

        for (check, (base, stride)) in checks {
            let stride = atoms.build(builder, &stride, ty);
            let first = builder.add(atoms.build(builder, &base, ty), builder.mul(start, stride));
            let quick = check.build_quick(builder, first, &[(stride, repeats)], &[check.length]);
            builder.if_then(builder.not(quick), || {
                builder.repeat_until(&[ty.zero()], |trip| {
                    let passes = check.build(builder, builder.add(first, builder.mul(trip[0], stride)), check.length);
                    let (passes, rest) = (builder.freeze(passes), builder.open_gap("in.bounds"));
                    builder.branch(passes, rest, self.guards[0].stop);
                    builder.resume(rest);
                    (vec![builder.add(trip[0], ty.constant(1))], builder.compare(IntPredicate::Eq, trip[0], repeats))
                });
            });
            check.remove();
        }
    }

    /// A builder in a new block on the way in.
    fn before_first_trip(&self) -> Builder<'ir> {
        let header = self.counter.block();
        let (block, branch) = (header.insert_before("checks"), self.entry.terminator());
        let side = branch.successors().iter().position(|&side| side == header).expect("a way in");
        branch.set_successor(side, block);
        for phi in header.phis() {
            let index = phi.incoming().iter().position(|&(_, from)| from == self.entry).expect("a way in");
            phi.set_incoming_block(index, block);
        }
        Builder::before(Builder::at_end(block).jump(header))
    }
}
