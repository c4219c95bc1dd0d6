//! Changes every pointer type of a module in place. The module is invalid until the last function is done.

use super::{calls, variables};
use crate::{
    analysis::lifetimes::is_marker,
    dialect::machine::Machine,
    ir::{Builder, Function, Global, Linkage, Map, Module, Opcode, Set, Slot, Space, Type, TypeKind, Value},
    rebuild::signature::same_positions,
};

pub fn retype(module: Module<'_>, machine: Machine) {
    let (types, constants, values, constant_pointers) = Default::default();
    let mut retyper = Retyper { module, machine, types, constants, values, constant_pointers };

    // Which calls are direct can only be seen while both sides have their old types.
    let direct_calls: Set<_> = module.instructions().filter(|instruction| instruction.callee().is_some()).collect();
    let functions: Vec<_> = module.functions().into_iter().map(|old| (old, retyper.redeclare(old))).collect();
    let mut variables = module.globals();
    variables.retain(|global| global.linkage() != Linkage::Appending);
    let variables: Vec<_> = variables.into_iter().map(|old| (old, retyper.move_variable(old))).collect();

    for &(old, new) in &variables {
        old.initializer().inspect(|&initializer| new.set_initializer(retyper.constant(initializer)));
    }
    for &(old, new) in functions.iter().filter(|(_, new)| !new.is_declaration()) {
        retyper.retype_body(old, new, &direct_calls);
    }

    for (old, new) in functions {
        if old != new || (old.is_intrinsic() && !old.is_used()) {
            old.erase_symbol();
        }
    }
    for (old, _) in &variables {
        old.set_initializer(old.value_type().poison());
    }
    for (old, new) in variables {
        // Aliases, debug info and LLVM's own lists may still name it.
        old.drop_dead_constant_users();
        old.replace_uses_with(new.constant_space_cast(old.ty()));
        old.erase_symbol();
    }
}

struct Retyper<'ir> {
    module: Module<'ir>,
    machine: Machine,
    types: Map<Type<'ir>, Type<'ir>>,
    constants: Map<Value<'ir>, Value<'ir>>,
    /// What stands for each old variable, and for the parameters and stack slots of the current function.
    values: Map<Value<'ir>, Value<'ir>>,
    /// The old pointers that are to point to constant memory.
    constant_pointers: Set<Value<'ir>>,
}

