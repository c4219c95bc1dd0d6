//! How large each integer of a function can be, at each place.
//!
//! LLVM gives up on a value that goes round a loop in any but equal steps, as the ends of a binary search do. This
//! starts each loop from its first values and widens until nothing changes. What bounds a value is mostly a branch: a
//! loop's own test, or a bounds check.

use super::{
    conditions::{self, Test},
    range::Range,
};
use crate::{
    analysis::graph::{BlockGraph, Tree, dominators, reached},
    ir::{Block, Flags, Function, IntPredicate, Map, Opcode, Optimiser, Use, Value},
};

/// What an end of a range is widened to, in turn, if it moves.
const FLOORS: [i128; 3] = [1, 0, i32::MIN as i128];
const CEILINGS: [i128; 2] = [i32::MAX as i128, u32::MAX as i128];
const MOST_ROUNDS: usize = 10;
/// How many operations back a branch on an operand is looked for.
const DEPTH: usize = 2;
/// Of the branches on one value, only this many of the first and of the latest count.
const FACTS_READ: usize = 4;

/// On an edge, `value + offset` passes a comparison with `other`.
struct Fact<'ir> {
    edge: (usize, usize),
    offset: i128,
    predicate: IntPredicate,
    other: Value<'ir>,
}

/// A block, and perhaps the one that it is being left for.
type Place = (usize, Option<usize>);

pub struct Bounds<'ir> {
    graph: BlockGraph<'ir>,
    dominators: Tree,
    /// In the order of their blocks.
    facts: Map<Value<'ir>, Vec<Fact<'ir>>>,
    /// What holds wherever the value is used.
    ranges: Map<Value<'ir>, Range>,
}

fn bits_of(value: Value<'_>) -> Option<u32> {
    value.ty().int_bits().filter(|&bits| bits <= 64)
}

impl<'ir> Bounds<'ir> {
    pub fn new(function: Function<'ir>, optimiser: &Optimiser) -> Self {
        Self::given(function, &[], optimiser)
    }

