//! Replaces each value of an illegal type with a list of parts.
//!
//! A [`Splitter`] says what the parts of a type are, and how its own operations work on them. The driver here
//! does what is the same for all: phis, selects, calls, returns and signatures. An instruction that neither
//! knows gets its operands put together again and its result taken apart, so the module is always valid.

mod aggregates;
mod carriers;
mod integers;
mod limbs;
mod signature;
mod vectors;

use std::{cell::RefCell, rc::Rc};

use self::signature::Signatures;
use crate::{
    ir::{Builder, Function, Map, Module, Opcode, Type, Value},
    options::Options,
    rebuild::constants::expand_constants,
    session::Session,
};

/// One family of illegal types.
pub trait Splitter {
    /// Whether the one part of a type has its bytes, so that kernel parameters can change too.
    const KEEPS_BYTES: bool = false;

    /// The types of the parts; `None` for a type that stays.
    fn part_types<'ir>(&self, ty: Type<'ir>) -> Option<Vec<Type<'ir>>>;

    /// Builds the parts of a whole value. For a constant they fold to constants.
    fn take_apart<'ir>(&self, builder: &Builder<'ir>, whole: Value<'ir>) -> Vec<Value<'ir>>;

    fn put_together<'ir>(&self, builder: &Builder<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir>;

    /// Whether to lower an instruction although its types stay.
    fn also_lowers(&self, _instruction: Value<'_>) -> bool {
        false
    }

    /// Builds the parts of an instruction's result: none for `void`, and the value itself if its type stays.
    fn lower<'ir>(&self, site: &Site<'_, 'ir, Self>, instruction: Value<'ir>) -> Option<Vec<Value<'ir>>>;
}

/// A splitter, with its answers about types remembered.
struct Types<'a, 'ir, S: ?Sized> {
    splitter: &'a S,
    known: RefCell<Map<Type<'ir>, Option<Rc<[Type<'ir>]>>>>,
}

impl<'ir, S: Splitter + ?Sized> Types<'_, 'ir, S> {
    fn parts(&self, ty: Type<'ir>) -> Option<Rc<[Type<'ir>]>> {
        self.known.borrow_mut().entry(ty).or_insert_with(|| self.splitter.part_types(ty).map(Rc::from)).clone()
    }

    fn splits(&self, ty: Type<'ir>) -> bool {
        self.parts(ty).is_some()
    }

    fn concern(&self, instruction: Value<'ir>) -> bool {
        self.splits(instruction.ty())
            || instruction.operands().any(|operand| self.splits(operand.ty()))
            || self.splitter.also_lowers(instruction)
    }
}

type Parts<'ir> = Map<Value<'ir>, Rc<[Value<'ir>]>>;

/// The place where an instruction is lowered.
pub struct Site<'a, 'ir, S: ?Sized> {
    builder: Builder<'ir>,
    types: &'a Types<'a, 'ir, S>,
    parts: &'a Parts<'ir>,
}

impl<'ir, S: Splitter + ?Sized> Site<'_, 'ir, S> {
    /// The parts of an operand, or the operand alone if its type stays.
    fn parts(&self, value: Value<'ir>) -> Rc<[Value<'ir>]> {
        match self.parts.get(&value) {
            Some(parts) => parts.clone(),
            None if self.splits(value.ty()) => self.types.splitter.take_apart(&self.builder, value).into(),
            None => [value].into(),
        }
    }

    fn splits(&self, ty: Type<'ir>) -> bool {
        self.types.splits(ty)
    }

    fn lower_select(&self, select: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        let condition = select.is(Opcode::Select).then(|| select.operand(0))?;
        condition.ty().lanes().is_none().then(|| {
            let (if_true, if_false) = (self.parts(select.operand(1)), self.parts(select.operand(2)));
            let pick = |(&one, &other)| if one == other { one } else { self.builder.select(condition, one, other) };
            if_true.iter().zip(if_false.iter()).map(pick).collect()
        })
    }

    /// Leaves the instruction as it is, on whole operands.
    fn keep(&self, instruction: Value<'ir>) {
        for (index, operand) in instruction.operands().enumerate() {
            if let Some(parts) = self.parts.get(&operand) {
                instruction.set_operand(index, self.types.splitter.put_together(&self.builder, operand.ty(), parts));
            }
        }
    }
}

