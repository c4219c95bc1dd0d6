//! The body of a function: its blocks, phis and branches, and the operands of its instructions.

use rspirv::spirv::Op;

use super::{
    Id, LEGALISE, Operand, Result, Writer,
    binary::{OPENCL_STD, Section},
    constants::literal,
    contraction::Stance,
    loops, refuse,
    types::Shape,
    variables::only_loads,
};
use crate::{
    ir::{Block, Function, Map, Opcode, Set, SourceLine, Value},
    target::legal,
};

/// SPIR-V's limit on the cases of a switch.
const MOST_CASES: usize = 16383;

#[derive(Default)]
pub struct Body<'ir> {
    pub code: Section,
    /// The stack slots, which come first in the first block.
    pub slots: Section,
    pub labels: Map<Block<'ir>, Id>,
    pub unreached_labels: Vec<Id>,
    /// The functions, variables and addresses that the code names.
    pub references: Vec<Id>,
    values: Map<Value<'ir>, Operand>,
    result: Id,
    label: Id,
    line: Option<SourceLine<'ir>>,
    /// The instructions that could not be written. Their users say nothing more.
    failed: Set<Value<'ir>>,
    /// For each block, the phis that it gives a value, with that value.
    outgoing: Map<Block<'ir>, Vec<(Value<'ir>, Value<'ir>)>>,
    phis: Map<Value<'ir>, Phi>,

    // These outlast a function.
    pub builtin_addresses: Set<Value<'ir>>,
    pub kernels: Vec<(Function<'ir>, Id)>,
}

/// A phi, whose operands are filled in once its predecessors are written.
#[derive(Default)]
struct Phi {
    /// That of the first value to arrive.
    ty: Option<Id>,
    predecessors: usize,
    /// Where the operands go in the code.
    position: usize,
    /// Pairs of a value and a label.
    operands: Vec<u32>,
}

impl<'ir> Writer<'ir> {
    pub(super) fn define(&mut self, function: Function<'ir>) -> Result<()> {
        let signature = self.signature(function)?;
        let (mut head, parameters) = self.function_head(function, &signature)?;
        let Body { builtin_addresses, kernels, .. } = std::mem::take(&mut self.body);
        self.body = Body { builtin_addresses, kernels, result: signature.result, ..Body::default() };
        match function.is_kernel() {
            true => self.make_launchable(function, signature.id, &parameters),
            false => self.name_function(function, signature.id),
        }
        self.body.values.extend(function.parameters().into_iter().zip(parameters));

        let blocks = ordered_blocks(function);
        self.body.labels = blocks.iter().map(|&block| (block, self.binary.fresh_id())).collect();
        self.find_edges(&blocks);
        let hints = loops::hints(function, self.binary.minor_version);
        let mut stance = Stance::Silent;
        for block in blocks {
            self.start_block(self.body.labels[&block]);
            let mut hint = hints.get(&block);
            for instruction in block.instructions() {
                let opcode = instruction.opcode().expect("an instruction");
                if let Some(hint) = hint.take_if(|_| opcode != Opcode::Phi) {
                    self.start_loop(hint);
                }
                if opcode.is_float_binary() {
                    stance = stance.max(Stance::of(instruction));
                }
                let failed = &self.body.failed;
                let follows_failure = !failed.is_empty() && instruction.operands().any(|it| failed.contains(&it));
                if follows_failure || !self.attempt(instruction, |writer| writer.instruction(instruction, opcode)) {
                    self.body.failed.insert(instruction);
                }
            }
        }

        let Body { code, slots, phis, unreached_labels, references, .. } = &mut self.body;
        for phi in phis.values().filter(|_| self.faults.is_empty()) {
            code.words[phi.position..][..phi.operands.len()].copy_from_slice(&phi.operands);
        }
        for &label in unreached_labels.iter() {
            code.push(Op::Label, &[&[label]]);
            code.push(Op::Unreachable, &[]);
        }
        code.push(Op::FunctionEnd, &[]);
        let (first_label, rest) = code.words.split_at(2);
        head.words.extend([first_label, &slots.words, rest].concat());
        self.binary.definitions.words.extend(head.words);
        references.sort_unstable();
        references.dedup();
        self.references.insert(signature.id, std::mem::take(references));
        self.contraction.functions.insert(signature.id, stance);
        Ok(())
    }

