//! Calls: of functions, and of the builtins that [`crate::target::builtins`] describes.

mod conversions;
mod groups;
mod images;
mod others;

use std::rc::Rc;

use rspirv::spirv::Op;

use super::{Id, LEGALISE, Operand, Result, Writer, body::mistaken_handle, contraction::Stance, refuse, types::Shape};
use crate::{
    ir::{Function, Slot, TypeKind, Value},
    target::{
        builtins::{self, Builtin, Instruction, Opcode, Operation, Passing, Refusal, Source},
        legal,
        mangling::demangle,
    },
};

pub enum Callee<'ir> {
    /// A definition, or an import.
    Function,
    Builtin(Builtin<'ir>),
}

impl<'ir> Writer<'ir> {
    pub(super) fn call(&mut self, call: Value<'ir>) -> Result<Option<Operand>> {
        let Some(function) = call.callee() else {
            return refuse("SPIR-V can only call a function by its name, and through its own type", LEGALISE);
        };
        let callee = self.callees.entry(function).or_insert_with(|| Rc::new(classify(function, call))).clone();
        match callee.as_ref().as_ref().map_err(Clone::clone)? {
            Callee::Function => self.function_call(call, function),
            Callee::Builtin(builtin) => self.builtin_call(call, builtin),
        }
    }

    fn function_call(&mut self, call: Value<'ir>, function: Function<'ir>) -> Result<Option<Operand>> {
        if function.is_kernel() {
            return refuse("SPIR-V cannot call a kernel", "run `xe-kernel-abi` first, or the whole pipeline");
        }
        let is_new = !self.signatures.contains_key(&function);
        let signature = self.signature(function)?;
        if is_new && function.is_declaration() && !builtins::is_igc_import(&function.name()) {
            // Nothing is known of the arithmetic that a later link brings.
            self.contraction.functions.insert(signature.id, Stance::Forbids);
        }
        let mut operands = vec![signature.id];
        for (argument, &ty) in call.operands().zip(&signature.parameters) {
            operands.push(self.operand_as(argument, ty)?.id);
        }
        self.body.references.push(signature.id);
        Ok(Some(self.op(Op::FunctionCall, signature.result, &operands)))
    }

    fn builtin_call(&mut self, call: Value<'ir>, builtin: &Builtin<'ir>) -> Result<Option<Operand>> {
        builtin.features.iter().try_for_each(|&feature| self.binary.require(feature))?;
        let result = match &builtin.operation {
            Operation::Instruction(instruction) => self.builtin_instruction(call, builtin, instruction)?,
            &Operation::Variable(variable, lane) => Some(self.read_builtin(call, variable, lane)?),
            &Operation::Convert(conversion) => Some(self.conversion(call, conversion)?),
            &Operation::Special(special) => self.special(call, builtin, special)?,
        };
        Ok(match (result, builtin.truth) {
            (Some(truth), Some(if_true)) => {
                let ty = self.ty(call.ty())?;
                Some(self.truth_as_number(truth, ty, if_true))
            }
            _ => result,
        })
    }

    /// The type of what the instruction for a builtin gives.
    fn result_type(&mut self, call: Value<'ir>, builtin: &Builtin<'ir>) -> Result<Id> {
        let ty = self.ty(call.ty())?;
        Ok(if builtin.truth.is_some() { self.bools_like(ty) } else { ty })
    }

    fn builtin_instruction(
        &mut self,
        call: Value<'ir>,
        builtin: &Builtin<'ir>,
        instruction: &Instruction,
    ) -> Result<Option<Operand>> {
        let mut operands = Vec::new();
        for &source in &instruction.operands {
            operands.push(match source {
                Source::Argument(index) => self.argument(call, builtin, index)?.id,
                Source::LiteralArgument(index) => constant_argument(call, index)?,
                Source::Literal(value) => value,
                Source::Constant { bits, value } => self.number(bits, value.into()).id,
            });
        }
        let mut ty = self.result_type(call, builtin)?;
        let number = match instruction.opcode {
            Opcode::Extended(number) => return Ok(Some(self.extended(number, ty, &operands))),
            Opcode::Unlisted { number, .. } => number,
            Opcode::Core(grammar) => {
                match grammar.opcode {
                    Op::GroupAsyncCopy => ty = self.simple_type(Op::TypeEvent),
                    Op::GenericCastToPtr | Op::PtrCastToGeneric | Op::ConvertUToPtr => {}
                    _ if call.ty().is_pointer() => return Err(mistaken_handle()),
                    _ => {}
                }
                grammar.opcode as u32
            }
        };
        if instruction.opcode.has_result() {
            return Ok(Some(self.op(number, ty, &operands)));
        }
        self.body.code.push(number, &[&operands]);
        Ok(None)
    }

