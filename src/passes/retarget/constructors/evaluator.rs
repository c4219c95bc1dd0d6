//! Executes one constructor. Each value is a constant, and LLVM's folding does the arithmetic.

use super::memory::{LARGEST_OBJECT, Memory};
use crate::{
    dialect::cpp::{GUARD_ACQUIRE, GUARD_RELEASE},
    ir::{Block, Builder, Function, Map, Opcode, Slot, Value},
    rebuild::image::Image,
    target::{mangling::demangle, stops::MARKER},
};

const MOST_STEPS: u64 = 4_000_000;
const DEEPEST_CALL: usize = 1000;
/// So many bytes of a copy count as one step.
const BYTES_IN_A_STEP: u64 = 256;

#[derive(Clone)]
pub struct Failure<'ir> {
    pub at: Value<'ir>,
    /// What the constructor does there.
    pub why: String,
}

pub struct Evaluator<'a, 'ir> {
    memory: &'a mut Memory<'ir>,
    frames: Vec<Frame<'ir>>,
    steps: u64,
}

struct Frame<'ir> {
    values: Map<Value<'ir>, Value<'ir>>,
    /// The instruction that runs next, or the call that is under way.
    at: Value<'ir>,
}

impl<'a, 'ir> Evaluator<'a, 'ir> {
    pub fn new(memory: &'a mut Memory<'ir>) -> Self {
        Self { memory, frames: Vec::new(), steps: 0 }
    }

    pub fn run(mut self, constructor: Function<'ir>) -> Result<(), Failure<'ir>> {
        self.frames.push(Frame { values: Map::default(), at: constructor.entry().first_insertion_point() });
        while let Some(at) = self.frames.last().map(|frame| frame.at) {
            self.steps += 1;
            if self.steps > MOST_STEPS || self.frames.len() > DEEPEST_CALL {
                return Err(Failure {
                    at,
                    why: format!("takes over {MOST_STEPS} steps or {DEEPEST_CALL} nested calls"),
                });
            }
            self.step(at).ok_or_else(|| Failure { at, why: obstacle(at) })?;
        }
        Ok(())
    }

    fn frame(&mut self) -> &mut Frame<'ir> {
        self.frames.last_mut().expect("a function that is running")
    }

