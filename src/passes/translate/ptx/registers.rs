//! The registers of one piece of assembly, and the operands that name them.

use super::parse::{self, Number, unreadable};
use crate::{
    dialect::gpu::{self, Call, nvvm::SPECIAL_REGISTER},
    ir::{Builder, Map, Opcode, Space, Type, Value},
    rebuild::term::Term,
    target::legal::Obstacle,
};

pub struct Registers<'a> {
    builder: &'a Builder<'a>,
    /// What each holds, in its own type. Undefined until it is written.
    pub values: Vec<Value<'a>>,
    /// From the outermost.
    pub scopes: Vec<Map<String, usize>>,
}

impl<'a> Registers<'a> {
    pub fn new(builder: &'a Builder<'a>) -> Self {
        Self { builder, values: Vec::new(), scopes: vec![Map::default()] }
    }

    pub fn declare(&mut self, name: String, value: Value<'a>) {
        self.name(name, self.values.len());
        self.values.push(value);
    }

    pub fn name(&mut self, name: String, register: usize) {
        self.scopes.last_mut().expect("a scope").insert(name, register);
    }

    pub fn find(&self, name: &str) -> Result<usize, Obstacle> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name).copied()).ok_or_else(|| {
            let cause = format!("`{name}` is no operand or register of this inline PTX");
            Obstacle::of(cause, "declare a register in the statement that uses it, and pass variables as operands")
        })
    }

    fn term(&self, value: Value<'a>) -> Term<'a> {
        Term { builder: self.builder, value }
    }

    /// The bits of a number or a pointer.
    fn bits(&self, value: Value<'a>) -> Option<Term<'a>> {
        let width = self.width(value.ty())?;
        Some(self.term(value).reinterpret(self.builder.context().int(width)))
    }

    fn width(&self, ty: Type<'a>) -> Option<u32> {
        let of_pointer = ty.space().filter(|_| ty.is_pointer()).map(|space| self.builder.module().pointer_bits(space));
        of_pointer.or_else(|| ty.primitive_bits()?.try_into().ok())
    }

    pub fn read(&self, operand: &str, ty: Type<'a>) -> Result<Term<'a>, Obstacle> {
        let (context, width) = (self.builder.context(), self.width(ty).expect("a number"));
        if let Some(members) = members(operand, width) {
            let bits = width / members.len() as u32;
            let member = |name| self.read(name, context.int(bits));
            let members = members.into_iter().map(|name| Ok(member(name)?.value)).collect::<Result<Vec<_>, _>>()?;
            return Ok(self
                .term(self.builder.assemble(context.int(bits).vector(members.len() as u32), &members))
                .reinterpret(ty));
        }
        if let Some(name) = operand.strip_prefix('!').filter(|name| width == 1 && !name.starts_with('!')) {
            return Ok(!self.read(name, ty)?);
        }
        let value = match parse::number(operand) {
            Some(Number::Integer(number)) if ty.int_bits().is_some() => ty.constant(number),
            Some(Number::Bits(bits, 32)) if width == 64 && ty.float_bits().is_some() => {
                ty.float_constant(f32::from_bits(bits as u32).into())
            }
            Some(Number::Bits(bits, 64)) if width == 32 && ty.float_bits().is_some() => {
                ty.float_constant(f64::from_bits(bits))
            }
            Some(Number::Bits(bits, own_width)) if own_width == width => context.int(width).constant(bits),
            Some(Number::Real(number)) if ty.float_bits().is_some() => ty.float_constant(number),
            Some(_) => return Err(unreadable(operand)),
            None => match self.find(operand) {
                Ok(register) => self.values[register],
                Err(unknown) => self.special(operand).ok_or(unknown)??,
            },
        };
        if value.ty() == ty {
            return Ok(self.term(value));
        }
        // A number that is an operand of the assembly has the width of its C type. `r` widens a `bool` or a `char`.
        let bits = self.bits(value).ok_or_else(|| unreadable(operand))?;
        let is_number = value.ty().int_bits().is_some() && (value.is_constant() || bits.width() <= 8);
        if bits.width() < width && !is_number {
            return Err(Obstacle::of(
                format!("`{operand}` has too few bits for its PTX instruction"),
                "mend its constraint",
            ));
        }
        Ok(bits.resize(width, value.is_constant() && bits.width() > 8).reinterpret(ty))
    }

    /// `%tid.x` and its kin, which NVVM has as intrinsics.
    fn special(&self, operand: &str) -> Option<Result<Value<'a>, Obstacle>> {
        let name = format!("{SPECIAL_REGISTER}{}", operand.strip_prefix('%')?.replace("mask_", "mask."));
        let read = |row| Call::new(self.builder, &name, &[], self.builder.context().int(32)).build(row);
        let in_ptx = |it: Obstacle| Obstacle { cause: it.cause.replace(&name, operand), ..it };
        Some(gpu::find(&name)?.map_err(in_ptx).and_then(read))
    }

    /// `[base]` or `[base + offset]`, as a pointer into `space`.
    pub fn address(&self, operand: &str, space: Space) -> Result<Term<'a>, Obstacle> {
        let inside =
            operand.strip_prefix('[').and_then(|it| it.strip_suffix(']')).ok_or_else(|| unreadable(operand))?;
        let (base, offset) = inside.split_once('+').unwrap_or((inside, "0"));
        let (context, base) = (self.builder.context(), self.values[self.find(base.trim())?]);
        let base = match base.ty().is_pointer() {
            true => self.builder.cast_to_space(base, space),
            false => {
                self.bits(base).ok_or_else(|| unreadable(operand))?.cast(Opcode::IntToPtr, context.pointer(space)).value
            }
        };
        Ok(self.term(self.builder.byte_offset(base, self.read(offset.trim(), context.int(64))?.value)))
    }

    /// A register that is wider than the value gets it extended.
    pub fn write(&mut self, operand: &str, value: Term<'a>, signed: bool) -> Result<(), Obstacle> {
        if let Some(members) = members(operand, value.width()) {
            let count = members.len() as u32;
            let vector = value.reinterpret(self.builder.context().int(value.width() / count).vector(count));
            return members
                .into_iter()
                .zip(0..)
                .try_for_each(|(name, lane)| self.write(name, vector.member(lane), signed));
        }
        if operand == "_" {
            return Ok(());
        }
        let register = self.find(operand)?;
        let ty = self.values[register].ty();
        let width = self.width(ty).ok_or_else(|| unreadable(operand))?;
        self.values[register] =
            if value.ty() == ty { value } else { value.bits().resize(width, signed).reinterpret(ty) }.value;
        Ok(())
    }
}

/// The names in `{a, b}`, if they can share `width` bits evenly.
fn members(operand: &str, width: u32) -> Option<Vec<&str>> {
    let inside = operand.strip_prefix('{')?.strip_suffix('}').filter(|inside| !inside.contains('{'))?;
    Some(parse::list(inside)).filter(|names| matches!(names.len(), 1 | 2 | 4) && width >= 8 * names.len() as u32)
}
