//! Changes a module's data layout without moving any field.
//!
//! The device aligns some types differently: `{ i8, i128 }` has 32 bytes on x86-64 and 24 there. Wherever such a type
//! describes memory, it gives way to byte offsets, or to a packed struct with its padding spelled out.

use crate::{
    diagnostic::{Diagnostic, Severity},
    dialect::machine::Machine,
    ir::{Builder, Global, Map, Module, Opcode, Set, Slot, Type, TypeKind, Value},
    session::Session,
    target::DEVICE_LAYOUT,
};

/// What the C compilers of 64-bit hosts agree on.
const HOST_LAYOUT: &str = "e-i64:64-i128:128-f80:128";

pub fn adopt_device_layout(module: Module<'_>, machine: Machine, session: &mut Session<'_>) {
    let mut old_layout = module.data_layout();
    if old_layout == DEVICE_LAYOUT || (machine == Machine::Device && old_layout.is_empty()) {
        return module.set_data_layout(DEVICE_LAYOUT);
    }
    let types = types_in_memory(module);
    let measure = |layout: &str| {
        module.set_data_layout(layout);
        types.iter().map(|&ty| (ty, Shape::of(module, ty))).collect::<Map<_, _>>()
    };
    let new_shapes = measure(DEVICE_LAYOUT);
    if old_layout.is_empty() {
        // As in `llc`, the target decides, and not LLVM's default, which aligns `i64` to four bytes.
        old_layout = if module.triple().is_empty() { DEVICE_LAYOUT } else { HOST_LAYOUT }.to_owned();
        if module.triple().is_empty() && measure("") != new_shapes {
            let warning = Diagnostic::new(Severity::Warning, "the module has no data layout, so it gets the device's");
            session.report(warning.help("set the triple and the data layout before the module is optimised"));
        }
    }
    let old_shapes = measure(&old_layout);

    let mut padding = Padding { old_shapes, padded: Map::default() };
    for &ty in &types {
        if ty.is_pointer() && padding.old_shapes[&ty] != new_shapes[&ty] {
            let message = format!("the module keeps `{ty}` in memory, and on the device that has another size");
            session.report(Diagnostic::error(message).help("store flat pointers instead"));
        } else {
            padding.add(ty, &new_shapes[&ty]);
        }
    }
    if machine != Machine::Device || !padding.padded.is_empty() {
        padding.rewrite(module);
        module.set_data_layout(DEVICE_LAYOUT);
    }
}

/// The size of a type, and where the fields of a struct start.
#[derive(PartialEq)]
struct Shape {
    size: u64,
    offsets: Vec<u64>,
}

impl Shape {
    fn of<'ir>(module: Module<'ir>, ty: Type<'ir>) -> Self {
        let fields = if ty.kind() == TypeKind::Struct { ty.member_count() } else { 0 };
        Self { size: module.size_of(ty), offsets: (0..fields).map(|field| module.member_offset(ty, field)).collect() }
    }
}

/// The `byval` parameters of a function or a call site, with their types.
fn byval_parameters<'ir>(holder: Value<'ir>) -> impl Iterator<Item = (Slot, Type<'ir>)> {
    let slots = (0..holder.attributed_parameters()).map(Slot::Parameter);
    slots.filter_map(move |slot| Some((slot, holder.type_attribute(slot, "byval")?)))
}

