//! The instructions that compute a value from others: arithmetic, comparisons, casts, and work on vectors and structs.

use rspirv::spirv::{Op, OpenclStd100Op};

use super::{Id, LEGALISE, Operand, Result, Writer, constants::space_cast, refuse, types::Shape};
use crate::{
    ir::{FloatPredicate, IntPredicate, Opcode, TypeKind, Value},
    target::legal::is_boolean,
};

impl<'ir> Writer<'ir> {
    /// `None` if the opcode is none of these.
    pub(super) fn computation(&mut self, instruction: Value<'ir>, opcode: Opcode) -> Result<Option<Operand>> {
        use Opcode::*;
        Ok(Some(match opcode {
            FAdd | FSub if let Some(fused) = self.fused(instruction)? => fused,
            _ if opcode.is_integer_binary() || opcode.is_float_binary() || opcode == FNeg => {
                self.arithmetic(instruction, opcode)?
            }
            _ if opcode.is_cast() => self.cast(instruction, opcode)?,
            ICmp => self.integer_comparison(instruction)?,
            FCmp => self.float_comparison(instruction)?,
            Select => self.choice(instruction)?,
            Freeze if instruction.operand(0).is_undefined() => {
                let ty = self.ty(instruction.ty())?;
                self.zero(ty)
            }
            // Every value that the device computes is some fixed number.
            Freeze => self.operand(instruction.operand(0))?,
            ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue => {
                self.member_access(instruction, opcode)?
            }
            _ => return Ok(None),
        }))
    }

    fn plain_operands(&mut self, instruction: Value<'ir>) -> Result<Vec<Id>> {
        instruction.operands().map(|operand| Ok(self.plain_operand(operand)?.id)).collect()
    }

    fn arithmetic(&mut self, instruction: Value<'ir>, opcode: Opcode) -> Result<Operand> {
        use Opcode::*;
        let (ty, operands) = (self.ty(instruction.ty())?, self.plain_operands(instruction)?);
        let on_truths = is_boolean(instruction.ty());
        let op = match opcode {
            And | Mul if on_truths => Op::LogicalAnd,
            Or if on_truths => Op::LogicalOr,
            Xor | Add | Sub if on_truths => Op::LogicalNotEqual,
            _ if on_truths => {
                return refuse(format!("SPIR-V has no `{}` of `i1`", instruction.opcode_name()), LEGALISE);
            }
            Add => Op::IAdd,
            Sub => Op::ISub,
            Mul => Op::IMul,
            UDiv => Op::UDiv,
            SDiv => Op::SDiv,
            URem => Op::UMod,
            SRem => Op::SRem,
            Shl => Op::ShiftLeftLogical,
            LShr => Op::ShiftRightLogical,
            AShr => Op::ShiftRightArithmetic,
            And => Op::BitwiseAnd,
            Or => Op::BitwiseOr,
            Xor => Op::BitwiseXor,
            FNeg => Op::FNegate,
            FAdd => Op::FAdd,
            FSub => Op::FSub,
            FMul => Op::FMul,
            FDiv => Op::FDiv,
            // `frem` is exact, and OpenCL leaves the accuracy of `OpFRem` open.
            _ => return Ok(self.extended(OpenclStd100Op::fmod as u32, ty, &operands)),
        };
        let result = self.op(op, ty, &operands);
        if opcode != FNeg {
            self.attached_decorations(instruction, result.id)?;
        }
        self.flags(instruction, op, result.id);
        Ok(result)
    }

    fn integer_comparison(&mut self, comparison: Value<'ir>) -> Result<Operand> {
        use IntPredicate::*;
        let mut operands = [0; 2];
        let (ty, predicate) = (self.ty(comparison.ty())?, comparison.int_predicate());
        let on_truths = is_boolean(comparison.operand(0).ty());
        for (id, value) in operands.iter_mut().zip(comparison.operands()) {
            let operand = self.operand(value)?;
            *id = match self.shape(operand.ty) {
                // IGC lacks `OpPtrEqual`.
                Shape::Pointer { .. } => {
                    let address = self.int(64);
                    self.op(Op::ConvertPtrToU, address, &[operand.id]).id
                }
                _ if value.ty().is_pointer() => return Err(super::body::mistaken_handle()),
                _ => operand.id,
            };
        }
        let op = match predicate {
            Eq if on_truths => Op::LogicalEqual,
            Ne if on_truths => Op::LogicalNotEqual,
            _ if on_truths => return refuse("SPIR-V has no order on `i1`", LEGALISE),
            Eq => Op::IEqual,
            Ne => Op::INotEqual,
            Ugt => Op::UGreaterThan,
            Uge => Op::UGreaterThanEqual,
            Ult => Op::ULessThan,
            Ule => Op::ULessThanEqual,
            Sgt => Op::SGreaterThan,
            Sge => Op::SGreaterThanEqual,
            Slt => Op::SLessThan,
            Sle => Op::SLessThanEqual,
        };
        Ok(self.op(op, ty, &operands))
    }