    /// For the calls whose first arguments are in these ranges.
    pub fn given(function: Function<'ir>, parameters: &[Range], optimiser: &Optimiser) -> Self {
        let ranges = function.parameters().into_iter().zip(parameters.iter().copied()).collect();
        let graph = BlockGraph::new(function);
        let dominators = dominators(&graph.successors, 0);
        let mut bounds = Self { graph, dominators, facts: Map::default(), ranges };
        bounds.graph.nodes().for_each(|node| bounds.add_facts(node));

        let in_block = |node: usize| bounds.graph.blocks[node].instructions().map(move |it| (it, node));
        let integers = bounds.graph.nodes().flat_map(in_block).filter(|&(it, _)| bits_of(it).is_some());
        // LLVM does know how often a counted loop runs, and what a front end assumes of an id.
        let integers: Vec<_> = optimiser.analyse(function, |facts| {
            let known = |it: Value<'ir>| match it.opcode() {
                Some(Opcode::Phi) => facts.range_of(it),
                Some(Opcode::Load | Opcode::Call | Opcode::ExtractElement) if bits_of(it) == Some(64) => {
                    facts.range_of(it)
                }
                _ => it.signed_range(),
            };
            integers.map(|(it, node)| (it, node, known(it))).collect()
        });
        let integers = Vec::from_iter(integers.into_iter().map(|(it, node, (least, most))| {
            bounds.ranges.insert(it, Range::EMPTY);
            (it, node, Range::new(least.into(), most.into()))
        }));
        if !(0..MOST_ROUNDS).any(|_| !bounds.widen(&integers)) {
            bounds.ranges.extend(integers.iter().map(|&(it, _, known)| (it, known)));
        }
        // From ranges that hold, each round gives ranges that hold.
        for &(it, node, known) in integers.iter().cycle().take(2 * integers.len()) {
            bounds.ranges.insert(it, bounds.defined(it, node, known));
        }
        bounds
    }

    pub fn blocks(&self) -> &[Block<'ir>] {
        &self.graph.blocks
    }

    /// Those that a way leads to on which every comparison can come out as it has to.
    pub fn blocks_that_can_run(&self) -> Vec<Block<'ir>> {
        let open_sides = |node: usize| {
            // In order, since each case that a switch's default excludes may shorten the range.
            let is_open = |tests: &[Test<'ir>]| {
                let mut ranges = Map::default();
                tests.iter().all(|&(left, predicate, right)| {
                    let here = |value| self.in_place(value, (node, None), DEPTH);
                    let range = ranges.entry(left).or_insert_with(|| here(left));
                    *range = range.passing(predicate, here(right), bits_of(left).expect("an integer"));
                    !range.is_empty()
                })
            };
            let sides = conditions::of_each_side(self.graph.blocks[node].terminator()).into_iter();
            sides.filter(|(_, tests)| is_open(tests)).filter_map(|(side, _)| self.graph.number(side)).collect()
        };
        let can_run = reached(&self.graph.nodes().map(open_sides).collect(), [0]);
        self.graph.nodes().filter(|&node| can_run[node]).map(|node| self.graph.blocks[node]).collect()
    }

    /// For an integer of up to 64 bits.
    pub fn of(&self, value: Value<'ir>) -> Range {
        match value.as_signed() {
            Some(number) => Range::new(number.into(), number.into()),
            None if value.is_undefined() => Range::new(0, 0),
            None => *self.ranges.get(&value).unwrap_or(&Range::all_signed(bits_of(value).expect("an integer"))),
        }
    }

    pub fn at(&self, Use { user, index }: Use<'ir>) -> Range {
        let node = self.graph.number(user.block());
        let place = match user.is(Opcode::Phi) {
            true => self.graph.number(user.incoming_block(index)).map(|from| (from, node)),
            false => node.map(|node| (node, None)),
        };
        place.map_or(Range::EMPTY, |place| self.in_place(user.operand(index), place, DEPTH))
    }

    /// For a value that is available at an instruction other than a phi.
    pub fn before(&self, value: Value<'ir>, instruction: Value<'ir>) -> Range {
        self.graph.number(instruction.block()).map_or(Range::EMPTY, |node| self.in_place(value, (node, None), DEPTH))
    }

    fn add_facts(&mut self, node: usize) {
        for (side, tests) in conditions::of_each_side(self.graph.blocks[node].terminator()) {
            let edge = (node, self.graph.number(side).expect("a block that runs"));
            let both_ways =
                |(left, predicate, right): Test<'ir>| [(left, predicate, right), (right, predicate.swapped(), left)];
            for (left, predicate, right) in tests.into_iter().flat_map(both_ways).filter(|it| !it.0.is_constant()) {
                let mut add = |value: Value<'ir>, offset| {
                    self.facts.entry(value).or_default().push(Fact { edge, offset, predicate, other: right });
                };
                add(left, 0);
                let is_upper_bound = matches!(predicate, IntPredicate::Ult | IntPredicate::Ule);
                match left.is(Opcode::Add).then(|| left.operand(1).as_signed()) {
                    Some(Some(offset)) => add(left.operand(0), offset.into()),
                    Some(None) if is_upper_bound && left.flags().has(Flags::NO_UNSIGNED_WRAP) => {
                        left.operands().for_each(|term| add(term, 0));
                    }
                    _ => {}
                }
            }
        }
    }

    /// Says whether a loop has to be looked at again.
    fn widen(&mut self, integers: &[(Value<'ir>, usize, Range)]) -> bool {
        let mut has_grown = false;
        for &(it, node, known) in integers {
            let (old, mut new) = (self.ranges[&it], self.defined(it, node, known));
            if it.is(Opcode::Phi) && self.graph.predecessors[node].iter().any(|&from| from >= node) {
                let bits = bits_of(it).expect("an integer");
                if new.signed(bits).is_within(old) {
                    continue;
                }
                new = new.signed(bits).hull(old);
                if !old.is_empty() {
                    let floor = [old.least].into_iter().chain(FLOORS).find(|&floor| floor <= new.least);
                    let ceiling = [old.most].into_iter().chain(CEILINGS).find(|&ceiling| ceiling >= new.most);
                    new = Range::new(floor.unwrap_or(i128::MIN), ceiling.unwrap_or(i128::MAX))
                        .clamped(Range::all_signed(bits));
                }
                has_grown = true;
            }
            self.ranges.insert(it, new);
        }
        has_grown
    }

    fn defined(&self, instruction: Value<'ir>, node: usize, known: Range) -> Range {
        let bits = bits_of(instruction).expect("an integer");
        let range = if instruction.is(Opcode::Phi) {
            let incoming = (0..instruction.operand_count()).map(|index| self.at(Use { user: instruction, index }));
            incoming.map(|range| range.signed(bits)).fold(Range::EMPTY, Range::hull)
        } else {
            let range_of = |operand| self.in_place(operand, (node, None), DEPTH - 1);
            let range = computed(instruction, range_of).unwrap_or(known);
            self.rest_of(instruction, (node, None)).map_or(range, |rest| range.meet(rest, bits))
        };
        range.meet(known, bits)
    }

    fn in_place(&self, value: Value<'ir>, place: Place, depth: usize) -> Range {
        let (mut range, bits) = (self.of(value), bits_of(value).expect("an integer"));
        if value.is_constant() {
            return range;
        }
        if depth > 0 && value.parent().is_some_and(|block| block != self.graph.blocks[place.0] || place.1.is_some()) {
            let again = computed(value, |operand| self.in_place(operand, place, depth - 1));
            range = again.map_or(range, |again| range.meet(again, bits));
        }
        for fact in self.facts_at(value, place) {
            let sum = range.offset(fact.offset).passing(fact.predicate, self.of(fact.other), bits);
            range = range.meet(sum.offset(-fact.offset), bits);
        }
        range
    }

    fn facts_at(&self, value: Value<'ir>, place: Place) -> impl Iterator<Item = &Fact<'ir>> {
        let facts = self.facts.get(&value).map_or(&[][..], Vec::as_slice);
        let earlier = &facts[..facts.partition_point(|fact| fact.edge.0 <= place.0)];
        // Each branch gives a fact for either side.
        let (first, rest) = earlier.split_at(earlier.len().min(2 * FACTS_READ));
        first.iter().chain(&rest[rest.len().saturating_sub(2 * FACTS_READ)..]).filter(move |fact| {
            let (from, to) = fact.edge;
            let is_only_way_in =
                || self.graph.predecessors[to].iter().all(|&it| it == from || self.dominators.covers(to, it));
            place == (from, Some(to)) || (to > from && self.dominators.covers(to, place.0) && is_only_way_in())
        })
    }

    /// The range of `length - at`, or of `length - at - 1`, which LLVM writes `length + !at`, if `at` is below `length`.
    fn rest_of(&self, instruction: Value<'ir>, place: Place) -> Option<Range> {
        let is_inverted = |it: Value<'ir>| it.is(Opcode::Xor) && it.operand(1).as_signed() == Some(-1);
        let (length, at) = match instruction.opcode()? {
            Opcode::Sub => (instruction.operand(0), instruction.operand(1)),
            Opcode::Add => {
                let inverted = instruction.operands().position(is_inverted)?;
                (instruction.operand(1 - inverted), instruction.operand(inverted).operand(0))
            }
            _ => return None,
        };
        let source = |it: Value<'ir>| if it.is(Opcode::ZExt) && it.is_instruction() { it.operand(0) } else { it };
        let is_below = |(at, length): (Value<'ir>, Value<'ir>)| {
            self.facts_at(at, place).any(|it| (it.offset, it.predicate, it.other) == (0, IntPredicate::Ult, length))
        };
        [(at, length), (source(at), source(length))].into_iter().any(is_below).then_some(())?;
        let most = self.in_place(length, place, DEPTH - 1).unsigned(bits_of(length)?).most;
        Some(Range::new(1, most).offset(if instruction.is(Opcode::Sub) { 0 } else { -1 }))
    }
}

/// The range of a result from those of the operands, if the operation is one that is understood.
fn computed<'ir>(instruction: Value<'ir>, range_of: impl Fn(Value<'ir>) -> Range) -> Option<Range> {
    use Opcode::*;
    let (opcode, bits) = (instruction.opcode()?, bits_of(instruction)?);
    let operand = |index: usize| instruction.operand(index);
    let intrinsic = instruction.called_intrinsic().unwrap_or_default();
    let (left, right) = match opcode {
        ZExt => return Some(range_of(operand(0)).unsigned(bits_of(operand(0))?)),
        SExt => return Some(range_of(operand(0)).signed(bits_of(operand(0))?)),
        // `xe-legalize-freeze` makes it the number that was computed.
        Freeze => return Some(range_of(operand(0))),
        Trunc => return bits_of(operand(0)).map(|_| range_of(operand(0))),
        Select => return Some(range_of(operand(1)).signed(bits).hull(range_of(operand(2)).signed(bits))),
        Call if intrinsic == "llvm.ctlz" => {
            let Range { least, most } = range_of(operand(0)).unsigned(bits);
            let zeros = |number: i128| i128::from(bits) - i128::from(i128::BITS - number.max(0).leading_zeros());
            return Some(Range::new(zeros(most), zeros(least)));
        }
        _ if opcode.is_integer_binary() => (range_of(operand(0)), range_of(operand(1))),
        Call if matches!(&*intrinsic, "llvm.umin" | "llvm.umax" | "llvm.smin" | "llvm.smax" | "llvm.usub.sat") => {
            (range_of(operand(0)), range_of(operand(1)))
        }
        _ => return None,
    };
    if left.is_empty() || right.is_empty() {
        return Some(Range::EMPTY);
    }
    let unsigned =
        |operation: fn(i128, i128) -> Option<i128>| left.unsigned(bits).corners(right.unsigned(bits), operation);
    let signed = |operation: fn(i128, i128) -> Option<i128>| left.signed(bits).corners(right.signed(bits), operation);
    let (largest_left, largest_right) = (left.unsigned(bits).most, right.unsigned(bits).most);
    let wrapping = |operation| match instruction.flags().has(Flags::NO_UNSIGNED_WRAP) {
        true => unsigned(operation).map(|range| range.clamped(Range::all_unsigned(bits))),
        false => signed(operation),
    };
    match opcode {
        Add => {
            let sum = wrapping(i128::checked_add)?;
            let end = midpoint_end(instruction).map(|end| Range::new(0, range_of(end).unsigned(bits).most));
            Some(end.map_or(sum, |end| sum.meet(end, bits)))
        }
        Sub => wrapping(i128::checked_sub),
        Mul => wrapping(i128::checked_mul),
        Shl | LShr | AShr if largest_right >= bits.into() => None,
        Shl => wrapping(|value, by| value.checked_mul(1 << by)),
        LShr => unsigned(|value, by| Some(value >> by)),
        AShr => signed(|value, by| Some(value >> by)),
        UDiv => unsigned(|dividend, divisor| Some(dividend / divisor.max(1))),
        URem => Some(Range::new(0, largest_left.min((largest_right - 1).max(0)))),
        And => Some(Range::new(0, largest_left.min(largest_right))),
        Or | Xor => {
            // The upper bits are the same in all members of a range.
            let (left, right) = (left.unsigned(bits), right.unsigned(bits));
            let varying = (left.least ^ left.most) | (right.least ^ right.most);
            let low_bits = Range::all_unsigned(i128::BITS - varying.leading_zeros());
            let any = if opcode == Or { left.least | right.least } else { left.least ^ right.least };
            Some(low_bits.offset(any & !low_bits.most))
        }
        _ => match &*intrinsic {
            "llvm.umin" => unsigned(|left, right| Some(left.min(right))),
            "llvm.umax" => unsigned(|left, right| Some(left.max(right))),
            "llvm.smin" => signed(|left, right| Some(left.min(right))),
            "llvm.smax" => signed(|left, right| Some(left.max(right))),
            "llvm.usub.sat" => unsigned(|left, right| Some((left - right).max(0))),
            _ => None,
        },
    }
}

/// The `high` of `low + (high - low) / 2`, which the sum does not pass.
fn midpoint_end(sum: Value<'_>) -> Option<Value<'_>> {
    [(0, 1), (1, 0)].into_iter().find_map(|(low, half)| {
        let span = Some(sum.operand(half)).filter(|half| half.is(Opcode::LShr))?.operand(0);
        let is_span = span.is(Opcode::Sub) && span.flags().has(Flags::NO_UNSIGNED_WRAP);
        (is_span && span.operand(1) == sum.operand(low)).then(|| span.operand(0))
    })
}
