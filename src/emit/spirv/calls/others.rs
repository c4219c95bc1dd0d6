//! Hands each special builtin to its writer, and holds the small ones.

use rspirv::spirv::{Capability, Decoration, Op, OpenclStd100Op};

use super::constant_argument;
use crate::{
    emit::spirv::{
        Operand, Result, Writer,
        constants::literal,
        refuse,
        types::{Shape, storage_class},
    },
    ir::{Slot, Space, Value},
    target::{
        builtins::{Builtin, Special},
        legal::is_number,
    },
};

impl<'ir> Writer<'ir> {
    pub(super) fn special(
        &mut self,
        call: Value<'ir>,
        builtin: &Builtin<'ir>,
        special: Special,
    ) -> Result<Option<Operand>> {
        use Special::*;
        let nothing = |()| None;
        Ok(Some(match special {
            Hint if call.ty().is_void() => return Ok(None),
            Hint => self.operand(call.operand(0))?,
            Atomic => {
                return refuse(
                    "this atomic builtin is not expanded",
                    "run `xe-expand-builtins` first, or the whole pipeline",
                );
            }
            Enqueue => return refuse("Intel's GPUs cannot launch a kernel from a kernel", "enqueue it from the host"),
            Barrier(op, scope, order) => {
                self.barrier(call, op, scope, order);
                return Ok(None);
            }
            Fence(order) => {
                self.fence(call, order);
                return Ok(None);
            }
            CopyMemory => return self.copy_memory(call).map(nothing),
            Lifetime(op) => return self.lifetime(call, op).map(nothing),
            NdRange(dimensions) => return self.range(call, dimensions).map(nothing),
            WriteImage => return self.write_image(call).map(nothing),
            ReadImage => self.read_image(call)?,
            Sampler => self.sampler(call)?,
            SampledImage => self.sampled_image(call)?,
            ImageSize(extent) => self.image_size(call, extent)?,
            ImageFormat(op, first) => self.image_format(call, op, first)?,
            BroadcastAt => self.broadcast_at(call)?,
            BroadcastLane => self.broadcast_lane(call)?,
            CountTrue => self.count_true(call)?,
            MatrixElement => self.matrix_element(call)?,
            Signs { all } => {
                let value = self.operand(call.operand(0))?;
                let (zero, ty) = (self.zero(value.ty), self.bools_like(value.ty));
                let signs = self.op(Op::SLessThan, ty, &[value.id, zero.id]);
                self.in_lanes(signs, all)
            }
            Truths { all } => self.truths(call, all)?,
            Dot => self.dot(call)?,
            Saturate => {
                let value = self.operand(call.operand(0))?;
                let (zero, one) = (self.zero(value.ty), self.constant(call.ty().float_constant(1.0))?);
                self.extended(OpenclStd100Op::fclamp as u32, value.ty, &[value.id, zero.id, one.id])
            }
            Printf => self.printf(call)?,
            FenceFlags => {
                let (pointer, word, bits) = (self.generic_bytes(call)?, self.int(32), self.word(8));
                // The bits for local and global memory are 8 places higher than in OpenCL's flags.
                let semantics = self.op(Op::GenericPtrMemSemantics, word, &[pointer.id]);
                self.op(Op::ShiftRightLogical, word, &[semantics.id, bits])
            }
            TryCast => self.try_cast(call)?,
            SpecConstant => self.specialisation_constant(call)?,
            SpecComposite => {
                let (ty, arguments) = (self.ty(call.ty())?, call.arguments());
                let fits = |(argument, index): (&Value<'ir>, u64)| argument.ty() == call.ty().member(index);
                if arguments.len() as u64 != call.ty().member_count() || !arguments.iter().zip(0..).all(fits) {
                    return refuse("these are not the members of the result", "pass one argument for each member");
                }
                let members =
                    arguments.into_iter().map(|it| Ok(self.plain_operand(it)?.id)).collect::<Result<Vec<_>>>()?;
                self.assemble(ty, &members)
            }
            MatrixLength => {
                let (matrix, word, ty) = (self.argument(call, builtin, 0)?, self.int(32), self.ty(call.ty())?);
                let length = self.op(Op::CooperativeMatrixLengthKHR, word, &[matrix.ty]);
                self.resized(length, ty, false)
            }
        }))
    }

    /// Whether all of some truth values hold, or else any.
    fn in_lanes(&mut self, truths: Operand, all: bool) -> Operand {
        let bool = self.bool();
        if truths.ty == bool { truths } else { self.op(if all { Op::All } else { Op::Any }, bool, &[truths.id]) }
    }

    fn truths(&mut self, call: Value<'ir>, all: bool) -> Result<Operand> {
        let value = self.operand(call.operand(0))?;
        let truths = match self.shape(self.scalar(value.ty)) {
            Shape::Bool => value,
            Shape::Int(_) => self.is_not_zero(value),
            Shape::Float(_) => {
                let (zero, ty) = (self.zero(value.ty), self.bools_like(value.ty));
                self.op(Op::FUnordNotEqual, ty, &[value.id, zero.id])
            }
            _ => return refuse("`all` and `any` take numbers or truth values", "pass a vector of them"),
        };
        Ok(self.in_lanes(truths, all))
    }

    /// `OpDot` takes only vectors of floats.
    fn dot(&mut self, call: Value<'ir>) -> Result<Operand> {
        let (ty, left, right) = (self.ty(call.ty())?, self.operand(call.operand(0))?, self.operand(call.operand(1))?);
        if let Shape::Float(_) = self.shape(ty) {
            return Ok(self.op(if left.ty == ty { Op::FMul } else { Op::Dot }, ty, &[left.id, right.id]));
        }
        let products = self.op(Op::IMul, left.ty, &[left.id, right.id]);
        let mut sum = if left.ty == ty { products } else { self.zero(ty) };
        for lane in 0..call.operand(0).ty().lanes().unwrap_or(0) {
            let product = self.op(Op::CompositeExtract, ty, &[products.id, lane]);
            sum = self.op(Op::IAdd, ty, &[sum.id, product.id]);
        }
        Ok(sum)
    }

    fn printf(&mut self, call: Value<'ir>) -> Result<Operand> {
        if call.operand(0).ty().space() != Some(Space::CONSTANT) {
            return refuse(
                "the format of `printf` must be in constant memory",
                "use a literal string, in address space 2",
            );
        }
        let arguments = call.arguments();
        if let Some(other) = arguments.iter().map(|it| it.ty()).find(|&ty| !ty.is_pointer() && !is_number(ty)) {
            return refuse(format!("`printf` cannot print a `{other}`"), "pass numbers, vectors and pointers");
        }
        let operands = arguments.into_iter().map(|it| Ok(self.plain_operand(it)?.id)).collect::<Result<Vec<_>>>()?;
        let word = self.int(32);
        Ok(self.extended(OpenclStd100Op::printf as u32, word, &operands))
    }

    /// The first argument as a generic pointer to bytes, the only pointer that IGC has the tests of space for.
    fn generic_bytes(&mut self, call: Value<'ir>) -> Result<Operand> {
        let (pointer, generic) = (self.plain_operand(call.operand(0))?, call.ty().context().pointer(Space::GENERIC));
        let ty = self.ty(generic)?;
        match call.operand(0).ty().space() {
            Some(Space::GENERIC) => Ok(pointer),
            Some(space) if space.can_cast_to(Space::GENERIC) => Ok(self.op(Op::PtrCastToGeneric, ty, &[pointer.id])),
            _ => refuse("this builtin takes a generic pointer", "pass one to private, local or global memory"),
        }
    }

    fn try_cast(&mut self, call: Value<'ir>) -> Result<Operand> {
        let Some(space) = call.ty().space().filter(|space| space.can_cast_to(Space::GENERIC)) else {
            return refuse(
                "this builtin gives a pointer to private, local or global memory",
                "declare it with that result",
            );
        };
        let (pointer, ty) = (self.generic_bytes(call)?, self.ty(call.ty())?);
        Ok(self.op(Op::GenericCastToPtrExplicit, ty, &[pointer.id, storage_class(space)? as u32]))
    }

    /// `(id, default)`. All calls with the same two give the same constant.
    fn specialisation_constant(&mut self, call: Value<'ir>) -> Result<Operand> {
        let (number, ty) = (constant_argument(call, 0)?, self.ty(call.ty())?);
        let Some(&[bits]) = call.operand(1).constant_words().as_deref() else {
            return refuse("the default of a specialisation constant must be a constant", "pass a literal number");
        };
        let (op, value) = match self.shape(ty) {
            Shape::Int(width) | Shape::Float(width) => (Op::SpecConstant, literal(width, bits)),
            _ => (if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue }, Vec::new()),
        };
        let (id, is_new) = self.binary.intern(&[&[op as u32, ty, number], &value]);
        if is_new {
            self.binary.globals.push(op, &[&[ty, id], &value]);
            self.decorate(id, Decoration::SpecId, &[number]);
        }
        Ok(Operand { id, ty })
    }

