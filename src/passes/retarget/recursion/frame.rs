//! The part of a stack frame that a caller knows: the state to return to, the result, and the arguments.

use crate::ir::{Builder, Function, Module, Slot, Type, Value};

/// The bytes that are given out so far.
#[derive(Clone, Copy)]
pub struct Extent {
    pub bytes: u64,
    pub alignment: u64,
}

impl Extent {
    /// Returns the offset.
    pub fn reserve(&mut self, bytes: u64, alignment: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(alignment);
        *self = Self { bytes: offset + bytes, alignment: self.alignment.max(alignment) };
        offset
    }

    pub fn reserve_for<'ir>(&mut self, module: Module<'ir>, ty: Type<'ir>) -> u64 {
        if ty.is_void() { 0 } else { self.reserve(module.size_of(ty), module.alignment_of(ty)) }
    }
}

struct Parameter {
    offset: u64,
    /// The size of the object, if the frame holds that in place of a `byval` pointer to it.
    copied_bytes: Option<u64>,
}

/// The state to return to is the frame's first word.
pub struct Frame {
    /// The state that enters the function.
    pub entry: u32,
    pub head: Extent,
    result: u64,
    parameters: Vec<Parameter>,
}

impl Frame {
    pub fn of(function: Function<'_>, entry: u32) -> Self {
        let (module, mut head) = (function.module(), Extent { bytes: 4, alignment: 4 });
        let result = head.reserve_for(module, function.signature().result());
        let mut parameters = Vec::new();
        for (index, ty) in function.signature().parameters().into_iter().enumerate() {
            let copied = function.type_attribute(Slot::Parameter(index), "byval");
            let offset = match copied {
                Some(object) => {
                    let alignment = function.int_attribute(Slot::Parameter(index), "align").unwrap_or(1);
                    head.reserve(module.size_of(object), alignment.max(module.alignment_of(object)))
                }
                None => head.reserve_for(module, ty),
            };
            parameters.push(Parameter { offset, copied_bytes: copied.map(|object| module.size_of(object)) });
        }
        Self { entry, head, result, parameters }
    }

    /// Prepares a call in the frame at `base`.
    pub fn push<'ir>(&self, builder: &Builder<'ir>, base: Value<'ir>, arguments: &[Value<'ir>], return_to: Value<'ir>) {
        builder.store(return_to, base);
        for (parameter, &argument) in self.parameters.iter().zip(arguments) {
            let address = at(builder, base, parameter.offset);
            match parameter.copied_bytes {
                Some(bytes) => builder.copy_bytes((address, 1), (argument, 1), builder.int(64, bytes)),
                None => builder.store(argument, address),
            };
        }
    }

    pub fn load_parameter<'ir>(
        &self,
        builder: &Builder<'ir>,
        base: Value<'ir>,
        index: usize,
        ty: Type<'ir>,
    ) -> Value<'ir> {
        let address = at(builder, base, self.parameters[index].offset);
        match self.parameters[index].copied_bytes.and(ty.space()) {
            Some(space) => builder.cast_to_space(address, space),
            None => builder.load(ty, address),
        }
    }

    /// Leaves the result for the caller, and gives the state to return to.
    pub fn pop<'ir>(&self, builder: &Builder<'ir>, base: Value<'ir>, result: Option<Value<'ir>>) -> Value<'ir> {
        result.inspect(|&result| _ = builder.store(result, at(builder, base, self.result)));
        builder.load(builder.context().int(32), base)
    }

    pub fn load_result<'ir>(&self, builder: &Builder<'ir>, base: Value<'ir>, ty: Type<'ir>) -> Option<Value<'ir>> {
        (!ty.is_void()).then(|| builder.load(ty, at(builder, base, self.result)))
    }
}

pub fn at<'ir>(builder: &Builder<'ir>, base: Value<'ir>, offset: u64) -> Value<'ir> {
    builder.byte_offset(base, builder.int(64, offset))
}