pub fn aggregates(module: Module<'_>, session: &mut Session<'_>) {
    split(module, session.options, &aggregates::Aggregates);
}

pub fn vectors(module: Module<'_>, session: &mut Session<'_>) {
    split(module, session.options, &vectors::Vectors);
}

pub fn carriers(module: Module<'_>, session: &mut Session<'_>) {
    split(module, session.options, &carriers::Carriers { fp64: session.options.capabilities().fp64 });
}

pub fn integers(module: Module<'_>, session: &mut Session<'_>) {
    split(module, session.options, &integers::Integers);
}

fn split<S: Splitter>(module: Module<'_>, options: &Options, splitter: &S) {
    let types = Types { splitter, known: RefCell::default() };
    let mut parts = Parts::default();
    let signatures = Signatures::change(module, options, &types, &mut parts);
    for function in module.definitions() {
        let has_work = function.blocks().flat_map(|block| block.instructions()).any(|it| types.concern(it));
        if has_work && !has_exceptional_edges(function) {
            split_function(function, &types, &signatures, &mut parts);
        }
    }
    signatures.erase_old_functions();
}

/// Such a function is refused in any case, and has places where nothing can be inserted.
fn has_exceptional_edges(function: Function<'_>) -> bool {
    use Opcode::*;
    function.blocks().any(|block| !matches!(block.terminator().opcode(), Some(Ret | Br | Switch | Unreachable)))
}

fn split_function<'ir, S: Splitter>(
    function: Function<'ir>,
    types: &Types<'_, 'ir, S>,
    signatures: &Signatures<'ir>,
    parts: &mut Parts<'ir>,
) {
    expand_constants(function, Value::is_constant_expression);
    let blocks = function.blocks_in_dominance_order();
    let work: Vec<_> = blocks.iter().flat_map(|block| block.instructions()).filter(|&it| types.concern(it)).collect();
    let take_apart = |whole: Value<'ir>, parts: &mut Parts<'ir>| {
        if types.splits(whole.ty()) {
            parts.insert(whole, types.splitter.take_apart(&Builder::after(whole), whole).into());
        }
    };
    function.parameters().into_iter().for_each(|parameter| take_apart(parameter, parts));

    let mut replaced = Vec::new();
    for &instruction in &work {
        let site = Site { builder: Builder::before(instruction), types, parts };
        let lowered = match instruction.opcode() {
            Some(Opcode::Phi) => {
                types.parts(instruction.ty()).map(|parts| parts.iter().map(|&ty| site.builder.phi(ty)).collect())
            }
            Some(Opcode::Call) => signatures.lower_call(&site, instruction),
            Some(Opcode::Ret) => signatures.lower_return(&site, instruction),
            _ => site.lower_select(instruction).or_else(|| types.splitter.lower(&site, instruction)),
        };
        let Some(lowered) = lowered else {
            site.keep(instruction);
            take_apart(instruction, parts);
            continue;
        };
        if let [only] = lowered[..]
            && only.is_instruction()
            && only.name().is_empty()
        {
            only.take_name(instruction);
        }
        if types.splits(instruction.ty()) {
            parts.insert(instruction, lowered.into());
        } else if let [whole] = lowered[..] {
            instruction.replace_uses_with(whole);
        }
        replaced.push(instruction);
    }

    for &phi in work.iter().filter(|it| it.is(Opcode::Phi)) {
        for (value, from) in phi.incoming() {
            let incoming = Site { builder: Builder::before(from.terminator()), types, parts }.parts(value);
            parts[&phi].iter().zip(incoming.iter()).for_each(|(part, &value)| part.add_incoming(value, from));
        }
    }
    // New values may get the addresses of those that are freed here.
    work.iter().for_each(|instruction| drop(parts.remove(instruction)));
    Value::erase_all(&replaced);
    Value::erase_if_dead(function.instructions());
}