    fn float_comparison(&mut self, comparison: Value<'ir>) -> Result<Operand> {
        use FloatPredicate::*;
        let (ty, operands) = (self.ty(comparison.ty())?, self.plain_operands(comparison)?);
        let op = match comparison.float_predicate() {
            False => return Ok(self.filled(ty, 0)),
            True => return Ok(self.filled(ty, 1)),
            Ord => Op::Ordered,
            Uno => Op::Unordered,
            Oeq => Op::FOrdEqual,
            One => Op::FOrdNotEqual,
            Ogt => Op::FOrdGreaterThan,
            Oge => Op::FOrdGreaterThanEqual,
            Olt => Op::FOrdLessThan,
            Ole => Op::FOrdLessThanEqual,
            Ueq => Op::FUnordEqual,
            Une => Op::FUnordNotEqual,
            Ugt => Op::FUnordGreaterThan,
            Uge => Op::FUnordGreaterThanEqual,
            Ult => Op::FUnordLessThan,
            Ule => Op::FUnordLessThanEqual,
        };
        let result = self.op(op, ty, &operands);
        self.flags(comparison, op, result.id);
        Ok(result)
    }

    fn cast(&mut self, cast: Value<'ir>, opcode: Opcode) -> Result<Operand> {
        use Opcode::*;
        let source = cast.operand(0);
        let (mut ty, value) = (self.ty(cast.ty())?, self.operand(source)?);
        let (from_truths, to_truths) = (is_boolean(source.ty()), is_boolean(cast.ty()));
        let op = match opcode {
            BitCast if cast.ty() == source.ty() => return Ok(value),
            ZExt | SExt if from_truths => {
                return Ok(self.truth_as_number(value, ty, if opcode == SExt { -1 } else { 1 }));
            }
            UiToFp | SiToFp if from_truths => {
                let truth = self.constant(cast.ty().float_constant(if opcode == SiToFp { -1.0 } else { 1.0 }))?;
                let zero = self.zero(ty);
                return Ok(self.select(value, truth, zero));
            }
            Trunc if to_truths => {
                let one = self.filled(value.ty, 1);
                let lowest = self.op(Op::BitwiseAnd, value.ty, &[value.id, one.id]);
                return Ok(self.is_not_zero(lowest));
            }
            _ if from_truths || to_truths => {
                return refuse(format!("SPIR-V has no `{}` with `i1`", cast.opcode_name()), LEGALISE);
            }
            Trunc | ZExt => Op::UConvert,
            SExt => Op::SConvert,
            FpTrunc | FpExt => Op::FConvert,
            FpToUi => Op::ConvertFToU,
            FpToSi => Op::ConvertFToS,
            UiToFp => Op::ConvertUToF,
            SiToFp => Op::ConvertSToF,
            IntToPtr => Op::ConvertUToPtr,
            BitCast => Op::Bitcast,
            _ => match (opcode, self.shape(value.ty)) {
                (AddrSpaceCast, _) if source.is_zero() => return Ok(self.zero(ty)),
                (AddrSpaceCast, Shape::Pointer { pointee, .. }) => {
                    ty = self.pointer(cast.ty().space().expect("a pointer"), pointee)?;
                    space_cast(source, cast)?
                }
                (_, Shape::Pointer { .. }) => Op::ConvertPtrToU,
                _ => return Err(super::body::mistaken_handle()),
            },
        };
        Ok(self.op(op, ty, &[value.id]))
    }

