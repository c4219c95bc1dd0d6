//! Constants. One that holds an address is a "specialisation constant", which the driver computes when it loads the module.

use rspirv::spirv::Op;

use super::{Id, LEGALISE, Operand, Result, Writer, refuse, types::Shape};
use crate::{
    ir::{Opcode, Set, Space, Value},
    target::mangling::demangle,
};

impl<'ir> Writer<'ir> {
    /// An integer of this width.
    pub(super) fn number(&mut self, bits: u32, value: u64) -> Operand {
        let ty = self.int(bits);
        self.filled(ty, value)
    }

    /// An `i32`.
    pub(super) fn word(&mut self, value: u32) -> Id {
        self.number(32, value.into()).id
    }

    /// A number with these bits, or a vector of it.
    pub(super) fn filled(&mut self, ty: Id, bits: u64) -> Operand {
        let id = match self.shape(ty) {
            Shape::Bool => {
                self.binary.constant(if bits & 1 == 1 { Op::ConstantTrue } else { Op::ConstantFalse }, ty, &[])
            }
            Shape::Int(width) | Shape::Float(width) => self.binary.constant(Op::Constant, ty, &literal(width, bits)),
            Shape::Vector { element, lanes } => {
                let lane = self.filled(element, bits).id;
                self.binary.constant(Op::ConstantComposite, ty, &vec![lane; lanes as usize])
            }
            shape => unreachable!("{shape:?} is no number"),
        };
        Operand { id, ty }
    }

    /// The index of a struct's field has to be an `OpConstant`, so no scalar zero is an `OpConstantNull`.
    pub(super) fn zero(&mut self, ty: Id) -> Operand {
        match self.shape(ty) {
            Shape::Bool | Shape::Int(_) | Shape::Float(_) => self.filled(ty, 0),
            _ => Operand { id: self.binary.constant(Op::ConstantNull, ty, &[]), ty },
        }
    }

    pub(super) fn undefined(&mut self, ty: Id) -> Operand {
        Operand { id: self.binary.constant(Op::Undef, ty, &[]), ty }
    }

    /// Writes a constant or a global variable, after all that it is made of.
    pub(super) fn constant(&mut self, root: Value<'ir>) -> Result<Operand> {
        if let Some(&known) = self.constants.get(&root) {
            return Ok(known);
        }
        let (mut pending, mut open) = (vec![root], Set::default());
        while let Some(&constant) = pending.last() {
            if !self.constants.contains_key(&constant) {
                let waiting = pending.len();
                if open.insert(constant) {
                    pending.extend(parts_of(constant).into_iter().rev().filter(|it| !self.constants.contains_key(it)));
                }
                if pending[waiting..].iter().any(|part| open.contains(part)) {
                    let remedy = "leave one of the addresses null, and store it from a kernel";
                    return refuse("SPIR-V cannot have initialisers whose addresses form a cycle", remedy);
                }
                if pending.len() > waiting {
                    continue;
                }
                let written = self.constant_of_known_parts(constant)?;
                self.constants.insert(constant, written);
            }
            pending.pop();
        }
        Ok(self.constants[&root])
    }

    fn constant_of_known_parts(&mut self, constant: Value<'ir>) -> Result<Operand> {
        if let Some(global) = constant.as_global() {
            return self.global_variable(global);
        }
        let ty = self.ty(constant.ty())?;
        if constant.is_global_symbol() {
            // A block of OpenCL C holds the address of its code, which nothing reads once all calls are direct.
            let name = constant.name();
            let cause = format!("the address of `{}` is used, and SPIR-V has it only for variables", demangle(&name));
            return if name.contains("_block_invoke") { Ok(self.zero(ty)) } else { refuse(cause, LEGALISE) };
        }
        if let Some(words) = constant.constant_words() {
            return Ok(self.filled(ty, words[0]));
        }
        match () {
            () if constant.is_undefined() => Ok(self.undefined(ty)),
            () if constant.is_zero() => Ok(self.zero(ty)),
            () if constant.is_constant_expression() => self.expression(constant, ty),
            () if constant.ty().member_count() > 0 => self.composite(constant, ty),
            () => refuse(format!("SPIR-V has no constant like `{constant}`"), "compute it in plain code"),
        }
    }

