//! Spreads shapes through a module: along operands, into and out of functions, and through memory.
//!
//! A shape only grows, and has few bits, so each instruction is visited a bounded number of times.

use std::collections::VecDeque;

use super::{
    lanes,
    memory::{Cell, Memory},
    operation::{Operation, reinterpreted},
    shape::*,
};
use crate::ir::{Block, Function, Linkage, Map, Module, Opcode, Set, Space, Value};

/// How far up from an instruction its branches are looked for.
const MOST_DECIDERS: usize = 4;

pub struct Shapes<'ir> {
    values: Map<Value<'ir>, Shape>,
    callees: Map<Function<'ir>, Operation>,
    /// The phis that only join a loop's entry and its one way back, which never become a `select`.
    loop_phis: Set<Value<'ir>>,
    sole_predecessors: Map<Block<'ir>, Option<Block<'ir>>>,
}

impl<'ir> Shapes<'ir> {
    pub fn of(module: Module<'ir>) -> Self {
        let callees = module.functions().into_iter().map(|callee| (callee, Operation::of_callee(callee))).collect();
        let loop_phis = module.definitions().into_iter().flat_map(loop_phis).collect();
        let mut sole_predecessors = Map::default();
        for block in module.definitions().into_iter().flat_map(Function::blocks) {
            for next in block.successors() {
                sole_predecessors.entry(next).and_modify(|sole| *sole = None).or_insert(Some(block));
            }
        }
        let mut shapes = Self { values: Map::default(), callees, loop_phis, sole_predecessors };
        for function in module.definitions() {
            if function.is_kernel() || function.linkage() != Linkage::Internal {
                shapes.values.extend(function.parameters().into_iter().map(|parameter| (parameter, SIMPLE)));
            }
        }
        let pending: VecDeque<_> = module.instructions().collect();
        shapes.values.reserve(pending.len());
        for constant in pending.iter().flat_map(|it| it.operands()).filter(|operand| operand.is_constant()) {
            shapes.values.entry(constant).or_insert_with(|| lanes::of_literal(constant, of_constant(constant)));
        }
        let queued = pending.iter().copied().collect();
        let (memory, cells) = (Memory::of(module), Map::default());
        let mut flow = Flow { shapes, memory, cells, pending, queued };
        while let Some(instruction) = flow.pending.pop_front() {
            flow.queued.remove(&instruction);
            let (operation, operands) = (flow.shapes.operation(instruction), flow.shapes.operands(instruction));
            let shape = flow.visit(instruction, operation, &operands);
            flow.widen(instruction, lanes::of_result(instruction, operation, &operands, shape));
        }
        flow.shapes
    }

    pub fn get(&self, value: Value<'ir>) -> Shape {
        self.values.get(&value).copied().unwrap_or_default()
    }

    pub fn operation(&self, instruction: Value<'ir>) -> Operation {
        instruction.callee().map_or_else(|| Operation::of_opcode(instruction), |callee| self.callees[&callee])
    }

    /// The shapes of an instruction's operands, or of a call's arguments.
    pub fn operands(&self, instruction: Value<'ir>) -> Vec<Shape> {
        let count = instruction.operand_count() - usize::from(instruction.is_call_site());
        instruction.operands().take(count).map(|operand| self.get(operand)).collect()
    }

    /// The blocks whose branches decide by which edge a phi is reached, or whether another instruction runs.
    pub fn deciders(&self, instruction: Value<'ir>) -> Vec<Block<'ir>> {
        let way_up = |block| std::iter::successors(Some(block), |block| *self.sole_predecessors.get(block)?);
        match instruction.is(Opcode::Phi) {
            true => instruction.incoming().into_iter().flat_map(|edge| way_up(edge.1).take(MOST_DECIDERS)).collect(),
            false => way_up(instruction.block()).skip(1).take(MOST_DECIDERS).collect(),
        }
    }

    pub fn may_become_select(&self, choice: Value<'ir>) -> bool {
        choice.operand_count() > 1 && !self.loop_phis.contains(&choice)
    }
}

/// The positions of the operands that an [`Operation::Choose`] chooses from.
pub fn arms(choice: Value<'_>) -> std::ops::Range<usize> {
    match choice.opcode() {
        Some(Opcode::Phi) => 0..choice.operand_count(),
        Some(Opcode::Select) => 1..3,
        _ => 0..2,
    }
}

/// The address of a variable stands for the numbers in it, and keeps them for as long as its offsets are constant.
fn of_constant(constant: Value<'_>) -> Shape {
    if !constant.ty().is_pointer() {
        return Shape::of_literal(constant);
    }
    let contents = constant.constant_leaves().filter_map(|leaf| leaf.as_global()?.initializer());
    UNKNOWN | Shape::union(contents.map(Shape::of_literal))
}

fn loop_phis(function: Function<'_>) -> Vec<Value<'_>> {
    let blocks = function.blocks_in_dominance_order();
    let position: Map<_, _> = blocks.iter().copied().zip(0..).collect();
    let goes_back = |phi: Value<'_>, edge| position.get(&phi.incoming_block(edge)) >= position.get(&phi.block());
    let phis = blocks.iter().flat_map(|block| block.phis());
    phis.filter(|&phi| phi.operand_count() == 2 && goes_back(phi, 0) != goes_back(phi, 1)).collect()
}

#[derive(Default)]
struct Contents<'ir> {
    shape: Shape,
    first_writer: Option<Value<'ir>>,
    is_shared: bool,
    readers: Vec<Value<'ir>>,
    known_readers: Set<Value<'ir>>,
}

struct Flow<'ir> {
    shapes: Shapes<'ir>,
    memory: Memory<'ir>,
    cells: Map<Cell<'ir>, Contents<'ir>>,
    pending: VecDeque<Value<'ir>>,
    queued: Set<Value<'ir>>,
}