/// Every type that describes memory, each after its parts.
fn types_in_memory(module: Module<'_>) -> Vec<Type<'_>> {
    let mut roots = Vec::new();
    let mut constants = Vec::new();
    for global in module.globals() {
        roots.push(global.value_type());
        constants.extend(global.initializer());
    }
    for function in module.functions() {
        roots.extend(byval_parameters(*function).map(|(_, ty)| ty));
    }
    for instruction in module.instructions() {
        constants.extend(instruction.operands().filter(|operand| operand.is_compound_constant()));
        match instruction.opcode() {
            Some(Opcode::Alloca | Opcode::Gep) => roots.push(instruction.element_type()),
            Some(Opcode::Load | Opcode::Store) => roots.push(instruction.accessed_type()),
            Some(Opcode::Call | Opcode::Invoke) => roots.extend(byval_parameters(instruction).map(|(_, ty)| ty)),
            _ => {}
        }
    }
    let mut visited = Map::default();
    for constant in constants {
        constant.rewrite_constant(&mut visited, |part, _| {
            roots.extend(part.is(Opcode::Gep).then(|| part.element_type()));
            part
        });
    }

    let (mut ordered, mut seen) = (Vec::new(), Set::default());
    let has_size = |ty: &Type<'_>| ty.is_sized() && !matches!(ty.kind(), TypeKind::Other | TypeKind::TargetExtension);
    let mut pending: Vec<_> = roots.into_iter().filter(has_size).map(|ty| (ty, false)).collect();
    while let Some((ty, parts_are_done)) = pending.pop() {
        if parts_are_done {
            ordered.push(ty);
        } else if seen.insert(ty) {
            pending.push((ty, true));
            pending.extend(ty.parts().into_iter().filter(has_size).map(|part| (part, false)));
        }
    }
    ordered
}

struct Padding<'ir> {
    old_shapes: Map<Type<'ir>, Shape>,
    /// For each type in which something would move, one that has the old shape under any layout.
    /// A padded struct alternates between a member and the bytes after it.
    padded: Map<Type<'ir>, Type<'ir>>,
}

impl<'ir> Padding<'ir> {
    fn add(&mut self, ty: Type<'ir>, new_shape: &Shape) {
        let shape = &self.old_shapes[&ty];
        if shape == new_shape && !ty.parts().iter().any(|part| self.padded.contains_key(part)) {
            return;
        }
        let context = ty.context();
        let gap = |from: u64, to: u64| context.int(8).array(to.saturating_sub(from));
        let fixed = |part| self.padded.get(&part).copied().unwrap_or(part);
        let padded = match ty.kind() {
            TypeKind::Array(length) => fixed(ty.element()).array(length),
            TypeKind::Struct => {
                let next_offsets = shape.offsets.iter().skip(1).chain([&shape.size]);
                let fields = ty.parts().into_iter().zip(&shape.offsets).zip(next_offsets);
                let size = |field| self.old_shapes.get(&field).map_or(0, |shape| shape.size);
                let fields = fields.flat_map(|((field, &start), &next)| [fixed(field), gap(start + size(field), next)]);
                context.structure(&fields.collect::<Vec<_>>(), true)
            }
            _ => context.structure(&[ty, gap(new_shape.size, shape.size)], true),
        };
        self.padded.insert(ty, padded);
    }

