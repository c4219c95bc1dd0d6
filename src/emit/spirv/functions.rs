//! The signatures of functions, and what LLVM's attributes become.

use std::rc::Rc;

use rspirv::spirv::{Decoration, FunctionControl, FunctionParameterAttribute as Attribute, Op};

use super::{Id, Operand, Result, Writer, binary::Section, refuse, types::Shape};
use crate::{
    ir::{Function, Linkage, Opcode, Slot, Type, Value},
    target::{
        builtins,
        decorations::PARAMETER_LISTS,
        legal::{is_boolean, is_number},
        mangling::{base_name, demangle},
    },
};

/// SPIR-V's limit on the parameters of a function.
const MOST_PARAMETERS: usize = 255;

const ATTRIBUTES: &[(&str, Attribute)] = &[
    ("zeroext", Attribute::Zext),
    ("signext", Attribute::Sext),
    ("byval", Attribute::ByVal),
    ("sret", Attribute::Sret),
    ("noalias", Attribute::NoAlias),
    ("nocapture", Attribute::NoCapture),
    ("readonly", Attribute::NoWrite),
];
/// The attributes that change how an argument is passed, in ways that SPIR-V lacks. Any other is only a promise.
const FOREIGN_ATTRIBUTES: &[&str] = &["inalloca", "preallocated", "swifterror"];

pub struct Signature {
    pub id: Id,
    ty: Id,
    pub result: Id,
    pub parameters: Vec<Id>,
}

impl<'ir> Writer<'ir> {
    /// The id and the types of a function. One that is only declared is written as an import.
    pub(super) fn signature(&mut self, function: Function<'ir>) -> Result<Rc<Signature>> {
        if let Some(known) = self.signatures.get(&function) {
            return Ok(known.clone());
        }
        let name = || demangle(&function.name());
        if function.signature().is_variadic() {
            return refuse(
                format!("`{}` is variadic, which only `printf` can be", name()),
                "pass the arguments in an array",
            );
        }
        if let Some(attribute) = ["naked", "returns_twice"].iter().find(|it| function.has_attribute(Slot::Function, it))
        {
            return refuse(
                format!("`{}` is `{attribute}`, which SPIR-V cannot express", name()),
                "use a plain function",
            );
        }
        let count = function.attributed_parameters();
        if count > MOST_PARAMETERS {
            let cause = format!("`{}` has {count} parameters, and SPIR-V allows {MOST_PARAMETERS}", name());
            return refuse(cause, "pass some of them in a struct, by its address");
        }
        let result = self.ty(function.signature().result())?;
        let parameters = (0..count).map(|index| self.parameter_type(function, index)).collect::<Result<Vec<_>>>()?;
        let ty = self.intern_type(Op::TypeFunction, &[&[result], &parameters[..]].concat(), Shape::Other, &[]);
        let signature = Rc::new(Signature { id: self.binary.fresh_id(), ty, result, parameters });
        self.signatures.insert(function, signature.clone());
        if function.is_declaration() {
            let (mut head, _) = self.function_head(function, &signature)?;
            head.push(Op::FunctionEnd, &[]);
            self.binary.declarations.words.extend(head.words);
            self.name_function(function, signature.id);
        }
        Ok(signature)
    }

    fn parameter_type(&mut self, function: Function<'ir>, index: usize) -> Result<Id> {
        let (parameter, slot) = (function.parameter(index), Slot::Parameter(index));
        let Some(space) = parameter.ty().space().filter(|_| parameter.ty().is_pointer()) else {
            return self.ty(parameter.ty());
        };
        if let Some(&opaque) = self.opaque_parameters.get(&parameter) {
            return Ok(opaque);
        }
        if let Some(name) = FOREIGN_ATTRIBUTES.iter().find(|name| function.has_attribute(slot, name)) {
            return refuse(format!("SPIR-V cannot pass an argument as `{name}`"), "pass a plain pointer");
        }
        // IGC takes the alignment of a kernel's buffer from its pointee, and gives better code from 4 bytes up.
        let is_aligned = function.is_kernel() && function.int_attribute(slot, "align") >= Some(4);
        let declared = ["byval", "sret"].into_iter().find_map(|name| function.type_attribute(slot, name));
        let fallback = || self.module.context().int(if is_aligned { 32 } else { 8 });
        let pointee = self.pointee(declared.or_else(|| self.accessed_as(parameter)).unwrap_or_else(fallback))?;
        self.pointer(space, pointee)
    }