impl<'ir> Flow<'ir> {
    /// Passes on what an instruction writes, and gives the shape of its result. For a store, that is the shape of
    /// what a private variable may hold afterwards.
    fn visit(&mut self, instruction: Value<'ir>, operation: Operation, operands: &[Shape]) -> Shape {
        match operation {
            Operation::Choose => return self.choose(instruction, operands),
            Operation::Branch => self.write(instruction, Cell::Condition(instruction.block()), operands[0] & CONSTANT),
            Operation::Load(address) => return self.load(instruction, address),
            Operation::Store(address) => {
                self.store(instruction, address, handed_on(instruction.operand(0), operands[0]));
                let is_private =
                    matches!(instruction.operand(address).ty().space(), Some(Space::PRIVATE | Space::GENERIC));
                return if is_private { self.load(instruction, address) } else { NOTHING };
            }
            Operation::Fill => self.store(instruction, 0, operands[1] & FOLDED),
            Operation::Copy => {
                let copied = self.load(instruction, 1);
                self.store(instruction, 0, copied);
            }
            Operation::Call => {
                let callee = instruction.callee().expect("a direct call");
                callee.parameters().into_iter().zip(operands).for_each(|(it, &shape)| self.widen(it, shape));
                return self.read(instruction, Cell::Result(callee));
            }
            Operation::Return if !operands.is_empty() => {
                let shape = handed_on(instruction.operand(0), operands[0]);
                self.write(instruction, Cell::Result(instruction.function()), shape);
            }
            _ => return operation.result(instruction, operands),
        }
        NOTHING
    }

    /// A constant arm becomes the whole value only if IGC can work out the condition.
    fn choose(&mut self, choice: Value<'ir>, operands: &[Shape]) -> Shape {
        let shape = Shape::union(operands[arms(choice)].iter().copied());
        if !self.shapes.may_become_select(choice) {
            return shape;
        }
        let condition = match choice.opcode() {
            Some(Opcode::Phi) => {
                let deciders = self.shapes.deciders(choice);
                Shape::union(deciders.into_iter().map(|block| self.read(choice, Cell::Condition(block))))
            }
            Some(Opcode::Select) => operands[0],
            _ => operands[2],
        };
        let shape = handed_on(choice, shape);
        UNKNOWN | CHOICE | shape.as_arm() | (shape - CONSTANT.when(!condition.may_be(CONSTANT)))
    }

    fn load(&mut self, access: Value<'ir>, index: usize) -> Shape {
        let address = access.operand(index);
        let cells = self.memory.read_by(access, address);
        let stored = Shape::union(cells.into_iter().map(|cell| self.read(access, cell)));
        let shape = stored | (self.shapes.get(address) & CONSTANT);
        let value = if access.is(Opcode::Store) { access.operand(0) } else { access };
        UNKNOWN | if is_float(value.ty()) { shape } else { reinterpreted(shape) }
    }

    fn store(&mut self, access: Value<'ir>, index: usize, shape: Shape) {
        for cell in self.memory.written_by(access, access.operand(index)) {
            self.write(access, cell, shape);
        }
    }

    fn read(&mut self, reader: Value<'ir>, cell: Cell<'ir>) -> Shape {
        let contents = self.cells.entry(cell).or_default();
        if contents.known_readers.insert(reader) {
            contents.readers.push(reader);
        }
        contents.shape
    }

    fn write(&mut self, writer: Value<'ir>, cell: Cell<'ir>, shape: Shape) {
        let contents = self.cells.entry(cell).or_default();
        contents.is_shared |= *contents.first_writer.get_or_insert(writer) != writer;
        let all = contents.shape | shape;
        let widened = all | (CHOICE | all.as_arm()).when(contents.is_shared);
        if std::mem::replace(&mut contents.shape, widened) != widened {
            self.pending.extend(contents.readers.iter().filter(|&&reader| self.queued.insert(reader)));
        }
    }

    fn widen(&mut self, value: Value<'ir>, shape: Shape) {
        let known = self.shapes.values.entry(value).or_default();
        let widened = *known | shape;
        if std::mem::replace(known, widened) != widened {
            let users = value.uses().into_iter().map(|usage| usage.user);
            self.pending.extend(users.filter(|&user| self.queued.insert(user)));
        }
    }
}

/// A float's -0 is hidden wherever it may become one arm of a choice, so it gets no further.
fn handed_on(value: Value<'_>, shape: Shape) -> Shape {
    if is_float(value.ty()) { shape - MINUS_ZERO.or_arm() } else { shape }
}