    /// `ndrange_ND(result, [offset,] global[, local])`. In more than one dimension, each size is an array's address.
    fn range(&mut self, call: Value<'ir>, dimensions: u32) -> Result<()> {
        let declared = call.callee().and_then(|callee| callee.type_attribute(Slot::Parameter(0), "sret"));
        let Some(range) = declared else {
            return refuse("this gives its range through `sret`", "declare it as clang does");
        };
        self.binary.declare(Capability::DeviceEnqueue);
        let size = range.context().int(64);
        let size = self.ty(if dimensions == 1 { size } else { size.array(dimensions.into()) })?;
        let mut sizes = Vec::new();
        for &argument in &call.arguments()[1..] {
            let given = if dimensions == 1 { self.operand(argument)? } else { self.pointer_to(argument, size)? };
            sizes.push(if dimensions == 1 { given.id } else { self.op(Op::Load, size, &[given.id]).id });
        }
        if sizes.len() == 3 {
            sizes.rotate_left(1);
        }
        sizes.resize(3, self.zero(size).id);
        let ty = self.ty(range)?;
        let (range, address) = (self.op(Op::BuildNDRange, ty, &sizes), self.pointer_to(call.operand(0), ty)?);
        self.body.code.push(Op::Store, &[&[address.id, range.id]]);
        Ok(())
    }
}