    fn composite(&mut self, constant: Value<'ir>, ty: Id) -> Result<Operand> {
        let mut members = Vec::new();
        for index in 0..constant.ty().member_count() {
            members.push(self.stored_constant(constant.constant_member(index).expect("a member"))?.id);
        }
        let holds_address = members.iter().any(|member| self.references.contains_key(member));
        let op = if holds_address { Op::SpecConstantComposite } else { Op::ConstantComposite };
        let id = self.binary.constant(op, ty, &members);
        if holds_address {
            self.note_parts(id, members);
        }
        Ok(Operand { id, ty })
    }

    /// A constant in the type that it has in memory. A variable is no constant to SPIR-V until it is cast.
    pub(super) fn stored_constant(&mut self, constant: Value<'ir>) -> Result<Operand> {
        let (written, ty) = (self.constant(constant)?, self.ty(constant.ty())?);
        let fits = written.ty == ty && constant.as_global().is_none();
        Ok(if fits { written } else { self.computed(Op::Bitcast, ty, &[written.id]) })
    }

    fn note_parts(&mut self, id: Id, mut parts: Vec<Id>) {
        parts.retain(|part| self.references.contains_key(part));
        self.references.insert(id, parts);
    }

    fn computed(&mut self, op: Op, ty: Id, operands: &[Id]) -> Operand {
        let id = self.binary.constant(Op::SpecConstantOp, ty, &[&[op as u32], operands].concat());
        self.note_parts(id, operands.to_vec());
        Operand { id, ty }
    }

    fn expression(&mut self, expression: Value<'ir>, ty: Id) -> Result<Operand> {
        let (opcode, source) = (expression.opcode().expect("an expression"), expression.operand(0));
        let first = self.stored_constant(source)?;
        let op = match opcode {
            // In bytes, whatever the type that the expression steps over.
            Opcode::Gep
                if let (bytes, variables) = expression.gep_offset(self.module)
                    && variables.is_empty() =>
            {
                let offset = self.number(64, bytes as u64).id;
                let op = if expression.is_in_bounds() { Op::InBoundsPtrAccessChain } else { Op::PtrAccessChain };
                return Ok(self.computed(op, ty, &[first.id, offset]));
            }
            Opcode::AddrSpaceCast if source.is_zero() || source.as_function().is_some() => return Ok(self.zero(ty)),
            Opcode::AddrSpaceCast => space_cast(source, expression)?,
            Opcode::PtrToInt | Opcode::PtrToAddr => Op::ConvertPtrToU,
            Opcode::IntToPtr => Op::ConvertUToPtr,
            Opcode::Trunc | Opcode::ZExt if expression.ty().int_bits() != Some(1) => Op::UConvert,
            Opcode::BitCast => Op::Bitcast,
            Opcode::Add => Op::IAdd,
            Opcode::Sub => Op::ISub,
            Opcode::Mul => Op::IMul,
            Opcode::Xor => Op::BitwiseXor,
            _ => return refuse(format!("SPIR-V cannot compute the constant `{expression}`"), "compute it in a kernel"),
        };
        let operands = expression.operands().map(|it| Ok(self.stored_constant(it)?.id)).collect::<Result<Vec<_>>>()?;
        Ok(self.computed(op, ty, &operands))
    }
}

/// The instruction that casts one pointer to the space of another.
pub fn space_cast(from: Value<'_>, to: Value<'_>) -> Result<Op> {
    match [from, to].map(|pointer| pointer.ty().space().expect("a pointer")) {
        [from, to] if !from.can_cast_to(to) => refuse(
            format!("illegal address space cast from {from} to {to} memory"),
            "a pointer can only be cast between generic and private, global or local; copy the data instead",
        ),
        [_, Space::GENERIC] => Ok(Op::PtrCastToGeneric),
        _ => Ok(Op::GenericCastToPtr),
    }
}

/// The words of a number of this width.
pub fn literal(width: u32, bits: u64) -> Vec<u32> {
    if width == 64 { vec![bits as u32, (bits >> 32) as u32] } else { vec![bits as u32 & u32::MAX >> (32 - width)] }
}

/// The constants that have to be written before this one, apart from the numbers of plain data.
fn parts_of(constant: Value<'_>) -> Vec<Value<'_>> {
    match constant.as_global() {
        Some(global) => super::variables::initial_value(global).into_iter().collect(),
        None if constant.is_compound_constant() => constant.operands().collect(),
        None => Vec::new(),
    }
}