    fn choice(&mut self, select: Value<'ir>) -> Result<Operand> {
        let arms = [select.operand(1), select.operand(2)];
        let ty = self.operand(arms[usize::from(arms[0].is_constant())])?.ty;
        let is_plain = match self.shape(ty) {
            Shape::Aggregate { .. } => self.binary.minor_version >= 4,
            Shape::Image(_) | Shape::Matrix { .. } | Shape::Other => false,
            _ => true,
        };
        let condition = self.operand(select.operand(0))?;
        let [if_true, if_false] = [self.operand_as(arms[0], ty)?, self.operand_as(arms[1], ty)?];
        if is_plain {
            return Ok(self.select(condition, if_true, if_false));
        }
        // `OpSelect` does not take this type, but a phi does.
        let (before, [arm, rest]) = (self.current_label(), [(); 2].map(|()| self.binary.fresh_id()));
        self.body.code.push(Op::BranchConditional, &[&[condition.id, arm, rest]]);
        self.start_block(arm);
        self.body.code.push(Op::Branch, &[&[rest]]);
        self.start_block(rest);
        Ok(self.op(Op::Phi, ty, &[if_true.id, arm, if_false.id, before]))
    }

    fn member_access(&mut self, access: Value<'ir>, opcode: Opcode) -> Result<Operand> {
        let (ty, mut operands) = (self.ty(access.ty())?, self.plain_operands(access)?);
        let last = access.operand(access.operand_count() - 1);
        let op = match opcode {
            Opcode::ExtractValue | Opcode::InsertValue => {
                operands.reverse();
                operands.extend(access.member_path());
                if opcode == Opcode::InsertValue { Op::CompositeInsert } else { Op::CompositeExtract }
            }
            Opcode::ShuffleVector => {
                operands.extend(access.shuffle_mask().into_iter().map(|lane| lane.unwrap_or(u32::MAX)));
                Op::VectorShuffle
            }
            _ if last.ty().kind() == TypeKind::Int(1) => return refuse("SPIR-V cannot index by `i1`", LEGALISE),
            _ if let Some(lane) = last.as_unsigned() => {
                if lane >= access.operand(0).ty().member_count() {
                    return Ok(self.undefined(ty));
                }
                operands.pop();
                operands.reverse();
                operands.push(lane as u32);
                if opcode == Opcode::InsertElement { Op::CompositeInsert } else { Op::CompositeExtract }
            }
            Opcode::InsertElement => Op::VectorInsertDynamic,
            _ => Op::VectorExtractDynamic,
        };
        Ok(self.op(op, ty, &operands))
    }

    // Pieces that builtins are made of too

    /// Before SPIR-V 1.4 the condition needs a lane for each of the values'.
    pub(super) fn select(&mut self, mut condition: Operand, if_true: Operand, if_false: Operand) -> Operand {
        if self.binary.minor_version < 4 && self.lanes(condition.ty) != self.lanes(if_true.ty) {
            let ty = self.bools_like(if_true.ty);
            condition = self.splat(condition, ty);
        }
        self.op(Op::Select, if_true.ty, &[condition.id, if_true.id, if_false.id])
    }

    pub(super) fn splat(&mut self, scalar: Operand, ty: Id) -> Operand {
        let first = self.assemble(ty, &[scalar.id]);
        let rest = self.undefined(ty);
        self.op(Op::VectorShuffle, ty, &[vec![first.id, rest.id], vec![0; self.lanes(ty) as usize]].concat())
    }

    /// A vector or a struct that starts with these members. IGC 1.0.12504 takes `OpCompositeConstruct` only of constants.
    pub(super) fn assemble(&mut self, ty: Id, members: &[Id]) -> Operand {
        let empty = self.undefined(ty);
        members
            .iter()
            .zip(0..)
            .fold(empty, |whole, (&member, index)| self.op(Op::CompositeInsert, ty, &[member, whole.id, index]))
    }

    pub(super) fn is_not_zero(&mut self, integer: Operand) -> Operand {
        let (zero, ty) = (self.zero(integer.ty), self.bools_like(integer.ty));
        self.op(Op::INotEqual, ty, &[integer.id, zero.id])
    }

    pub(super) fn truth_as_number(&mut self, truth: Operand, ty: Id, if_true: i8) -> Operand {
        let (if_true, if_false) = (self.filled(ty, if_true as u64), self.zero(ty));
        self.select(truth, if_true, if_false)
    }

    /// An integer in another width, or in its own.
    pub(super) fn resized(&mut self, integer: Operand, ty: Id, signed: bool) -> Operand {
        if integer.ty == ty {
            integer
        } else {
            self.op(if signed { Op::SConvert } else { Op::UConvert }, ty, &[integer.id])
        }
    }
}
