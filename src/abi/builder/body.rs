//! Moves values between the form that a front end holds them in and the form in which they are passed.

use inkwell::{
    AddressSpace,
    builder::Builder,
    context::ContextRef,
    values::{BasicValueEnum, FunctionValue, PointerValue},
};

use super::{BuildError, Result};
use crate::{
    abi::{
        classify::{Class, Classified},
        types::{Kind, Type},
    },
    ir,
};

/// The function that a front end's builder is in.
pub struct Body<'a, 'ctx> {
    builder: &'a Builder<'ctx>,
    pub context: ContextRef<'ctx>,
    pub function: FunctionValue<'ctx>,
}

impl<'a, 'ctx> Body<'a, 'ctx> {
    pub fn new(builder: &'a Builder<'ctx>) -> Result<Self> {
        let function = builder.get_insert_block().and_then(|block| block.get_parent());
        let function = function.ok_or_else(|| BuildError::new("the builder is not positioned in a function"))?;
        Ok(Self { builder, context: function.get_type().get_context(), function })
    }

    /// The front end's form of a value that was passed.
    pub fn received(&self, value: &Classified, passed: BasicValueEnum<'ctx>) -> Result<BasicValueEnum<'ctx>> {
        match (value.source.is_aggregate(), matches!(value.class, Class::Indirect { .. })) {
            (false, true) => self.read(passed.into_pointer_value(), &value.passed),
            (true, false) => {
                let slot = self.slot(&value.source)?;
                self.write(slot, passed, &value.passed)?;
                Ok(slot.into())
            }
            _ => Ok(passed),
        }
    }

    /// What to pass for a value of the front end's.
    pub fn sent(&self, argument: &Classified, value: BasicValueEnum<'ctx>) -> Result<BasicValueEnum<'ctx>> {
        let (value, private) = (self.checked(value, &argument.source)?, AddressSpace::default());
        match (argument.class, argument.source.is_aggregate().then(|| value.into_pointer_value())) {
            // Only a copy can bring an object from another memory; one that cannot be copied has to be private.
            (Class::Indirect { byval, .. }, Some(address))
                if !byval || address.get_type().get_address_space() == private =>
            {
                Ok(self.cast(address, private)?.into())
            }
            (Class::Indirect { .. }, _) => {
                let slot = self.slot(&argument.source)?;
                self.write(slot, value, &argument.source)?;
                Ok(slot.into())
            }
            (_, Some(address)) => self.read(address, &argument.passed),
            (_, None) => Ok(value),
        }
    }

    /// `value`, if it is how a front end holds this type.
    pub fn checked(&self, value: BasicValueEnum<'ctx>, ty: &Type) -> Result<BasicValueEnum<'ctx>> {
        let (found, wanted) = (value.get_type(), ty.value_type(self.context)?);
        match ty.is_aggregate() {
            true if !found.is_pointer_type() => {
                Err(BuildError::new(format!("expected the address of {wanted}, but got {found}")))
            }
            false if found != wanted => Err(BuildError::new(format!("expected {wanted}, but got {found}"))),
            _ => Ok(value),
        }
    }

    /// A stack slot. It is in the entry block, so that it does not grow in a loop.
    pub fn slot(&self, ty: &Type) -> Result<PointerValue<'ctx>> {
        let entry = self.function.get_first_basic_block().expect("the builder's block, if no other");
        let builder = self.context.create_builder();
        match entry.get_first_instruction() {
            Some(first) => builder.position_before(&first),
            None => builder.position_at_end(entry),
        }
        let slot = builder.build_alloca(ty.memory_type(self.context)?, "")?;
        ir::Value::from_inkwell(&slot).aligned(ty.align());
        Ok(slot)
    }

    pub fn cast(&self, pointer: PointerValue<'ctx>, space: AddressSpace) -> Result<PointerValue<'ctx>> {
        if pointer.get_type().get_address_space() == space {
            return Ok(pointer);
        }
        Ok(self.builder.build_address_space_cast(pointer, self.context.ptr_type(space), "")?)
    }

    /// Loads a value that is no aggregate.
    fn read(&self, address: PointerValue<'ctx>, ty: &Type) -> Result<BasicValueEnum<'ctx>> {
        let value_type = ty.value_type(self.context)?;
        let is_integer = matches!(ty.kind(), Kind::Integer { .. });
        let loaded = self.builder.build_load(
            if is_integer { ty.memory_type(self.context)? } else { value_type },
            address,
            "",
        )?;
        ir::Value::from_inkwell(&loaded).aligned(ty.align());
        match loaded {
            BasicValueEnum::IntValue(stored) => {
                Ok(self.builder.build_int_cast(stored, value_type.into_int_type(), "")?.into())
            }
            _ => Ok(loaded),
        }
    }

    /// Stores a value, or copies an aggregate from its address.
    pub fn write(&self, address: PointerValue<'ctx>, value: BasicValueEnum<'ctx>, ty: &Type) -> Result<()> {
        if ty.is_aggregate() {
            let (align, size) = (ty.align().min(1 << 31) as u32, self.context.i64_type().const_int(ty.size(), false));
            self.builder.build_memcpy(address, align, value.into_pointer_value(), align, size)?;
            return Ok(());
        }
        let stored = match (ty.kind(), value, ty.memory_type(self.context)?.try_into()) {
            (&Kind::Integer { signed, .. }, BasicValueEnum::IntValue(value), Ok(in_memory)) => {
                self.builder.build_int_cast_sign_flag(value, in_memory, signed, "")?.into()
            }
            _ => value,
        };
        ir::Value::from_inkwell(&self.builder.build_store(address, stored)?).aligned(ty.align());
        Ok(())
    }
}
