//! Making and reading constants.

use inkwell::llvm_sys::core::*;

use super::{Builder, Map, Opcode, Type, TypeKind, Value, shim::*};

impl<'ir> Type<'ir> {
    /// Zero, null or `zeroinitializer`.
    pub fn zero(self) -> Value<'ir> {
        Value::new(ffi!(LLVMConstNull(self.raw())))
    }

    pub fn undef(self) -> Value<'ir> {
        Value::new(ffi!(LLVMGetUndef(self.raw())))
    }

    pub fn poison(self) -> Value<'ir> {
        Value::new(ffi!(LLVMGetPoison(self.raw())))
    }

    /// An integer, or a vector of it: `value` truncated or sign-extended to the width.
    pub fn constant(self, value: impl Into<i128>) -> Value<'ir> {
        let value: i128 = value.into();
        let bits = self.scalar().int_bits().expect("an integer type");
        let word = |index: u32| (value >> (64 * index).min(127)) as u64;
        self.constant_from_words(&(0..bits.div_ceil(64)).map(word).collect::<Vec<_>>())
    }

    /// An integer, or a vector of it, from 64-bit words with the least significant first.
    pub fn constant_from_words(self, words: &[u64]) -> Value<'ir> {
        let scalar = self.scalar();
        assert!(scalar.int_bits().is_some() && !words.is_empty());
        self.splat(Value::new(ffi!(LLVMConstIntOfArbitraryPrecision(scalar.raw(), words.len() as u32, words.as_ptr()))))
    }

    /// A float, or a vector of it, nearest to `value`.
    pub fn float_constant(self, value: f64) -> Value<'ir> {
        assert!(self.scalar().float_bits().is_some());
        self.splat(Value::new(ffi!(LLVMConstReal(self.scalar().raw(), value))))
    }

    fn splat(self, scalar: Value<'ir>) -> Value<'ir> {
        self.lanes().map_or(scalar, |lanes| self.constant_aggregate(&vec![scalar; lanes as usize]))
    }

    /// A constant struct, array or vector.
    pub fn constant_aggregate(self, members: &[Value<'ir>]) -> Value<'ir> {
        assert_eq!(members.len() as u64, self.member_count());
        assert!(members.iter().zip(0..).all(|(member, at)| member.is_constant() && member.ty() == self.member(at)));
        let (list, count) = (Value::raw_list(members), members.len() as u32);
        Value::new(match self.kind() {
            TypeKind::Struct => ffi!(LLVMConstNamedStruct(self.raw(), list, count)),
            TypeKind::Vector(_) => ffi!(LLVMConstVector(list, count)),
            #[allow(deprecated, reason = "LLVM 16 has no other")]
            _ => ffi!(LLVMConstArray(self.element().raw(), list, count)),
        })
    }
}

impl<'ir> Value<'ir> {
    /// Whether this is a constant zero, null or `zeroinitializer`.
    pub fn is_zero(self) -> bool {
        ffi!(LLVMIsNull(self.raw())) != 0
    }

    /// The bits of a scalar integer or float constant, in 64-bit words with the least significant first.
    pub fn constant_words(self) -> Option<Vec<u64>> {
        let number = !ffi!(LLVMIsAConstantInt(self.raw())).is_null() || !ffi!(LLVMIsAConstantFP(self.raw())).is_null();
        let bits = self.ty().int_bits().or(self.ty().float_bits()).filter(|_| number)?;
        Some((0..bits.div_ceil(64)).map(|index| ffi!(xe_constant_word(self.raw(), index))).collect())
    }

    /// The value of a scalar integer constant of at most 64 bits, zero-extended.
    pub fn as_unsigned(self) -> Option<u64> {
        let fits = !ffi!(LLVMIsAConstantInt(self.raw())).is_null() && self.ty().int_bits()? <= 64;
        fits.then(|| ffi!(xe_constant_word(self.raw(), 0)))
    }

    /// The value of a scalar integer constant of at most 64 bits, sign-extended.
    pub fn as_signed(self) -> Option<i64> {
        let unsigned = self.as_unsigned()?;
        let spare_bits = 64 - self.ty().int_bits()?;
        Some((unsigned << spare_bits) as i64 >> spare_bits)
    }

    /// A member of a constant struct, array or vector that is not an expression.
    pub fn constant_member(self, index: u64) -> Option<Self> {
        let exists = self.is_constant() && index < self.ty().member_count();
        exists.then(|| Self::maybe(ffi!(LLVMGetAggregateElement(self.raw(), index as u32))))?
    }

    /// A constant pointer as a pointer into another address space.
    pub fn constant_space_cast(self, to: Type<'ir>) -> Self {
        assert!(self.is_constant() && self.ty().space().is_some() && to.space().is_some());
        if self.ty() == to { self } else { Self::new(ffi!(LLVMConstAddrSpaceCast(self.raw(), to.raw()))) }
    }

    pub fn constant_pointer_to_int(self, to: Type<'ir>) -> Self {
        assert!(self.is_constant() && self.ty().space().is_some());
        Self::new(ffi!(LLVMConstPtrToInt(self.raw(), to.raw())))
    }

    pub fn constant_int_to_pointer(self, to: Type<'ir>) -> Self {
        assert!(self.is_constant() && to.space().is_some());
        Self::new(ffi!(LLVMConstIntToPtr(self.raw(), to.raw())))
    }

    /// A constant pointer, moved by a number of bytes.
    pub fn constant_byte_offset(self, bytes: i64) -> Self {
        assert!(self.is_constant() && self.ty().space().is_some());
        let context = self.ty().context();
        let index = [context.int(64).constant(bytes)];
        Self::new(ffi!(LLVMConstGEP2(context.int(8).raw(), self.raw(), Self::raw_list(&index), 1)))
    }

    /// The same constant expression or aggregate, of type `ty`, on other constants.
    pub fn constant_with_operands(self, operands: &[Self], ty: Type<'ir>) -> Self {
        assert!(operands.len() == self.operand_count() && operands.iter().all(|operand| operand.is_constant()));
        match self.opcode() {
            None => ty.constant_aggregate(operands),
            Some(Opcode::AddrSpaceCast) => operands[0].constant_space_cast(ty),
            Some(_) => {
                assert!(self.is_constant_expression());
                let list = Self::raw_list(operands);
                Self::new(ffi!(xe_expression_with_operands(self.raw(), list, operands.len(), ty.raw())))
            }
        }
    }

    /// Whether this is a constant made of other constants: an expression, or an aggregate that is not plain data.
    pub fn is_compound_constant(self) -> bool {
        ffi!(xe_is_compound_constant(self.raw()))
    }

    pub fn has_compound_operand(self) -> bool {
        ffi!(xe_has_compound_operand(self.raw()))
    }

    /// Rewrites a constant from the leaves up. `rewrite` gets each distinct constant once, with its operands
    /// as already rewritten (none for a leaf); `done` keeps the answers between calls.
    pub fn rewrite_constant(self, done: &mut Map<Self, Self>, mut rewrite: impl FnMut(Self, &[Self]) -> Self) -> Self {
        let mut pending = vec![self];
        while let Some(&constant) = pending.last() {
            if !done.contains_key(&constant) {
                let operands: Vec<_> = constant.operands().filter(|_| constant.is_compound_constant()).collect();
                let waiting = pending.len();
                pending.extend(operands.iter().filter(|operand| !done.contains_key(operand)));
                if pending.len() > waiting {
                    continue;
                }
                let operands: Vec<_> = operands.iter().map(|operand| done[operand]).collect();
                done.insert(constant, rewrite(constant, &operands));
            }
            pending.pop();
        }
        done[&self]
    }

    /// The distinct parts of a constant that are made of no others.
    pub fn constant_leaves(self) -> impl Iterator<Item = Self> {
        let mut leaves = Vec::new();
        self.rewrite_constant(&mut Map::default(), |part, operands| {
            leaves.extend(operands.is_empty().then_some(part));
            part
        });
        leaves.into_iter()
    }

    /// Forgets constants that mention this one and that nothing uses. They linger, and count as uses.
    pub fn drop_dead_constant_users(self) {
        assert!(self.is_constant());
        ffi!(xe_drop_dead_constant_users(self.raw()));
    }
}

impl<'ir> Builder<'ir> {
    /// Inserts the instruction that a constant expression stands for.
    pub fn expression(&self, expression: Value<'ir>) -> Value<'ir> {
        assert!(expression.is_constant_expression());
        self.insert(Value::new(ffi!(xe_expression_as_instruction(expression.raw()))))
    }
}
