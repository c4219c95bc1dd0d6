//! Building instructions. Operations on constants fold to constants, as with LLVM's `IRBuilder`.

use std::{cell::Cell, ffi::c_char, ptr::null_mut};

use inkwell::llvm_sys::{core::*, debuginfo::LLVMInstructionGetDebugLoc, prelude::*};

use super::{Block, Context, FloatPredicate, Function, IntPredicate, Module, Opcode, Space, Type, Use, Value, shim::*};

pub(super) const UNNAMED: *const c_char = c"".as_ptr();

/// Inserts instructions at one point, with one debug location.
pub struct Builder<'ir> {
    raw: LLVMBuilderRef,
    module: Module<'ir>,
    /// The instruction that new ones go before; null at the end of a block. A handle here would make `'ir` invariant.
    point: Cell<LLVMValueRef>,
}

/// Defines the methods that build one binary operator each.
macro_rules! binary_operators {
    ($($name:ident = $opcode:ident),* $(,)?) => {
        $(pub fn $name(&self, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
            self.binary(Opcode::$opcode, left, right)
        })*
    };
}

impl<'ir> Builder<'ir> {
    /// Builds at the end of `block`.
    pub fn at_end(block: Block<'ir>) -> Self {
        let module = block.function().module();
        let builder = Self {
            raw: ffi!(LLVMCreateBuilderInContext(module.context().raw())),
            module,
            point: Cell::new(null_mut()),
        };
        builder.move_to_end(block);
        ffi!(LLVMSetCurrentDebugLocation2(builder.raw, xe_artificial_location(block.raw())));
        builder
    }

    /// Builds before `instruction`, with its debug location.
    pub fn before(instruction: Value<'ir>) -> Self {
        let builder = Self::at_end(instruction.block());
        builder.move_before(instruction);
        builder.use_location_of(instruction);
        builder
    }

    /// Builds at the first point where an argument, or an instruction that is no terminator, is available.
    pub fn after(value: Value<'ir>) -> Self {
        let builder = Self::before(match value.opcode() {
            None => value.function().after_allocas(),
            Some(Opcode::Phi) => value.block().first_insertion_point(),
            Some(_) => value.next().expect("an instruction that is no terminator"),
        });
        builder.use_location_of(value);
        builder
    }

    /// Builds where a value for this operand is needed: before the user, or for a phi in the incoming block.
    pub fn for_use(slot: Use<'ir>) -> Self {
        let is_phi = slot.user.is(Opcode::Phi);
        Self::before(if is_phi { slot.user.incoming_block(slot.index).terminator() } else { slot.user })
    }

    /// Moves within the function, and keeps the debug location.
    pub fn move_before(&self, instruction: Value<'ir>) {
        assert!(instruction.parent().is_some());
        let location = ffi!(LLVMGetCurrentDebugLocation2(self.raw));
        ffi!(LLVMPositionBuilderBefore(self.raw, instruction.raw()));
        ffi!(LLVMSetCurrentDebugLocation2(self.raw, location));
        self.point.set(instruction.raw());
    }

    /// Moves within the function, and keeps the debug location.
    pub fn move_to_end(&self, block: Block<'ir>) {
        ffi!(LLVMPositionBuilderAtEnd(self.raw, block.raw()));
        self.point.set(null_mut());
    }

    /// Gives new instructions the debug location of `instruction`, if it has one.
    pub fn use_location_of(&self, instruction: Value<'ir>) {
        if instruction.has_debug_location() {
            ffi!(LLVMSetCurrentDebugLocation2(self.raw, LLVMInstructionGetDebugLoc(instruction.raw())));
        }
    }

    pub(super) fn raw(&self) -> LLVMBuilderRef {
        self.raw
    }