    /// The smallest number, above a byte, that a pointer is used to address. That pointee saves casts.
    pub(super) fn accessed_as(&self, pointer: Value<'ir>) -> Option<Type<'ir>> {
        let types = pointer.uses().into_iter().filter_map(|used| match used.user.opcode()? {
            Opcode::Gep if used.index == 0 => Some(used.user.element_type()),
            _ if used.user.address_index() == Some(used.index) => Some(used.user.accessed_type())
                .filter(|&ty| is_number(ty) && used.user.alignment() >= self.module.alignment_of(ty)),
            _ => None,
        });
        let numbers = types.filter(|&ty| is_number(ty) && !is_boolean(ty) && ty.int_bits() != Some(8));
        numbers.min_by_key(|ty| (ty.primitive_bits(), ty.lanes(), ty.scalar().int_bits()))
    }

    /// `OpFunction` and the parameters, with all their decorations.
    pub(super) fn function_head(
        &mut self,
        function: Function<'ir>,
        signature: &Signature,
    ) -> Result<(Section, Vec<Operand>)> {
        let (mut head, id) = (Section::default(), signature.id);
        head.push(Op::Function, &[&[signature.result, id, control(function).bits(), signature.ty]]);
        self.attached_decorations(*function, id)?;
        self.attributes(function, Slot::Return, id, &ATTRIBUTES[..2]);

        let attached = function.attachment(PARAMETER_LISTS).map(Value::metadata_operands).unwrap_or_default();
        let mut parameters = Vec::new();
        for (index, &ty) in signature.parameters.iter().enumerate() {
            let (id, slot) = (self.binary.fresh_id(), Slot::Parameter(index));
            head.push(Op::FunctionParameter, &[&[ty, id]]);
            parameters.push(Operand { id, ty });
            // A pass that changes the parameters leaves this list behind.
            let list = attached.get(index).copied().flatten().filter(|_| attached.len() == signature.parameters.len());
            for node in list.map(Value::metadata_operands).unwrap_or_default().into_iter().flatten() {
                self.attached_decoration(node, 0, id)?;
            }
            match self.shape(ty) {
                Shape::Int(_) | Shape::Bool => self.attributes(function, slot, id, &ATTRIBUTES[..2]),
                Shape::Pointer { .. } => {
                    self.attributes(function, slot, id, &ATTRIBUTES[2..]);
                    if let Some(alignment) = function.int_attribute(slot, "align").and_then(|it| it.try_into().ok()) {
                        self.decorate(id, Decoration::Alignment, &[alignment]);
                    }
                }
                _ => {}
            }
        }
        Ok((head, parameters))
    }

    fn attributes(&mut self, function: Function<'ir>, slot: Slot, id: Id, known: &[(&str, Attribute)]) {
        for &(name, attribute) in known {
            // LLVM 21 renamed `nocapture` to `captures(none)`.
            if function.has_attribute(slot, name)
                || (name == "nocapture" && function.int_attribute(slot, "captures") == Some(0))
            {
                self.decorate(id, Decoration::FuncParamAttr, &[attribute as u32]);
            }
        }
    }

    /// Gives a function that is no entry point its name and its linkage.
    pub(super) fn name_function(&mut self, function: Function<'ir>, id: Id) {
        let name = function.name();
        // A driver turns instructions back into calls of such names, and would then find this function.
        let is_reserved = builtins::is_opencl_name(base_name(&name)) || base_name(&name).starts_with("__spirv_");
        if !is_reserved || function.linkage() != Linkage::Internal {
            self.binary.name(id, &name);
        }
        self.linkage(*function, id);
    }
}

/// `Pure` is left out: older readers take it to mean that the function reads no memory.
fn control(function: Function<'_>) -> FunctionControl {
    let has = |name| function.has_attribute(Slot::Function, name);
    let mut control = FunctionControl::NONE;
    control.set(FunctionControl::INLINE, has("alwaysinline"));
    control.set(FunctionControl::DONT_INLINE, has("noinline"));
    let touches_nothing = function.int_attribute(Slot::Function, "memory") == Some(0);
    control.set(FunctionControl::CONST, touches_nothing && !has("convergent") && !function.is_kernel());
    control
}
