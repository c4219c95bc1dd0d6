//! Turns a [`Signature`] into IR through inkwell: the declaration, the arguments, calls and returns.
//!
//! A front end hands over and gets back an aggregate as its address, and any other type as a value, whatever its
//! class. The moves between the two are made here.

mod body;
mod types;

use std::fmt;

use inkwell::{
    attributes::{Attribute, AttributeLoc},
    builder::{Builder, BuilderError},
    context::ContextRef,
    module::Module,
    targets::{TargetData, TargetTriple},
    types::{AnyType, BasicMetadataTypeEnum, BasicType, FunctionType},
    values::{BasicValue, BasicValueEnum, FunctionValue, PointerValue},
};

use self::{body::Body, types::address_space};
use super::classify::{Class, Classified, Signature};
use crate::target::{DEVICE_LAYOUT, DEVICE_TRIPLE};

const SPIR_FUNC: u32 = 75;
const SPIR_KERNEL: u32 = 76;

/// Why IR was not built: a type that LLVM lacks, values that do not fit the signature, or a builder with no position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError(String);

impl BuildError {
    fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl From<BuilderError> for BuildError {
    fn from(error: BuilderError) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for BuildError {}

type Result<T> = std::result::Result<T, BuildError>;

/// These methods take and give an [aggregate](crate::abi::Type::is_aggregate) as its address, and any other type as a value of
/// its [`value_type`](crate::abi::Type::value_type).
impl Signature {
    /// The LLVM type of the function.
    ///
    /// # Errors
    /// LLVM lacks one of the types, or this is a kernel with a result that is not in memory.
    pub fn function_type<'ctx>(&self, context: ContextRef<'ctx>) -> Result<FunctionType<'ctx>> {
        let parameter = |value: &Classified| match value.class {
            Class::Indirect { address_space: space, .. } => Ok(context.ptr_type(address_space(space)?).into()),
            _ => value.passed.value_type(context).map(BasicMetadataTypeEnum::from),
        };
        let parameters = self.parameters().map(parameter).collect::<Result<Vec<_>>>()?;
        match self.result().class {
            Class::Ignore | Class::Indirect { .. } => Ok(context.void_type().fn_type(&parameters, false)),
            _ if self.is_kernel() => Err(BuildError::new("a kernel cannot return a value")),
            _ => Ok(self.result().passed.value_type(context)?.fn_type(&parameters, false)),
        }
    }