    fn value(&mut self, operand: Value<'ir>) -> Option<Value<'ir>> {
        if operand.is_constant() { Some(operand) } else { self.frame().values.get(&operand).copied() }
    }

    fn operands(&mut self, instruction: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        instruction.operands().map(|operand| self.value(operand)).collect()
    }

    /// Gives the current instruction its result, and moves past it.
    fn finish(&mut self, result: Option<Value<'ir>>) -> Option<()> {
        let frame = self.frame();
        frame.values.extend(result.map(|result| (frame.at, result)));
        frame.at = frame.at.next()?;
        Some(())
    }

    fn step(&mut self, at: Value<'ir>) -> Option<()> {
        let module = at.module();
        let result = match at.opcode()? {
            Opcode::Br | Opcode::Switch => return self.branch(at),
            Opcode::Call => return self.call(at),
            Opcode::Ret => {
                let result = self.operands(at)?.pop();
                self.frames.pop();
                return if self.frames.is_empty() { Some(()) } else { self.finish(result) };
            }
            Opcode::Fence => None,
            Opcode::Alloca => {
                let size = module.size_of(at.element_type()).checked_mul(self.value(at.operand(0))?.as_unsigned()?)?;
                Some(self.memory.slot(at, self.frames.len(), size)?)
            }
            Opcode::Load => {
                let pointer = self.value(at.operand(0))?;
                let (image, offset) = self.memory.at(pointer)?;
                Some(image.read(&Builder::before(at), offset, at.ty())?)
            }
            Opcode::Store => {
                let (value, pointer) = (self.value(at.operand(0))?, self.value(at.operand(1))?);
                let bytes = Image::of(module, value)?.part(0, module.store_size_of(value.ty()) as usize)?;
                self.memory.write(pointer, &bytes)?;
                None
            }
            _ if at.is_terminator() => return None,
            _ => {
                let operands = self.operands(at)?;
                Some(self.compare_addresses(at, &operands).or_else(|| at.fold_with(&operands))?)
            }
        };
        self.finish(result)
    }

    /// LLVM cannot order two addresses in one object unless both are known to be in bounds.
    fn compare_addresses(&self, test: Value<'ir>, operands: &[Value<'ir>]) -> Option<Value<'ir>> {
        (test.is(Opcode::ICmp) && operands[0].ty().is_pointer()).then_some(())?;
        let ((left, from), (right, to)) = (self.memory.locate(operands[0])?, self.memory.locate(operands[1])?);
        let builder = Builder::before(test);
        let [from, to] = [from, to].map(|offset| builder.int(64, offset as u64));
        (left == right).then(|| builder.compare(test.int_predicate(), from, to))
    }

    fn branch(&mut self, at: Value<'ir>) -> Option<()> {
        let successors = at.successors();
        let target = if at.is(Opcode::Switch) {
            let chosen = self.value(at.operand(0)).filter(|it| it.constant_words().is_some())?;
            at.switch_cases().into_iter().find(|&(case, _)| case == chosen).map_or(successors[0], |(_, block)| block)
        } else if successors.len() == 2 {
            successors[usize::from(self.value(at.operand(0))?.as_unsigned()? == 0)]
        } else {
            successors[0]
        };
        self.enter(target, at.block())
    }

    fn enter(&mut self, target: Block<'ir>, from: Block<'ir>) -> Option<()> {
        let mut incoming = Vec::new();
        for phi in target.phis() {
            let index = (0..phi.operand_count()).find(|&index| phi.incoming_block(index) == from)?;
            incoming.push((phi, self.value(phi.operand(index))?));
        }
        self.frame().values.extend(incoming);
        self.frame().at = target.first_insertion_point();
        Some(())
    }

    fn call(&mut self, call: Value<'ir>) -> Option<()> {
        let callee = self.value(call.called_value())?.without_pointer_casts().as_function()?;
        let (module, name) = (call.module(), callee.intrinsic_name().unwrap_or_else(|| callee.name()));
        let hints = ["llvm.lifetime.", "llvm.invariant.", "llvm.dbg.", "llvm.assume", "llvm.experimental.noalias."];
        if hints.iter().any(|start| name.starts_with(start)) {
            return self.finish((!call.ty().is_void()).then(|| call.ty().zero()));
        }
        let operands = self.operands(call).filter(|_| callee.signature() == call.called_type())?;
        if !callee.is_declaration() {
            return self.enter_function(callee, &operands);
        }
        let result = match (name.as_str(), &operands[..]) {
            ("llvm.memcpy" | "llvm.memmove", &[to, from, size, ..]) => {
                self.copy(to, from, size.as_unsigned()?).map(|()| None)?
            }
            ("llvm.memset", &[to, byte, size, ..]) => {
                let size = self.count_bytes(size.as_unsigned()?)?;
                self.memory.write(to, &Image::filled(module, size, byte.as_unsigned()? as u8)).map(|()| None)?
            }
            ("llvm.expect", &[value, ..]) => Some(value),
            (GUARD_ACQUIRE, &[guard, _]) => {
                let (image, offset) = self.memory.at(guard)?;
                Some(call.ty().constant(*image.bytes().get(offset)? == 0))
            }
            (GUARD_RELEASE, &[guard, _]) => self.memory.write(guard, &Image::filled(module, 1, 1)).map(|()| None)?,
            _ => Some(call.fold_with(&operands)?),
        };
        self.finish(result)
    }

    fn enter_function(&mut self, callee: Function<'ir>, arguments: &[Value<'ir>]) -> Option<()> {
        let mut values = Map::default();
        for (index, (parameter, &(mut argument))) in callee.parameters().into_iter().zip(arguments).enumerate() {
            if let Some(ty) = callee.type_attribute(Slot::Parameter(index), "byval") {
                let size = callee.module().size_of(ty);
                let copy = self.memory.slot(parameter, self.frames.len(), size)?;
                self.copy(copy, std::mem::replace(&mut argument, copy), size)?;
            }
            values.insert(parameter, argument);
        }
        self.frames.push(Frame { values, at: callee.entry().first_insertion_point() });
        Some(())
    }

    fn copy(&mut self, to: Value<'ir>, from: Value<'ir>, size: u64) -> Option<()> {
        if size == 0 {
            return Some(());
        }
        let size = self.count_bytes(size)?;
        let (image, offset) = self.memory.at(from)?;
        let part = image.part(offset, size)?;
        self.memory.write(to, &part)
    }

    fn count_bytes(&mut self, size: u64) -> Option<usize> {
        self.steps += size / BYTES_IN_A_STEP;
        (size <= LARGEST_OBJECT).then_some(size as usize)
    }
}

fn obstacle(at: Value<'_>) -> String {
    match at.callee().map(|callee| callee.name()) {
        Some(name) if name == MARKER => "fails".to_owned(),
        Some(name) => format!("calls `{}`", demangle(&name)),
        None if at.address().is_some() => "uses memory that is not known yet".to_owned(),
        None => "depends on what is only known at run time".to_owned(),
    }
}
