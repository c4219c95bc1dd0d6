//! Global variables, and the builtin ones that hold a work-item's ids.

use rspirv::spirv::{Capability, Decoration, LinkageType, Op, StorageClass};

use super::{
    Id, Operand, Result, Writer, refuse,
    types::{Shape, storage_class},
};
use crate::{
    ir::{Global, Linkage, Map, Opcode, Set, Space, Value},
    target::{
        builtins::{Layout, Variable},
        decorations::string_words,
        mangling::demangle,
    },
};

#[derive(Default)]
pub struct Variables {
    /// The builtin variables by their number, each with the type of its value.
    builtins: Map<u32, Operand>,
    /// The variables of the module's own.
    globals: Set<Id>,
}

impl Variables {
    /// Whether an entry point that uses this has to list it. Before SPIR-V 1.4 it lists only builtin variables.
    pub fn is_interface(&self, id: Id, minor_version: u8) -> bool {
        (minor_version >= 4 && self.globals.contains(&id)) || self.builtins.values().any(|it| it.id == id)
    }
}

/// The device does not initialise local memory.
pub fn initial_value(global: Global<'_>) -> Option<Value<'_>> {
    global.initializer().filter(|_| global.space() != Space::LOCAL)
}

fn is_builtin(value: Value<'_>) -> bool {
    value.as_global().is_some_and(|global| global.is_declaration() && global.name().starts_with(Variable::PREFIX))
}

impl<'ir> Writer<'ir> {
    pub(super) fn global_variables(&mut self) {
        for global in self.module.globals() {
            let is_visible = global.linkage() != Linkage::Internal && !global.is_declaration();
            let is_for_llvm = global.linkage() == Linkage::Appending || global.section() == "llvm.metadata";
            if is_builtin(*global) {
                self.note_builtin_addresses(*global);
            } else if !is_for_llvm && (is_visible || global.is_used()) {
                self.attempt(*global, |writer| writer.constant(*global).map(drop));
            }
        }
    }

    /// Writes a variable whose initialiser has been written.
    pub(super) fn global_variable(&mut self, global: Global<'ir>) -> Result<Operand> {
        let (name, space) = (global.name(), global.space());
        if is_builtin(*global) {
            return Err(only_loads(&name));
        }
        if global.is_thread_local() || !matches!(space, Space::GLOBAL | Space::CONSTANT | Space::LOCAL) {
            let kind = if global.is_thread_local() { "thread-local".to_owned() } else { space.to_string() };
            let cause = format!("the variable `{}` is in {kind} memory, which cannot hold one", demangle(&name));
            return refuse(cause, "put it in global (1), constant (2) or local (3) memory");
        }
        let pointee = self.pointee(global.value_type())?;
        let ty = self.pointer(space, pointee)?;
        let initial = match initial_value(global) {
            // Without an initialiser, it would be a declaration to the driver.
            Some(value) if value.is_undefined() => vec![self.zero(pointee).id],
            Some(value) => vec![self.stored_constant(value)?.id],
            None => Vec::new(),
        };
        let id = self.binary.fresh_id();
        self.binary.globals.push(Op::Variable, &[&[ty, id, storage_class(space)? as u32], &initial]);
        self.variables.globals.insert(id);
        self.references.insert(id, initial);

        self.binary.name(id, &name);
        self.attached_decorations(*global, id)?;
        self.decorate(id, Decoration::Alignment, &[global.effective_alignment() as u32]);
        if global.is_read_only() && space != Space::LOCAL {
            self.decorate(id, Decoration::Constant, &[]);
        }
        self.linkage(*global, id);
        Ok(Operand { id, ty })
    }

    pub(super) fn linkage(&mut self, symbol: Value<'ir>, id: Id) {
        match (symbol.is_declaration(), symbol.linkage()) {
            (true, _) => self.link_as(id, &symbol.name(), LinkageType::Import),
            (false, Linkage::Internal) => {}
            (false, _) => self.link_as(id, &symbol.name(), LinkageType::Export),
        }
    }

    fn link_as(&mut self, id: Id, name: &str, linkage: LinkageType) {
        self.binary.declare(Capability::Linkage);
        self.decorate(id, Decoration::LinkageAttributes, &[string_words(name), vec![linkage as u32]].concat());
    }

    /// Loads the whole of a builtin variable. That is the only access that IGC 1.0.12504 takes.
    pub(super) fn load_builtin(&mut self, variable: Variable) -> Result<Operand> {
        let Operand { id, ty } = match self.variables.builtins.get(&variable.number) {
            Some(&known) => known,
            None => self.declare_builtin(variable)?,
        };
        self.body.references.push(id);
        Ok(self.op(Op::Load, ty, &[id]))
    }

    fn declare_builtin(&mut self, variable: Variable) -> Result<Operand> {
        self.binary.require(variable.feature)?;
        let (bits, lanes) = variable.elements();
        let element = self.int(bits);
        let (ty, input) = (self.vector(element, lanes), StorageClass::Input as u32);
        let pointer = self.intern_type(Op::TypePointer, &[input, ty], Shape::Other, &[]);
        let (id, name) = (self.binary.fresh_id(), format!("{}{}", Variable::PREFIX, variable.name));
        self.binary.globals.push(Op::Variable, &[&[pointer, id, input]]);
        self.binary.name(id, &name);
        self.decorate(id, Decoration::BuiltIn, &[variable.number]);
        self.decorate(id, Decoration::Constant, &[]);
        self.link_as(id, &name, LinkageType::Import);
        self.variables.builtins.insert(variable.number, Operand { id, ty });
        Ok(Operand { id, ty })
    }

    /// Reads a builtin variable for a call, whose argument may name any dimension.
    pub(super) fn read_builtin(&mut self, call: Value<'ir>, variable: Variable, lane: Option<u32>) -> Result<Operand> {
        let (whole, ty) = (self.load_builtin(variable)?, self.ty(call.ty())?);
        let (Layout::Dimensions { beyond }, None) = (variable.layout, call.ty().lanes()) else {
            return Ok(self.resized(whole, ty, false));
        };
        let (element, beyond) = (self.scalar(whole.ty), self.number(64, beyond.into()));
        let value = match lane.map(u64::from).or_else(|| call.operand(0).as_unsigned()) {
            Some(lane @ 0..3) => self.op(Op::CompositeExtract, element, &[whole.id, lane as u32]),
            Some(_) => beyond,
            None => {
                let lane = self.operand(call.operand(0))?;
                let (bool, first, count) = (self.bool(), self.zero(lane.ty), self.filled(lane.ty, 3));
                let exists = self.op(Op::ULessThan, bool, &[lane.id, count.id]);
                let lane = self.select(exists, lane, first);
                let value = self.op(Op::VectorExtractDynamic, element, &[whole.id, lane.id]);
                self.select(exists, value, beyond)
            }
        };
        Ok(self.resized(value, ty, false))
    }

    /// Notes the steps and casts that lead from a builtin variable. They are not written; a load through them is.
    fn note_builtin_addresses(&mut self, variable: Value<'ir>) {
        let mut pending = vec![variable];
        while let Some(address) = pending.pop() {
            self.body.builtin_addresses.insert(address);
            let leads_on =
                |user: Value<'_>| matches!(user.opcode(), Some(Opcode::Gep | Opcode::AddrSpaceCast | Opcode::BitCast));
            pending
                .extend(address.uses().into_iter().filter(|it| it.index == 0 && leads_on(it.user)).map(|it| it.user));
        }
    }

    /// A load of a builtin variable, or of one element.
    pub(super) fn load_from_builtin(&mut self, load: Value<'ir>) -> Result<Operand> {
        let (mut address, mut bytes, mut steps) = (load.operand(0), 0i64, Vec::new());
        while address.as_global().is_none() {
            if address.is(Opcode::Gep) {
                let (constant, variable) = address.gep_offset(self.module);
                bytes = bytes.wrapping_add(constant);
                steps.extend(variable);
            }
            address = address.operand(0);
        }
        let name = address.name();
        let Some(variable) = Variable::named(&name[Variable::PREFIX.len()..]) else {
            return refuse(format!("SPIR-V has no variable that `{name}` names"), "spell it as the specification does");
        };
        let (whole, ty) = (self.load_builtin(variable)?, self.ty(load.ty())?);
        let (element, (bits, lanes)) = (self.scalar(whole.ty), variable.elements());
        let size = i64::from(bits / 8);
        let lane = u32::try_from(bytes / size).ok().filter(|&lane| lane < lanes && bytes % size == 0);
        // LLVM narrows a load of which only the low bits are used.
        let is_element = load.ty().int_bits().is_some_and(|loaded| (8..=bits).contains(&loaded));
        let value = match (lane, &steps[..]) {
            (Some(0), []) if ty == whole.ty || (is_element && lanes == 1) => whole,
            (Some(lane), []) if is_element => self.op(Op::CompositeExtract, element, &[whole.id, lane]),
            // clang loads a vector of three as one of four.
            (Some(first), []) if self.scalar(ty) == element && lanes > 1 => {
                let picked = (first..first + self.lanes(ty)).map(|lane| if lane < lanes { lane } else { u32::MAX });
                self.op(Op::VectorShuffle, ty, &Vec::from_iter([whole.id, whole.id].into_iter().chain(picked)))
            }
            (Some(0), &[(index, stride)]) if is_element && lanes > 1 && stride == size as u64 => {
                let index = self.operand(index)?;
                self.op(Op::VectorExtractDynamic, element, &[whole.id, index.id])
            }
            _ => return Err(only_loads(&name)),
        };
        Ok(self.resized(value, ty, false))
    }
}

pub fn only_loads(name: &str) -> crate::target::legal::Obstacle {
    crate::target::legal::Obstacle::of(
        format!("`{name}` has no address on the device: it can only be loaded, whole or by element"),
        "load it in its own type, and pass the value on",
    )
}