    /// LLVM gives a phi an entry for each edge, and SPIR-V one for each predecessor.
    fn find_edges(&mut self, blocks: &[Block<'ir>]) {
        for phi in blocks.iter().flat_map(|block| block.phis()) {
            let mut predecessors = 0;
            for (value, from) in phi.incoming().into_iter().filter(|(_, from)| self.body.labels.contains_key(from)) {
                let outgoing = self.body.outgoing.entry(from).or_default();
                if outgoing.last().is_none_or(|&(last, _)| last != phi) {
                    outgoing.push((phi, value));
                    predecessors += 1;
                }
            }
            self.body.phis.insert(phi, Phi { predecessors, ..Phi::default() });
        }
    }

    pub(super) fn current_label(&self) -> Id {
        self.body.label
    }

    pub(super) fn start_block(&mut self, label: Id) {
        self.body.code.push(Op::Label, &[&[label]]);
        (self.body.label, self.body.line) = (label, None);
    }

    fn instruction(&mut self, instruction: Value<'ir>, opcode: Opcode) -> Result<()> {
        use Opcode::*;
        if self.body.builtin_addresses.contains(&instruction) {
            return Ok(());
        }
        if !matches!(opcode, Phi | Alloca) {
            self.source_line(instruction);
        }
        let first_new = self.binary.next_id();
        let result = match opcode {
            Ret | Br | Switch | Unreachable => return self.terminator(instruction, opcode),
            Phi => Some(self.phi(instruction)?),
            Call => self.call(instruction)?,
            Load | Store if instruction.ordering().is_some() => self.atomic(instruction, opcode)?,
            AtomicRmw | CmpXchg | Fence => self.atomic(instruction, opcode)?,
            Alloca => Some(self.slot(instruction)?),
            Load => Some(self.load(instruction)?),
            Store => return self.store(instruction),
            Gep => Some(self.step(instruction)?),
            _ if let Some(result) = self.computation(instruction, opcode)? => Some(result),
            _ => {
                let unknown = || refuse(format!("SPIR-V has no `{}`", instruction.opcode_name()), LEGALISE);
                return legal::obstacle(instruction).map_or_else(unknown, Err);
            }
        };
        let Some(result) = result else { return Ok(()) };
        self.body.values.insert(instruction, result);
        // An instruction that changes nothing shares the id of its operand.
        if result.id >= first_new && opcode != Alloca && !opcode.is_float_binary() && !opcode.is_integer_binary() {
            self.attached_decorations(instruction, result.id)?;
        }
        Ok(())
    }

    fn source_line(&mut self, instruction: Value<'ir>) {
        let line = instruction.source_line();
        match line {
            _ if line == self.body.line => {}
            Some(SourceLine { file, line, column }) => {
                let file = self.binary.string(&String::from_utf8_lossy(file));
                self.body.code.push(Op::Line, &[&[file, line, column]]);
            }
            None => self.body.code.push(Op::NoLine, &[]),
        }
        self.body.line = line;
    }

    fn phi(&mut self, phi: Value<'ir>) -> Result<Operand> {
        let Phi { ty, predecessors, .. } = self.body.phis[&phi];
        let ty = ty.map_or_else(|| self.ty(phi.ty()), Ok)?;
        let result = self.op(Op::Phi, ty, &vec![0; 2 * predecessors]);
        let known = self.body.phis.get_mut(&phi).expect("a phi");
        (known.ty, known.position) = (Some(ty), self.body.code.words.len() - 2 * predecessors);
        Ok(result)
    }

    /// Gives the phis of a block's successors their values, cast before the branch where that is needed.
    fn leave(&mut self, block: Block<'ir>) -> Result<()> {
        for (phi, value) in self.body.outgoing.remove(&block).unwrap_or_default() {
            if self.body.failed.contains(&value) {
                continue;
            }
            let ty = self.body.phis[&phi].ty.map_or_else(|| Ok(self.operand(value)?.ty), Ok)?;
            let value = self.operand_as(value, ty)?;
            let phi = self.body.phis.get_mut(&phi).expect("a phi");
            phi.ty = Some(ty);
            phi.operands.extend([value.id, self.body.label]);
        }
        Ok(())
    }

    fn terminator(&mut self, terminator: Value<'ir>, opcode: Opcode) -> Result<()> {
        self.leave(terminator.block())?;
        let targets: Vec<_> = terminator.successors().iter().map(|block| self.body.labels[block]).collect();
        let (op, operands) = match (opcode, &targets[..]) {
            (Opcode::Unreachable, _) => (Op::Unreachable, Vec::new()),
            (Opcode::Ret, _) if terminator.operand_count() == 0 => (Op::Return, Vec::new()),
            (Opcode::Ret, _) => (Op::ReturnValue, vec![self.operand_as(terminator.operand(0), self.body.result)?.id]),
            (_, [first, rest @ ..]) if rest.iter().all(|other| other == first) => (Op::Branch, vec![*first]),
            (Opcode::Br, _) => {
                (Op::BranchConditional, vec![self.operand(terminator.operand(0))?.id, targets[0], targets[1]])
            }
            _ => {
                let selector = self.operand(terminator.operand(0))?;
                let Shape::Int(bits) = self.shape(selector.ty) else {
                    return refuse("SPIR-V cannot switch on `i1`", LEGALISE);
                };
                if targets.len() > MOST_CASES + 1 {
                    return refuse(
                        format!("SPIR-V allows a switch {MOST_CASES} cases"),
                        "use a table, or several switches",
                    );
                }
                let mut operands = vec![selector.id, targets[0]];
                for ((case, _), &target) in terminator.switch_cases().into_iter().zip(&targets[1..]) {
                    operands.extend(literal(bits, case.as_unsigned().expect("a number")));
                    operands.push(target);
                }
                (Op::Switch, operands)
            }
        };
        self.body.code.push(op, &[&operands]);
        Ok(())
    }

    // Operands and results

    pub(super) fn operand(&mut self, value: Value<'ir>) -> Result<Operand> {
        if let Some(&known) = self.body.values.get(&value) {
            return Ok(known);
        }
        if self.body.builtin_addresses.contains(&value) {
            let root = std::iter::successors(Some(value), |it| it.opcode().map(|_| it.operand(0))).last();
            return Err(only_loads(&root.unwrap_or(value).name()));
        }
        if !value.is_constant() {
            return refuse(
                format!("SPIR-V has no operand of the type `{}`", value.ty()),
                "use plain data in its place",
            );
        }
        let constant = self.constant(value)?;
        if self.references.contains_key(&constant.id) {
            self.body.references.push(constant.id);
        }
        Ok(constant)
    }

    /// The value in a type of SPIR-V's that its LLVM type can stand for.
    pub(super) fn operand_as(&mut self, value: Value<'ir>, ty: Id) -> Result<Operand> {
        let operand = self.operand(value)?;
        match (self.shape(operand.ty), self.shape(ty)) {
            _ if operand.ty == ty => Ok(operand),
            _ if value.is_undefined() => Ok(self.undefined(ty)),
            _ if value.is_zero() => Ok(self.zero(ty)),
            (Shape::Pointer { .. }, Shape::Pointer { .. }) => {
                let cast = self.op(Op::Bitcast, ty, &[operand.id]);
                self.repeat_cache_hints(operand.id, cast.id);
                Ok(cast)
            }
            _ => Err(mistaken_handle()),
        }
    }

    /// The value as it is in memory or in a struct.
    pub(super) fn plain_operand(&mut self, value: Value<'ir>) -> Result<Operand> {
        let ty = self.ty(value.ty())?;
        self.operand_as(value, ty)
    }

    /// A pointer, as one to `pointee`.
    pub(super) fn pointer_to(&mut self, pointer: Value<'ir>, pointee: Id) -> Result<Operand> {
        let ty = self.pointer(pointer.ty().space().expect("a pointer"), pointee)?;
        self.operand_as(pointer, ty)
    }

    /// Appends an instruction that has a result.
    pub(super) fn op(&mut self, op: impl Into<u32>, ty: Id, operands: &[u32]) -> Operand {
        let id = self.binary.fresh_id();
        self.body.code.push(op, &[&[ty, id], operands]);
        Operand { id, ty }
    }

    /// Appends an instruction of `OpenCL.std`.
    pub(super) fn extended(&mut self, number: u32, ty: Id, operands: &[u32]) -> Operand {
        self.op(Op::ExtInst, ty, &[&[OPENCL_STD, number], operands].concat())
    }
}

pub fn mistaken_handle() -> legal::Obstacle {
    legal::Obstacle::of(
        "a pointer is used both as an address and as an image, a sampler or an event",
        "pass such a value only as a parameter, or compile with clang 17 or later, which gives it a type of its own",
    )
}

/// The blocks that can run, each after those that dominate it: in the function's own order, if that is such a one.
fn ordered_blocks(function: Function<'_>) -> Vec<Block<'_>> {
    let mut reached = Set::from_iter([function.entry()]);
    let is_ordered = function.blocks().all(|block| {
        let was_reached = reached.contains(&block);
        reached.extend(block.successors());
        was_reached
    });
    if is_ordered { function.blocks().collect() } else { function.blocks_in_dominance_order() }
}
