//! What running an instruction may do that the host can see, and whether the device can run it at all.

use std::ops::BitOr;

use crate::{
    analysis::{
        accesses::{addresses, underlying_objects, values_kept_in},
        call_graph::{callees_first, has_known_callers},
    },
    dialect::{self, Meaning},
    ir::{Function, Global, Map, Module, Opcode, Set, Space, Value},
    options::{Options, matches_any},
    target::{builtins, stops::MARKER},
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    const NONE: Self = Self(0);
    /// It prints, waits, or writes a variable of the module.
    pub const VISIBLE: Self = Self(1);
    /// It writes through a parameter of its function.
    pub const WRITES_PARAMETER: Self = Self(2);
    /// It writes through a pointer that was kept in the work-item's own memory, as a string does, or in a number.
    pub const WRITES_UNTRACED: Self = Self(4);
    /// It uses an undefined symbol, a thread-local variable or assembly.
    pub const NEEDS_HOST: Self = Self(8);
    pub const STOPS: Self = Self(16);

    pub fn has_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn writes(self) -> bool {
        self.has_any(Self::VISIBLE | Self::WRITES_PARAMETER | Self::WRITES_UNTRACED)
    }
}

impl BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What a call of each function does. One that is missing, as in recursion, may do anything.
pub struct Summaries<'ir> {
    pub of_functions: Map<Function<'ir>, Effects>,
    /// The parameters that are only ever given literals, as a message is.
    texts: Set<Value<'ir>>,
}

impl<'ir> Summaries<'ir> {
    pub fn of_declarations(module: Module<'ir>, options: &Options) -> Self {
        let summarise = |function: Function<'ir>| {
            let name = function.name();
            let prints = matches!(dialect::routine(function), Some(Meaning::Print(_)));
            match name.strip_prefix("llvm.").map(|rest| rest.split('.').next().unwrap_or(rest)) {
                _ if name == MARKER => Effects::STOPS,
                Some("assume" | "lifetime" | "experimental" | "stacksave" | "stackrestore") => Effects::NONE,
                Some("va_start" | "va_copy" | "va_end") => Effects::WRITES_PARAMETER | Effects::NEEDS_HOST,
                Some(_) => Effects::VISIBLE,
                None if prints || builtins::is_known(function) => Effects::VISIBLE,
                None if matches_any(&options.imports, &name) => Effects::VISIBLE,
                None => Effects::WRITES_PARAMETER | Effects::NEEDS_HOST,
            }
        };
        let of_functions = module.declarations().into_iter().map(|function| (function, summarise(function))).collect();
        Self { of_functions, texts: text_parameters(module) }
    }

    /// Whether this calls assembly, or a function that nothing defines.
    pub fn is_foreign_call(&self, call: Value<'ir>) -> bool {
        let is_undefined = |callee: Function<'ir>| callee.is_declaration() && self.needs_host(callee);
        call.is(Opcode::Call) && (call.called_value().is_inline_asm() || call.callee().is_some_and(is_undefined))
    }

    pub fn needs_host(&self, function: Function<'ir>) -> bool {
        self.of_functions.get(&function).is_some_and(|effects| effects.has_any(Effects::NEEDS_HOST))
    }

    pub fn of(&self, instruction: Value<'ir>) -> Effects {
        let own = match (instruction.opcode(), addresses(instruction).first()) {
            (Some(Opcode::Load | Opcode::Fence), _) => Effects::NONE,
            (_, Some(address)) if instruction.may_write_memory() => self.of_write(instruction.operand(address.index)),
            (Some(Opcode::Call), _) => self.of_call(instruction),
            (Some(Opcode::Invoke | Opcode::CallBr), _) => Effects::VISIBLE,
            _ => Effects::NONE,
        };
        if instruction.operands().any(is_host_variable) { own | Effects::NEEDS_HOST } else { own }
    }

    fn of_call(&self, call: Value<'ir>) -> Effects {
        let Some(&summary) = call.callee().and_then(|callee| self.of_functions.get(&callee)) else {
            return Effects::VISIBLE;
        };
        if !call.may_write_memory() {
            return summary.without(Effects::VISIBLE | Effects::WRITES_PARAMETER | Effects::WRITES_UNTRACED);
        }
        let pointers = call.arguments().into_iter().filter(|argument| argument.ty().is_pointer());
        let written = pointers.filter(|_| summary.has_any(Effects::WRITES_PARAMETER));
        written.map(|pointer| self.of_write(pointer)).fold(summary.without(Effects::WRITES_PARAMETER), BitOr::bitor)
    }

    fn of_write(&self, pointer: Value<'ir>) -> Effects {
        const MOST_OBJECTS: usize = 32;
        let (mut effects, mut seen, mut pending) = (Effects::NONE, Set::default(), vec![pointer]);
        while let Some(pointer) = pending.pop() {
            let Some(objects) = underlying_objects(pointer).filter(|_| seen.len() < MOST_OBJECTS) else {
                return Effects::VISIBLE;
            };
            for object in objects.into_iter().filter(|&object| seen.insert(object)) {
                effects = effects | self.of_write_to(object, &mut pending);
            }
        }
        effects
    }

    /// Adds to `sources` the pointers that `object` may have been found through.
    fn of_write_to(&self, object: Value<'ir>, sources: &mut Vec<Value<'ir>>) -> Effects {
        if let Some(variable) = object.as_global() {
            let is_unseen = variable.is_read_only() || is_host_variable(object);
            return if is_unseen { Effects::NONE } else { Effects::VISIBLE };
        }
        match object.opcode() {
            None if object.is_argument() && !self.texts.contains(&object) => Effects::WRITES_PARAMETER,
            None | Some(Opcode::Alloca) => Effects::NONE,
            Some(Opcode::Load) if holds_host_address(object.operand(0)) => Effects::NONE,
            Some(Opcode::Load) => match values_kept_in(object.operand(0)) {
                Some(values) => {
                    sources.extend(values);
                    Effects::NONE
                }
                None => {
                    sources.push(object.operand(0));
                    Effects::WRITES_UNTRACED
                }
            },
            Some(Opcode::Call) => {
                sources.extend(object.arguments().into_iter().filter(|argument| argument.ty().is_pointer()));
                let is_fresh = self.is_foreign_call(object) || object.called_intrinsic().is_some();
                if is_fresh { Effects::NONE } else { Effects::WRITES_UNTRACED }
            }
            Some(Opcode::IntToPtr) => Effects::WRITES_UNTRACED,
            Some(_) => Effects::VISIBLE,
        }
    }
}

