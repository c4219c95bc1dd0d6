//! Images, samplers, events, pipes and matrices: the types whose values only builtins can look into.
//!
//! clang writes them as `target("spirv.Image", …)`. Before LLVM 17 it wrote pointers, and then only the mangled names
//! of builtins and a kernel's metadata say what a parameter is.

use rspirv::spirv::{Capability, Dim, Op};

use super::{
    Id, Result, Writer, refuse,
    types::{Image, Shape},
};
use crate::{
    ir::{Type, Value},
    target::{
        builtins::{self, Opcode},
        features::{Feature, JOINT_MATRIX},
        mangling::{self, Leaf},
    },
};

const OP_TYPE_JOINT_MATRIX: u32 = 6119;
const READ_WRITE: u32 = 2;

impl<'ir> Writer<'ir> {
    pub(super) fn extension_type(&mut self, ty: Type<'ir>) -> Result<Id> {
        let text = ty.to_string();
        let mut parts = text.trim_start_matches("target(").trim_end_matches(')').split(", ");
        let name = parts.next().unwrap_or_default().trim_matches('"').strip_prefix("spirv.").unwrap_or_default();
        let (numbers, types): (Vec<_>, Vec<_>) = parts.partition(|part| part.parse::<u32>().is_ok());
        let numbers: Vec<u32> = numbers.iter().filter_map(|number| number.parse().ok()).collect();
        let element = match types[..] {
            ["void"] => Some(self.void()),
            ["i8" | "i16" | "i32" | "i64"] => types[0][1..].parse().ok().map(|bits| self.int(bits)),
            ["half"] => Some(self.ty(ty.context().half())?),
            ["float"] => Some(self.float(32)),
            ["double"] => Some(self.float(64)),
            _ => None,
        };
        let known = match (name, element, &numbers[..]) {
            ("Image" | "SignedImage", Some(texel), _) => self.image_type(texel, &numbers),
            ("SampledImage", Some(texel), _) => self.image_type(texel, &numbers).map(|it| self.sampled_image_type(it)),
            ("VmeImageINTEL", Some(texel), _) => {
                let image = self.image_type(texel, &numbers);
                image.and_then(|image| self.plain_opaque_type(name, &[image]))
            }
            ("CooperativeMatrixKHR", Some(component), [_, _, _, _]) => {
                self.binary.declare(Capability::CooperativeMatrixKHR);
                Some(self.matrix_type(Op::TypeCooperativeMatrixKHR as u32, component, &numbers))
            }
            ("JointMatrixINTEL", Some(component), [_, _, _, _, ..]) => {
                self.binary.require(JOINT_MATRIX)?;
                Some(self.matrix_type(OP_TYPE_JOINT_MATRIX, component, &numbers))
            }
            ("Pipe", None, [0..=2]) => self.plain_opaque_type(name, &numbers),
            ("Sampler" | "Event" | "DeviceEvent" | "Queue" | "ReserveId", None, []) => {
                self.plain_opaque_type(name, &[])
            }
            (_, None, []) if name.starts_with("Avc") => self.plain_opaque_type(name, &[]),
            _ => None,
        };
        known.map_or_else(|| refuse(format!("SPIR-V has no type `{ty}`"), "use one of OpenCL's opaque types"), Ok)
    }

    /// `OpType` and this name.
    fn plain_opaque_type(&mut self, name: &str, operands: &[u32]) -> Option<Id> {
        let Opcode::Core(grammar) = Opcode::core(&format!("Type{name}"))? else { return None };
        self.binary.require(Feature::any_of(grammar.capabilities)?).ok()?;
        Some(self.intern_type(grammar.opcode, operands, Shape::Other, &[]))
    }

    /// The type that `op` declares without operands.
    pub(super) fn simple_type(&mut self, op: Op) -> Id {
        let needs: &[_] = if op == Op::TypeDeviceEvent { &[Capability::DeviceEnqueue] } else { &[] };
        self.intern_type(op, &[], Shape::Other, needs)
    }

    fn matrix_type(&mut self, op: u32, component: Id, numbers: &[u32]) -> Id {
        let numbers: Vec<_> = numbers.iter().map(|&number| self.word(number)).collect();
        self.intern_type(op, &[&[component], &numbers[..]].concat(), Shape::Matrix { component }, &[])
    }