    pub(super) fn point(&self) -> Option<Value<'ir>> {
        Value::maybe(self.point.get())
    }

    pub fn module(&self) -> Module<'ir> {
        self.module
    }

    pub fn context(&self) -> Context<'ir> {
        self.module.context()
    }

    pub fn block(&self) -> Block<'ir> {
        Block::new(ffi!(LLVMGetInsertBlock(self.raw)))
    }

    pub fn function(&self) -> Function<'ir> {
        self.block().function()
    }

    /// An integer constant of `bits` bits.
    pub fn int(&self, bits: u32, value: impl Into<i128>) -> Value<'ir> {
        self.context().int(bits).constant(value)
    }

    /// Inserts an instruction that is in no block. It keeps its name, and its debug location if it has one.
    pub fn insert(&self, instruction: Value<'ir>) -> Value<'ir> {
        assert!(instruction.is_instruction() && instruction.parent().is_none());
        let location = ffi!(LLVMGetCurrentDebugLocation2(self.raw));
        let name = super::c_string(&instruction.name());
        self.use_location_of(instruction);
        ffi!(LLVMInsertIntoBuilderWithName(self.raw, instruction.raw(), name.as_ptr()));
        ffi!(LLVMSetCurrentDebugLocation2(self.raw, location));
        instruction
    }

    // Arithmetic

    #[track_caller]
    pub fn binary(&self, opcode: Opcode, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
        assert!(opcode.is_integer_binary() || opcode.is_float_binary());
        assert_eq!(left.ty(), right.ty());
        Value::new(ffi!(LLVMBuildBinOp(self.raw, opcode.raw(), left.raw(), right.raw(), UNNAMED)))
    }

    binary_operators! {
        add = Add, sub = Sub, mul = Mul, and = And, or = Or, xor = Xor, shl = Shl, lshr = LShr,
    }

    pub fn not(&self, value: Value<'ir>) -> Value<'ir> {
        self.xor(value, value.ty().constant(-1))
    }

    pub fn negate(&self, value: Value<'ir>) -> Value<'ir> {
        self.sub(value.ty().zero(), value)
    }

    pub fn float_negate(&self, value: Value<'ir>) -> Value<'ir> {
        Value::new(ffi!(LLVMBuildFNeg(self.raw, value.raw(), UNNAMED)))
    }

    #[track_caller]
    pub fn compare(&self, predicate: IntPredicate, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
        assert_eq!(left.ty(), right.ty());
        Value::new(ffi!(LLVMBuildICmp(self.raw, predicate.raw(), left.raw(), right.raw(), UNNAMED)))
    }

    pub fn float_compare(&self, predicate: FloatPredicate, left: Value<'ir>, right: Value<'ir>) -> Value<'ir> {
        assert_eq!(left.ty(), right.ty());
        Value::new(ffi!(LLVMBuildFCmp(self.raw, predicate.raw(), left.raw(), right.raw(), UNNAMED)))
    }

    pub fn is_zero(&self, value: Value<'ir>) -> Value<'ir> {
        self.compare(IntPredicate::Eq, value, value.ty().zero())
    }

    pub fn is_not_zero(&self, value: Value<'ir>) -> Value<'ir> {
        self.compare(IntPredicate::Ne, value, value.ty().zero())
    }

    #[track_caller]
    pub fn select(&self, condition: Value<'ir>, if_true: Value<'ir>, if_false: Value<'ir>) -> Value<'ir> {
        assert_eq!(if_true.ty(), if_false.ty());
        Value::new(ffi!(LLVMBuildSelect(self.raw, condition.raw(), if_true.raw(), if_false.raw(), UNNAMED)))
    }

    pub fn freeze(&self, value: Value<'ir>) -> Value<'ir> {
        Value::new(ffi!(LLVMBuildFreeze(self.raw, value.raw(), UNNAMED)))
    }

    // Casts

    /// A cast, or `value` itself if it has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value<'ir>, to: Type<'ir>) -> Value<'ir> {
        assert!(opcode.is_cast());
        Value::new(ffi!(LLVMBuildCast(self.raw, opcode.raw(), value.raw(), to.raw(), UNNAMED)))
    }

    /// Truncates or extends an integer, or a vector of them.
    pub fn resize(&self, value: Value<'ir>, to: Type<'ir>, signed: bool) -> Value<'ir> {
        assert!(value.ty().scalar().int_bits().is_some() && to.scalar().int_bits().is_some());
        Value::new(ffi!(LLVMBuildIntCast2(self.raw, value.raw(), to.raw(), signed.into(), UNNAMED)))
    }

    /// The same bits as another type of the same size: a `bitcast`, or a cast between pointer and integer.
    pub fn reinterpret(&self, value: Value<'ir>, to: Type<'ir>) -> Value<'ir> {
        let as_integer = |ty: Type<'ir>, space| ty.with_scalar(self.context().int(self.module.pointer_bits(space)));
        match (value.ty().space(), to.space()) {
            _ if value.ty() == to => value,
            (Some(space), _) => self.reinterpret(self.cast(Opcode::PtrToInt, value, as_integer(value.ty(), space)), to),
            (_, Some(space)) => self.cast(Opcode::IntToPtr, self.reinterpret(value, as_integer(to, space)), to),
            _ => self.cast(Opcode::BitCast, value, to),
        }
    }

    /// A pointer, or a vector of them, in another address space.
    pub fn cast_to_space(&self, pointer: Value<'ir>, space: Space) -> Value<'ir> {
        assert!(pointer.ty().space().is_some());
        self.cast(Opcode::AddrSpaceCast, pointer, pointer.ty().in_space(space))
    }

    // Vectors and aggregates

    pub fn extract_element(&self, vector: Value<'ir>, lane: Value<'ir>) -> Value<'ir> {
        assert!(vector.ty().lanes().is_some());
        Value::new(ffi!(LLVMBuildExtractElement(self.raw, vector.raw(), lane.raw(), UNNAMED)))
    }

    pub fn insert_element(&self, vector: Value<'ir>, element: Value<'ir>, lane: Value<'ir>) -> Value<'ir> {
        assert_eq!(vector.ty().element(), element.ty());
        Value::new(ffi!(LLVMBuildInsertElement(self.raw, vector.raw(), element.raw(), lane.raw(), UNNAMED)))
    }

    /// A member of a struct, an array or a vector.
    pub fn extract(&self, whole: Value<'ir>, index: u64) -> Value<'ir> {
        assert!(index < whole.ty().member_count());
        if whole.ty().lanes().is_some() {
            return self.extract_element(whole, self.int(32, index));
        }
        Value::new(ffi!(LLVMBuildExtractValue(self.raw, whole.raw(), index as u32, UNNAMED)))
    }

    /// A struct, an array or a vector with one member replaced.
    pub fn with_member(&self, whole: Value<'ir>, index: u64, member: Value<'ir>) -> Value<'ir> {
        assert!(index < whole.ty().member_count() && whole.ty().member(index) == member.ty());
        if whole.ty().lanes().is_some() {
            return self.insert_element(whole, member, self.int(32, index));
        }
        Value::new(ffi!(LLVMBuildInsertValue(self.raw, whole.raw(), member.raw(), index as u32, UNNAMED)))
    }

    /// A struct, an array or a vector of these members.
    pub fn assemble(&self, ty: Type<'ir>, members: &[Value<'ir>]) -> Value<'ir> {
        members.iter().zip(0..).fold(ty.poison(), |whole, (&member, index)| self.with_member(whole, index, member))
    }

    // Calls

    /// A call with the function's convention.
    #[track_caller]
    pub fn call(&self, function: Function<'ir>, arguments: &[Value<'ir>]) -> Value<'ir> {
        self.call_as(function.signature(), function, arguments)
    }

    #[track_caller]
    fn call_as(&self, signature: Type<'ir>, function: Function<'ir>, arguments: &[Value<'ir>]) -> Value<'ir> {
        let call = self.call_indirect(signature, *function, arguments);
        call.set_convention(function.convention());
        call
    }

    #[track_caller]
    pub fn call_indirect(&self, signature: Type<'ir>, callee: Value<'ir>, arguments: &[Value<'ir>]) -> Value<'ir> {
        assert_eq!(signature.kind(), super::TypeKind::Function);
        assert!(signature.is_variadic() || ffi!(LLVMCountParamTypes(signature.raw())) as usize == arguments.len());
        let (list, count) = (Value::raw_list(arguments), arguments.len() as u32);
        Value::new(ffi!(LLVMBuildCall2(self.raw, signature.raw(), callee.raw(), list, count, UNNAMED)))
    }

    /// Calls one of LLVM's intrinsics; see [`Module::intrinsic`].
    pub fn call_intrinsic(&self, name: &str, overloads: &[Type<'ir>], arguments: &[Value<'ir>]) -> Value<'ir> {
        self.call(self.module.intrinsic(name, overloads), arguments)
    }

    /// Calls a device builtin, declaring it for these arguments; see [`Module::builtin`].
    pub fn call_builtin(
        &self,
        name: &str,
        result: Type<'ir>,
        arguments: &[Value<'ir>],
        attributes: &[&str],
    ) -> Value<'ir> {
        let signature = result.function(&arguments.iter().map(|argument| argument.ty()).collect::<Vec<_>>());
        self.call_as(signature, self.module.builtin(name, signature, attributes), arguments)
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        ffi!(LLVMDisposeBuilder(self.raw));
    }
}