    /// An argument, in the form that the builtin's instruction takes.
    fn argument(&mut self, call: Value<'ir>, builtin: &Builtin<'ir>, index: usize) -> Result<Operand> {
        let value = call.operand(index);
        let pointee = match builtin.passing.get(index).copied().unwrap_or(Passing::AsItIs) {
            Passing::PointerTo(ty) => self.pointee(ty)?,
            Passing::PointerToEvents => self.simple_type(Op::TypeEvent),
            Passing::PointerToDeviceEvents => self.simple_type(Op::TypeDeviceEvent),
            // A matrix's stride counts what its pointer points to, which a template's mangling does not show.
            Passing::AsItIs
                if value.ty().is_pointer()
                    && let Some(component) = self.matrix_component(call) =>
            {
                component
            }
            Passing::AsItIs => return self.operand(value),
            Passing::Splat(ty) => {
                let (scalar, ty) = (self.operand(value)?, self.ty(ty)?);
                return Ok(self.splat(scalar, ty));
            }
            Passing::Truth => {
                let integer = self.operand(value)?;
                return Ok(self.is_not_zero(integer));
            }
            Passing::Opaque => {
                let operand = self.operand(value)?;
                return match self.shape(operand.ty) {
                    // Of the opaque types, only an event can be null.
                    Shape::Pointer { .. } if value.is_zero() => {
                        let event = self.simple_type(Op::TypeEvent);
                        Ok(self.zero(event))
                    }
                    Shape::Pointer { .. } => Err(mistaken_handle()),
                    _ => Ok(operand),
                };
            }
        };
        let pointer = self.pointer_to(value, pointee)?;
        self.with_cache_hints(call, index, pointer)
    }

    /// The element of the matrix that a call takes or gives.
    fn matrix_component(&mut self, call: Value<'ir>) -> Option<Id> {
        let mut types =
            call.operands().chain([call]).map(Value::ty).filter(|ty| ty.kind() == TypeKind::TargetExtension);
        let ty = self.ty(types.next()?).ok()?;
        if let Shape::Matrix { component } = self.shape(ty) { Some(component) } else { None }
    }
}

fn classify<'ir>(function: Function<'ir>, call: Value<'ir>) -> Result<Callee<'ir>> {
    if let Some(reason) = function.string_attribute(Slot::Function, "dontcall-error") {
        let cause =
            format!("`{}` is marked as a function that must not be called: {reason}", demangle(&function.name()));
        return refuse(cause, "remove the call");
    }
    match function.is_declaration().then(|| builtins::resolve(function)).flatten() {
        Some(Ok(builtin)) => Ok(Callee::Builtin(builtin)),
        _ if function.is_intrinsic()
            && let Some(obstacle) = legal::obstacle(call) =>
        {
            Err(obstacle)
        }
        Some(Err(Refusal::Wrong(obstacle))) => Err(obstacle),
        None if function.name().starts_with("llvm.") && !builtins::is_igc_import(&function.name()) => {
            refuse(format!("the device has no `{}`", function.name()), "write the operation out in plain code")
        }
        Some(Err(Refusal::OtherOverload(_))) | None => Ok(Callee::Function),
    }
}

/// An argument that SPIR-V takes as a literal.
fn constant_argument(call: Value<'_>, index: usize) -> Result<u32> {
    match call.operand(index).as_unsigned().and_then(|number| number.try_into().ok()) {
        Some(number) => Ok(number),
        None => refuse(
            format!("argument {index} of `{}` must be a constant", demangle(&call.called_value().name())),
            "pass a literal number, or compile with optimisation so that it becomes one",
        ),
    }
}