    /// Runs under the old layout.
    fn rewrite(&self, module: Module<'ir>) {
        // An alignment that is left to the layout could shrink with it.
        for global in module.globals() {
            global.aligned(global.effective_alignment());
        }
        let calls = module.instructions().filter(|instruction| instruction.is_call_site());
        for holder in module.functions().into_iter().map(|function| *function).chain(calls) {
            for (slot, ty) in byval_parameters(holder) {
                let alignment = holder.int_attribute(slot, "align").unwrap_or_else(|| module.alignment_of(ty));
                holder.set_int_attribute(slot, "align", alignment);
                self.padded.get(&ty).inspect(|&&padded| holder.set_type_attribute(slot, "byval", padded));
            }
        }
        if self.padded.is_empty() {
            return;
        }

        let mut done = Map::default();
        let mut with_byte_offsets = |constant: Value<'ir>| {
            constant.rewrite_constant(&mut done, |old, operands| match operands {
                [] => old,
                [base, ..] if old.is(Opcode::Gep) && self.padded.contains_key(&old.element_type()) => {
                    base.constant_byte_offset(old.gep_offset(module).0)
                }
                _ => old.constant_with_operands(operands, old.ty()),
            })
        };
        for global in module.globals() {
            global.initializer().inspect(|&initializer| global.set_initializer(with_byte_offsets(initializer)));
        }
        for instruction in module.instructions() {
            for (index, operand) in instruction.operands().enumerate().filter(|(_, it)| it.is_compound_constant()) {
                instruction.set_operand(index, with_byte_offsets(operand));
            }
            self.rewrite_instruction(instruction);
        }
        module.globals().into_iter().for_each(|global| self.rewrite_variable(global));
    }

    fn rewrite_instruction(&self, instruction: Value<'ir>) {
        let moves = |ty| self.padded.contains_key(&ty);
        match instruction.opcode() {
            Some(Opcode::Alloca) if moves(instruction.element_type()) => {
                instruction.set_element_type(self.padded[&instruction.element_type()]);
            }
            Some(Opcode::Gep) if moves(instruction.element_type()) => step_by_bytes(instruction),
            Some(Opcode::Load | Opcode::Store) => {
                let mut pending = vec![instruction];
                while let Some(access) = pending.pop() {
                    if access.accessed_type().is_aggregate() && moves(access.accessed_type()) {
                        pending.extend(access_by_member(access));
                    }
                }
            }
            _ => {}
        }
    }

    fn rewrite_variable(&self, global: Global<'ir>) {
        let Some(&padded) = self.padded.get(&global.value_type()) else { return };
        let new = global.successor(padded, global.space());
        if let Some(initializer) = global.initializer() {
            new.set_initializer(self.pad_constant(initializer));
        }
        global.replace_uses_with(*new);
        global.erase_symbol();
    }

    fn pad_constant(&self, constant: Value<'ir>) -> Value<'ir> {
        constant.rewrite_constant(&mut Map::default(), |old, members| {
            let Some(&padded) = self.padded.get(&old.ty()) else { return old };
            let with_gap = |(member, at): (Value<'ir>, u64)| [member, padded.member(2 * at + 1).zero()];
            match old.ty().kind() {
                _ if old.is_undefined() => padded.undef(),
                _ if old.is_zero() => padded.zero(),
                TypeKind::Array(_) => padded.constant_aggregate(members),
                TypeKind::Struct => {
                    padded.constant_aggregate(&members.iter().copied().zip(0..).flat_map(with_gap).collect::<Vec<_>>())
                }
                _ => padded.constant_aggregate(&with_gap((old, 0))),
            }
        })
    }
}

fn step_by_bytes(gep: Value<'_>) {
    let builder = Builder::before(gep);
    let (bytes, scaled) = gep.gep_offset(builder.module());
    let mut address = builder.byte_offset(gep.operand(0), builder.int(64, bytes));
    for (index, stride) in scaled {
        address = builder.gep(builder.context().int(8).array(stride), address, &[index]);
    }
    gep.replace_with(address);
}

/// Replaces a load or a store of an aggregate with one for each member, and returns those.
fn access_by_member(access: Value<'_>) -> Vec<Value<'_>> {
    let (builder, ty) = (Builder::before(access), access.accessed_type());
    let base = access.address().expect("a load or a store");
    let access_member = |index| {
        let offset = builder.module().member_offset(ty, index);
        let address = builder.byte_offset(base, builder.int(64, offset));
        let member = match access.is(Opcode::Load) {
            true => builder.load(ty.member(index), address),
            false => builder.store(builder.extract(access.operand(0), index), address),
        };
        member.aligned(1 << (access.alignment() | offset).trailing_zeros()).volatile(access.is_volatile())
    };
    let members: Vec<_> = (0..ty.member_count()).map(access_member).collect();
    match access.is(Opcode::Load) {
        true => access.replace_with(builder.assemble(ty, &members)),
        false => access.erase(),
    }
    members
}