    /// `numbers` are the other operands of `OpTypeImage`.
    fn image_type(&mut self, texel: Id, numbers: &[u32]) -> Option<Id> {
        let &[dim, 0..=2, arrayed @ 0..=1, multisampled @ 0..=1, 0, 0, access @ 0..=READ_WRITE] = numbers else {
            return None;
        };
        let image = Image { dim: Dim::from_u32(dim)?, is_arrayed: arrayed == 1, is_multisampled: multisampled == 1 };
        let mut needs = vec![Capability::ImageBasic];
        needs.extend((access == READ_WRITE).then_some(Capability::ImageReadWrite));
        match image.dim {
            Dim::Dim1D => needs.push(Capability::Sampled1D),
            Dim::DimBuffer => needs.push(Capability::SampledBuffer),
            Dim::Dim2D | Dim::Dim3D => {}
            _ => return None,
        }
        Some(self.intern_type(Op::TypeImage, &[&[texel], numbers].concat(), Shape::Image(image), &needs))
    }

    pub(super) fn sampled_image_type(&mut self, image: Id) -> Id {
        self.intern_type(Op::TypeSampledImage, &[image], Shape::Other, &[])
    }

    /// The type that OpenCL C calls `sampler`, `event`, or such as `image2d_array_ro`.
    fn opencl_type(&mut self, name: &str) -> Option<Id> {
        let parts: Vec<_> = name.split('_').collect();
        let has = |part| u32::from(parts.contains(&part));
        let dim = match parts[0] {
            "sampler" => return Some(self.simple_type(Op::TypeSampler)),
            "event" => return Some(self.simple_type(Op::TypeEvent)),
            "image1d" if has("buffer") == 1 => Dim::DimBuffer,
            "image1d" => Dim::Dim1D,
            "image2d" => Dim::Dim2D,
            "image3d" => Dim::Dim3D,
            _ => return None,
        };
        let void = self.void();
        self.image_type(void, &[dim as u32, has("depth"), has("array"), has("msaa"), 0, 0, has("wo") + 2 * has("rw")])
    }

    /// Finds the parameters that are opaque values in the guise of pointers, and follows them through calls.
    pub(super) fn find_opaque_parameters(&mut self) {
        let mut pending: Vec<(Value<'ir>, Id)> = Vec::new();
        for function in self.module.functions() {
            let symbol = function.name();
            let (types, accesses) =
                (["kernel_arg_base_type", "kernel_arg_access_qual"]).map(|it| function.attachment_list(it)).into();
            let is_builtin =
                function.is_declaration() && symbol.contains("ocl_") && builtins::resolve(function).is_some();
            let mangled = is_builtin.then(|| mangling::parameters(&symbol)).flatten().unwrap_or_default();
            for (index, parameter) in function.parameters().into_iter().enumerate().filter(|it| it.1.ty().is_pointer())
            {
                if let Some(mangling::Parameter { leaf: Leaf::Named(name), pointer: None, .. }) = mangled.get(index)
                    && let Some(ty) = name.strip_prefix("ocl_").and_then(|name| self.opencl_type(name))
                {
                    pending.extend(function.calls().into_iter().map(|call| (call.operand(index), ty)));
                }
                let text = |list: &[Value<'ir>]| list.get(index)?.metadata_string();
                let Some(name) = text(&types).filter(|name| name.ends_with("_t")) else { continue };
                let access = match text(&accesses).as_deref() {
                    Some("write_only") => "wo",
                    Some("read_write") => "rw",
                    _ => "ro",
                };
                pending.extend(self.opencl_type(&format!("{name}_{access}")).map(|ty| (parameter, ty)));
            }
        }
        while let Some((value, ty)) = pending.pop() {
            if !value.is_argument() || self.opaque_parameters.insert(value, ty).is_some() {
                continue;
            }
            let function = value.function();
            let index = function.parameters().iter().position(|&it| it == value).expect("a parameter");
            pending.extend(function.calls().into_iter().map(|call| (call.operand(index), ty)));
            for used in value.uses() {
                let callee =
                    used.user.callee().filter(|it| !it.is_declaration() && used.index < it.attributed_parameters());
                pending.extend(callee.map(|callee| (callee.parameter(used.index), ty)));
            }
        }
    }
}