    /// Adds the function to `module`, with its convention and attributes. A module that has no triple or no data
    /// layout gets `spirv64`'s, on which the offsets of fields depend.
    ///
    /// # Errors
    /// As for [`function_type`](Self::function_type).
    pub fn declare<'ctx>(&self, module: &Module<'ctx>, name: &str) -> Result<FunctionValue<'ctx>> {
        let context = module.get_context();
        let (ty, attributes) = (self.function_type(context)?, self.attributes(context)?);
        if module.get_triple().as_str().is_empty() {
            module.set_triple(&TargetTriple::create(DEVICE_TRIPLE));
        }
        if module.get_data_layout().as_str().is_empty() {
            module.set_data_layout(&TargetData::create(DEVICE_LAYOUT).get_data_layout());
        }
        let function = module.add_function(name, ty, None);
        function.set_call_conventions(if self.is_kernel() { SPIR_KERNEL } else { SPIR_FUNC });
        attributes.into_iter().for_each(|(place, attribute)| function.add_attribute(place, attribute));
        Ok(function)
    }

    /// The source-level arguments of the function that `builder` is in. Call it at the start of the body.
    ///
    /// # Errors
    /// The builder is not in a function of this signature.
    pub fn build_arguments<'ctx>(&self, builder: &Builder<'ctx>) -> Result<Vec<BasicValueEnum<'ctx>>> {
        let body = Body::new(builder)?;
        self.expect_type_of(body.function)?;
        let parameters = body.function.get_param_iter().skip(self.returns_in_memory().into());
        let receive = |(argument, parameter): (&Classified, BasicValueEnum<'ctx>)| match parameter {
            // A kernel's buffer goes back to the space that the source knows it in.
            BasicValueEnum::PointerValue(buffer)
                if argument.class == Class::Direct && !argument.source.is_aggregate() =>
            {
                let space = argument.source.value_type(body.context)?.into_pointer_type().get_address_space();
                Ok(body.cast(buffer, space)?.into())
            }
            _ => body.received(argument, parameter),
        };
        self.arguments().iter().zip(parameters).map(receive).collect()
    }

    /// Where `function` has to leave a result that is passed in memory. Build a non-trivial object there.
    pub fn result_address<'ctx>(&self, function: FunctionValue<'ctx>) -> Option<PointerValue<'ctx>> {
        function.get_first_param().filter(|_| self.returns_in_memory())?.try_into().ok()
    }

    /// Returns from the function that `builder` is in. `result` is `None` for `void`, and for a result that is at
    /// its [`result_address`](Self::result_address) already.
    ///
    /// # Errors
    /// The builder is not in a function of this signature, or `result` does not fit it.
    pub fn build_return<'ctx>(&self, builder: &Builder<'ctx>, result: Option<BasicValueEnum<'ctx>>) -> Result<()> {
        let (body, ty) = (Body::new(builder)?, &self.result().source);
        self.expect_type_of(body.function)?;
        let returned = match (result, self.result_address(body.function)) {
            (None, None) if self.result().class != Class::Ignore => {
                return Err(BuildError::new("the result is missing"));
            }
            (None, _) => None,
            (Some(result), None) => Some(body.checked(result, ty)?),
            (Some(result), Some(address)) => {
                if result != address {
                    body.write(address, body.checked(result, ty)?, ty)?;
                }
                None
            }
        };
        builder.build_return(returned.as_ref().map(|value| value as &dyn BasicValue<'ctx>))?;
        Ok(())
    }

    /// Calls a function of this signature. The result is `None` for `void`.
    ///
    /// # Errors
    /// This is a kernel, or `callee` or the arguments do not fit the signature.
    pub fn build_call<'ctx>(
        &self,
        builder: &Builder<'ctx>,
        callee: FunctionValue<'ctx>,
        arguments: &[BasicValueEnum<'ctx>],
    ) -> Result<Option<BasicValueEnum<'ctx>>> {
        self.expect_type_of(callee)?;
        self.build_indirect_call(builder, callee.as_global_value().as_pointer_value(), arguments, None)
    }

    /// As [`build_call`](Self::build_call), through an address. A result that is passed in memory is built at
    /// `destination`, or else in a new stack slot.
    ///
    /// # Errors
    /// This is a kernel, or the arguments do not fit the signature.
    pub fn build_indirect_call<'ctx>(
        &self,
        builder: &Builder<'ctx>,
        callee: PointerValue<'ctx>,
        arguments: &[BasicValueEnum<'ctx>],
        destination: Option<PointerValue<'ctx>>,
    ) -> Result<Option<BasicValueEnum<'ctx>>> {
        if self.is_kernel() {
            return Err(BuildError::new("only the host can start a kernel; move its body to a function and call that"));
        }
        if arguments.len() != self.arguments().len() {
            let (wanted, given) = (self.arguments().len(), arguments.len());
            return Err(BuildError::new(format!("the function takes {wanted} arguments, but got {given}")));
        }
        let body = Body::new(builder)?;
        let result_address = match self.result().class {
            Class::Indirect { address_space: space, .. } => {
                let slot = destination.map_or_else(|| body.slot(&self.result().source), Ok)?;
                Some(BasicValueEnum::from(body.cast(slot, address_space(space)?)?))
            }
            _ => None,
        };
        let sent = self.arguments().iter().zip(arguments).map(|(argument, &value)| body.sent(argument, value));
        let operands = result_address.map(Ok).into_iter().chain(sent).map(|value| value.map(Into::into));
        let operands = operands.collect::<Result<Vec<_>>>()?;

        let call = builder.build_indirect_call(self.function_type(body.context)?, callee, &operands, "")?;
        call.set_call_convention(SPIR_FUNC);
        self.attributes(body.context)?.into_iter().for_each(|(place, attribute)| call.add_attribute(place, attribute));
        result_address
            .or(call.try_as_basic_value().basic())
            .map(|value| body.received(self.result(), value))
            .transpose()
    }

    fn returns_in_memory(&self) -> bool {
        matches!(self.result().class, Class::Indirect { .. })
    }

    /// What each IR parameter stands for.
    fn parameters(&self) -> impl Iterator<Item = &Classified> {
        self.returns_in_memory().then(|| self.result()).into_iter().chain(self.arguments())
    }

    fn attributes(&self, context: ContextRef<'_>) -> Result<Vec<(AttributeLoc, Attribute)>> {
        let numbered = |name, number| context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), number);
        let returned = (!self.returns_in_memory()).then(|| (self.result(), AttributeLoc::Return));
        let mut attributes = Vec::new();
        for (value, place) in self.parameters().zip((0..).map(AttributeLoc::Param)).chain(returned) {
            let is_result = self.returns_in_memory() && place == AttributeLoc::Param(0);
            match value.class {
                Class::Extend { signed } => {
                    attributes.push((place, numbered(if signed { "signext" } else { "zeroext" }, 0)))
                }
                Class::Indirect { align, byval, .. } if byval || is_result => {
                    let kind = Attribute::get_named_enum_kind_id(if byval { "byval" } else { "sret" });
                    let ty = value.passed.memory_type(context)?.as_any_type_enum();
                    attributes
                        .extend([(place, context.create_type_attribute(kind, ty)), (place, numbered("align", align))]);
                }
                _ => {}
            }
        }
        Ok(attributes)
    }

    fn expect_type_of(&self, function: FunctionValue<'_>) -> Result<()> {
        let (found, wanted) = (function.get_type(), self.function_type(function.get_type().get_context())?);
        let mismatch =
            || BuildError::new(format!("the function has the type {found}, but the signature gives {wanted}"));
        (found == wanted).then_some(()).ok_or_else(mismatch)
    }
}