impl<'ir> Retyper<'ir> {
    fn ty(&mut self, root: Type<'ir>) -> Type<'ir> {
        let mut pending = vec![root];
        while let Some(&old) = pending.last().filter(|_| !self.types.contains_key(&root)) {
            let (old_parts, waiting) = (old.parts(), pending.len());
            pending.extend(old_parts.iter().filter(|part| !self.types.contains_key(part)));
            if pending.len() > waiting {
                continue;
            }
            let parts: Vec<_> = old_parts.iter().map(|part| self.types[part]).collect();
            let new = match old.kind() {
                TypeKind::Pointer(space) => old.in_space(self.machine.translate(space)),
                _ if parts == old_parts => old,
                TypeKind::Vector(lanes) => parts[0].vector(lanes),
                TypeKind::Array(length) => parts[0].array(length),
                TypeKind::Function => parts[0].function_with(&parts[1..], old.is_variadic()),
                _ => old.context().structure(&parts, old.is_packed()),
            };
            self.types.insert(old, new);
            pending.pop();
        }
        self.types[&root]
    }

    fn type_of(&mut self, old: Value<'ir>) -> Type<'ir> {
        if self.constant_pointers.contains(&old) { old.ty().in_space(Space::CONSTANT) } else { self.ty(old.ty()) }
    }

    /// The new type of a function or a call. `required` gives the space of each parameter that cannot be generic.
    fn signature(&mut self, old: Type<'ir>, required: impl Fn(usize) -> Option<Space>) -> Type<'ir> {
        let mut parameters = self.ty(old).parameters();
        for (index, ty) in parameters.iter_mut().enumerate().filter(|(_, ty)| ty.is_pointer()) {
            if old.parameters()[index].space() != ty.space() {
                *ty = required(index).map_or(*ty, |space| ty.in_space(space));
            }
        }
        self.ty(old.result()).function_with(&parameters, old.is_variadic())
    }

    fn retype_byval(&mut self, holder: Value<'ir>) {
        for slot in (0..holder.attributed_parameters()).map(Slot::Parameter) {
            holder.type_attribute(slot, "byval").inspect(|&ty| holder.set_type_attribute(slot, "byval", self.ty(ty)));
        }
    }

    fn redeclare(&mut self, old: Function<'ir>) -> Function<'ir> {
        let signature = self.signature(old.signature(), |index| calls::required_space(old, index));
        self.retype_byval(*old);
        if old.is_intrinsic() || signature == old.signature() {
            return old;
        }
        let new = old.successor(signature, &same_positions(old.parameters().len()));
        old.replace_uses_with(*new);
        new
    }

    fn move_variable(&mut self, old: Global<'ir>) -> Global<'ir> {
        let space = match old.space() {
            Space::PRIVATE => variables::choose_space(old, &mut self.constant_pointers),
            other => self.machine.translate(other),
        };
        let new = old.successor(self.ty(old.value_type()), space);
        new.clear_section();
        self.values.insert(*old, *new);
        new
    }

    fn constant(&mut self, root: Value<'ir>) -> Value<'ir> {
        let mut done = std::mem::take(&mut self.constants);
        let new = root.rewrite_constant(&mut done, |old, operands| {
            let ty = self.type_of(old);
            match operands {
                // Its element type may hold pointers too, and is of no use in a constant.
                [base, ..] if old.is(Opcode::Gep) && ty.is_pointer() && old.gep_offset(self.module).1.is_empty() => {
                    base.constant_byte_offset(old.gep_offset(self.module).0)
                }
                [_, ..] => old.constant_with_operands(operands, ty),
                [] if self.values.contains_key(&old) => self.values[&old].constant_space_cast(ty),
                [] if ty == old.ty() => old,
                [] if old.is_zero() => ty.zero(),
                [] if old.is_undefined() => ty.undef(),
                [] => old.constant_space_cast(ty),
            }
        });
        self.constants = done;
        new
    }

    fn retype_body(&mut self, old: Function<'ir>, new: Function<'ir>, direct_calls: &Set<Value<'ir>>) {
        let instructions = new.instructions();
        let entry = Builder::before(new.after_allocas());
        let mut replaced = Map::default();
        for (old, new) in old.parameters().into_iter().zip(new.parameters()) {
            let space = self.ty(old.ty()).space().filter(|_| old.is_used());
            replaced.insert(old, space.map_or(new, |space| entry.cast_to_space(new, space)));
        }
        let leading_slots = instructions.iter().take_while(|instruction| instruction.is_static_alloca()).count();
        for (position, &instruction) in instructions.iter().enumerate() {
            let ty = self.type_of(instruction);
            if matches!(instruction.opcode(), Some(Opcode::Alloca | Opcode::Gep)) {
                instruction.set_element_type(self.ty(instruction.element_type()));
            }
            if !instruction.is(Opcode::Alloca) {
                instruction.set_type(ty);
                continue;
            }
            instruction.set_type(ty.in_space(Space::PRIVATE));
            let cast = |builder: &Builder<'ir>| builder.cast(Opcode::AddrSpaceCast, instruction, ty);
            let flat = if position < leading_slots { cast(&entry) } else { cast(&Builder::after(instruction)) };
            replaced.insert(instruction, flat);
        }

        // A lifetime marker has to name the slot itself.
        for &instruction in instructions.iter().filter(|&&instruction| !is_marker(instruction)) {
            let calls_symbol = instruction.is_call_site() && instruction.called_value().as_function().is_some();
            for index in 0..instruction.operand_count() - usize::from(calls_symbol) {
                let operand = instruction.operand(index);
                if operand.is_constant() {
                    instruction.set_operand(index, self.constant(operand));
                } else if let Some(&new) = replaced.get(&operand) {
                    instruction.set_operand(index, new);
                }
            }
        }
        for &instruction in &instructions {
            if instruction.is(Opcode::AddrSpaceCast) && instruction.ty() == instruction.operand(0).ty() {
                instruction.replace_with(instruction.operand(0));
            } else if instruction.is_call_site() {
                self.retype_byval(instruction);
                let is_byval = |index| instruction.has_attribute(Slot::Parameter(index), "byval");
                let signature = self.signature(instruction.called_type(), |at| is_byval(at).then_some(Space::PRIVATE));
                let callee = instruction.called_value().as_function().filter(|_| direct_calls.contains(&instruction));
                calls::refit(instruction, callee, signature);
            }
        }
        Value::erase_if_dead(replaced.into_values().filter(|flat| flat.is(Opcode::AddrSpaceCast)));
    }
}
