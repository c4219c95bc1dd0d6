//! Reads a function's declarations, and gives each variable a place in its frame.

use rustc_hash::FxHashMap;

use super::{Parsed, Type};

/// Where the variables that vISA defines are, in every frame.
pub mod predefined {
    /// The thread's header.
    pub const R0: usize = 0;
    pub const STACK_POINTER: usize = 64;
    pub const FRAME_POINTER: usize = 72;
    /// The modes of floating point.
    pub const CONTROL: usize = 80;
    pub const EXECUTION_MASK: usize = 84;
    /// The thread's place in the device, and the lanes that it started with.
    pub const STATE: usize = 96;
    pub const TIME_STAMP: usize = 112;
    /// Variables that are always 0 here, as each thread is the device's first.
    pub const ZEROS: usize = 136;
    pub const ARGUMENTS: usize = 192;
    pub const RETURN_VALUE: usize = ARGUMENTS + 32 * 64;
    pub const END: usize = RETURN_VALUE + 12 * 64;
}

/// A region may reach past its variable in lanes whose values nothing uses.
const SLACK: usize = 2048;
const MAX_FRAME_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    General,
    Address,
    Predicate,
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub class: Class,
    pub ty: Type,
    pub elements: usize,
    pub offset: usize,
    /// The bounds of the variable that it is an alias of, or its own.
    pub storage: (usize, usize),
}

/// A variable that starts with a part of the payload.
pub struct Input {
    pub variable: usize,
    /// A byte of the register file, as the thread finds it.
    pub offset: usize,
    pub size: usize,
}

pub struct Variables<'a> {
    pub register_bytes: usize,
    by_name: FxHashMap<&'a str, Variable>,
    end: usize,
}

impl<'a> Variables<'a> {
    pub fn new(text: &str) -> Parsed<Self> {
        use predefined::*;
        // Nothing else in a dump gives the size of a register.
        let header = text.lines().find(|line| line.contains("alias=<%r0, 0>"));
        let aligned_to_64 = header.map_or_else(|| text.contains("align=wordx32"), |line| line.contains("wordx32"));
        let predefined = [
            ("%r0", Type::U32, R0, 16),
            ("%group_id_x", Type::U32, R0 + 4, 1),
            ("%group_id_y", Type::U32, R0 + 24, 1),
            ("%group_id_z", Type::U32, R0 + 28, 1),
            ("%sp", Type::U64, STACK_POINTER, 1),
            ("%fp", Type::U64, FRAME_POINTER, 1),
            ("%cr0", Type::U32, CONTROL, 1),
            ("%ce0", Type::U32, EXECUTION_MASK, 1),
            ("%sr0", Type::U32, STATE, 4),
            ("%tsc", Type::U32, TIME_STAMP, 5),
            ("%hw_id", Type::U32, ZEROS, 1),
            ("%msg0", Type::U32, ZEROS, 3),
            ("%arg", Type::U32, ARGUMENTS, (RETURN_VALUE - ARGUMENTS) / 4),
            ("%retval", Type::U32, RETURN_VALUE, (END - RETURN_VALUE) / 4),
        ];
        if !text.starts_with(".version 4.") {
            return Err("this is not vISA of version 4".into());
        }
        let by_name = predefined.into_iter().map(|(name, ty, offset, elements)| {
            let storage = (offset, offset + elements * ty.bytes());
            (name, Variable { class: Class::General, ty, elements, offset, storage })
        });
        Ok(Self { register_bytes: if aligned_to_64 { 64 } else { 32 }, by_name: by_name.collect(), end: END })
    }

    pub fn frame_bytes(&self) -> usize {
        self.end + SLACK
    }

    pub fn get(&self, name: &str) -> Parsed<Variable> {
        self.by_name.get(name).copied().ok_or_else(|| format!("unknown variable `{name}`"))
    }

    /// Takes what follows `.decl`.
    pub fn declare(&mut self, declaration: &'a str) -> Parsed<()> {
        let name = declaration.split(' ').next().unwrap_or_default();
        let elements = number(declaration, " num_elts=")?;
        let (class, ty, bytes) = match field(declaration, " v_type=")? {
            "G" => match Type::named(field(declaration, " type=")?) {
                Some(ty) => (Class::General, ty, elements * ty.bytes()),
                None => return Ok(()),
            },
            "A" => (Class::Address, Type::U64, elements * 8),
            "P" => (Class::Predicate, Type::U32, 4),
            // Surfaces and samplers. An instruction that names one is unsupported.
            _ => return Ok(()),
        };
        let (offset, storage) = if let Some((_, alias)) = declaration.split_once("alias=<") {
            let (base, offset) = alias.split_once(", ").ok_or("malformed alias")?;
            let Ok(base) = self.get(base) else { return Ok(()) };
            let offset: u32 = offset.split('>').next().and_then(|it| it.parse().ok()).ok_or("malformed alias")?;
            (base.offset + offset as usize, base.storage)
        } else {
            // What is aligned to a register has it to itself.
            let whole_registers = bytes > self.register_bytes || self.is_register_aligned(declaration);
            let start = self.end;
            self.end += bytes.next_multiple_of(if whole_registers { self.register_bytes } else { 8 });
            (start, (start, self.end))
        };
        if self.end > MAX_FRAME_BYTES || offset > storage.1 {
            return Err(format!("`{name}` is out of range"));
        }
        self.by_name.insert(name, Variable { class, ty, elements, offset, storage });
        Ok(())
    }

    fn is_register_aligned(&self, declaration: &str) -> bool {
        match field(declaration, " align=") {
            Ok("hword") => self.register_bytes == 32,
            Ok("GRF" | "GRFx2" | "2GRF" | "wordx32" | "wordx64") => true,
            _ => false,
        }
    }

    /// Takes what follows `.input`. `None` for a surface or a sampler.
    pub fn input(&self, input: &str) -> Parsed<Option<Input>> {
        let Ok(variable) = self.get(input.split(' ').next().unwrap_or_default()) else { return Ok(None) };
        let size = number(input, " size=")?.min(variable.storage.1 - variable.offset);
        Ok(Some(Input { variable: variable.offset, offset: number(input, " offset=")?, size }))
    }
}

fn field<'a>(line: &'a str, key: &str) -> Parsed<&'a str> {
    let (_, rest) = line.split_once(key).ok_or_else(|| format!("no `{}`", key.trim()))?;
    Ok(rest.split(' ').next().unwrap_or_default())
}

fn number(line: &str, key: &str) -> Parsed<usize> {
    field(line, key)?.parse::<u32>().map(|number| number as usize).map_err(|_| format!("malformed `{}`", key.trim()))
}