fn text_parameters<'ir>(module: Module<'ir>) -> Set<Value<'ir>> {
    let mut texts = Set::default();
    for function in callees_first(module).into_iter().rev().filter(|&function| has_known_callers(function)) {
        let calls = function.calls();
        for (index, parameter) in function.parameters().into_iter().enumerate().filter(|it| it.1.ty().is_pointer()) {
            let is_text = |value: Value<'ir>| {
                texts.contains(&value) || value.without_pointer_casts().as_global().is_some_and(Global::is_read_only)
            };
            let passes_text = |call: &Value<'ir>| match call.operand(index) {
                load if load.is(Opcode::Load) => {
                    values_kept_in(load.operand(0)).is_some_and(|it| it.into_iter().all(is_text))
                }
                argument => is_text(argument),
            };
            if calls.iter().all(passes_text) {
                texts.insert(parameter);
            }
        }
    }
    texts
}

fn holds_host_address(pointer: Value<'_>) -> bool {
    is_host_variable(pointer) || pointer.as_global().and_then(Global::initializer).is_some_and(is_host_variable)
}

fn is_host_variable(mut pointer: Value<'_>) -> bool {
    while pointer.is_constant_expression() {
        pointer = pointer.operand(0);
    }
    let is_undefined = |variable: Value<'_>| {
        variable.is_declaration()
            && variable.ty().space() == Some(Space::PRIVATE)
            && !variable.name().starts_with(builtins::Variable::PREFIX)
    };
    pointer.as_global().is_some_and(|variable| variable.is_thread_local() || is_undefined(*variable))
}
