//! The inline assembly that libraries have in everyday code: `cpuid`, libm's square roots and fused products, the
//! comparisons that cryptography keeps from the optimiser, and streaming stores.
//!
//! It is executed on a model of the registers, each of which holds a value of the IR. Whatever the model lacks, such as
//! another flag than zero, or a jump, leaves the whole statement untranslated, which is an error later.

use super::intrinsics::{lanes, sign_bits};
use crate::{
    ir::{Builder, Map, Opcode, Type, Value},
    rebuild::term::Term,
};

/// A mnemonic's spellings, how many operands it has, and what it does to them, the destination first.
type Row = (&'static [&'static str], usize, for<'a> fn(&mut Machine<'a>, &[Operand]) -> Option<()>);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    // No leaf is supported, so no extension is.
    (&["cpuid"], 0, |m, _| NAMED.iter().try_for_each(|name| m.write(&named(name, 32), m.int(32, 0)))),
    (&["mov", "movl", "movq"], 2, |m, o| m.write(&o[0], m.integer(&o[1])?)),
    (&["xchg", "xchgl", "xchgq"], 2, |m, o| {
        let (first, second) = (m.integer(&o[0])?, m.integer(&o[1])?);
        m.write(&o[0], second).and(m.write(&o[1], first))
    }),
    (&["xor"], 2, |m, o| m.on_integers(o, |a, b| a ^ b).and_then(|result| m.write(&o[0], result))),
    (&["test"], 2, |m, o| m.on_integers(o, |a, b| a & b).map(drop)),
    (&["cmp"], 2, |m, o| m.on_integers(o, |a, b| a - b).map(drop)),
    (&["cmovz", "cmove"], 2, |m, o| m.write(&o[0], m.integer(&o[0])?.unless(m.is_zero?, m.integer(&o[1])?))),
    (&["cmovnz", "cmovne"], 2, |m, o| m.write(&o[0], m.integer(&o[1])?.unless(m.is_zero?, m.integer(&o[0])?))),
    (&["sqrtss"], 2, |m, o| m.on_floats(32, o, |x| x[1].apply("sqrt", &[]))),
    (&["sqrtsd"], 2, |m, o| m.on_floats(64, o, |x| x[1].apply("sqrt", &[]))),
    (&["vfmadd213ss"], 3, |m, o| m.on_floats(32, o, |x| x[1].fma(x[0], x[2]))),
    (&["vfmadd213sd"], 3, |m, o| m.on_floats(64, o, |x| x[1].fma(x[0], x[2]))),
    (&["vfmaddss"], 4, |m, o| m.on_floats(32, o, |x| x[1].fma(x[2], x[3]))),
    (&["vfmaddsd"], 4, |m, o| m.on_floats(64, o, |x| x[1].fma(x[2], x[3]))),
    (&["pand"], 2, |m, o| m.on_bytes(o, |a, b| a & b)),
    (&["pcmpeqb"], 2, |m, o| m.on_bytes(o, |a, b| a.eq(b).resize(8, true))),
    (&["pmovmskb"], 2, |m, o| m.write(&o[0], sign_bits(m.bytes(&o[1])?).resize(o[0].bits?, false))),
    (&["movnti"], 2, |m, o| m.store(&o[0], m.integer(&o[1])?, 1)),
    (&["movntps", "movntpd", "movntdq"], 2, |m, o| m.store(&o[0], m.bytes(&o[1])?, 16)),
];

/// The registers that assembly may name itself.
const NAMED: [&str; 4] = ["ax", "bx", "cx", "dx"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Register {
    Named(&'static str),
    /// The one that the compiler picks for the operand of this number.
    Picked(usize),
}

#[derive(Clone, Debug)]
struct Operand {
    register: Register,
    /// How much of a general register it is. None for a vector register.
    bits: Option<u32>,
    is_address: bool,
}

fn named(name: &'static str, bits: u32) -> Operand {
    Operand { register: Register::Named(name), bits: Some(bits), is_address: false }
}

struct Machine<'a> {
    builder: &'a Builder<'a>,
    /// Each value keeps its type until an instruction needs another.
    registers: Map<Register, Term<'a>>,
    is_zero: Option<Term<'a>>,
}

pub fn asks_for_extensions(call: Value<'_>) -> bool {
    let text = call.is(Opcode::Call).then(|| call.called_value().inline_asm_text()).flatten();
    text.is_some_and(|text| statements(&text).iter().any(|statement| statement == "cpuid"))
}

/// Builds what the call of this text does, and gives its outputs.
pub fn translate<'a>(builder: &'a Builder<'a>, call: Value<'a>, text: &str) -> Option<Vec<Value<'a>>> {
    let constraints = call.called_value().inline_asm_constraints()?;
    let constraints: Vec<_> = constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~')).collect();
    let outputs = match constraints.iter().filter(|it| it.starts_with('=')).count() {
        0 => Vec::new(),
        1 => vec![call.ty()],
        count => (call.ty().is_aggregate() && call.ty().member_count() == count as u64).then(|| call.ty().parts())?,
    };
    let types: Vec<_> = outputs.iter().copied().chain(call.arguments().iter().map(|it| it.ty())).collect();
    let mut operands: Vec<Operand> = Vec::new();
    for (number, constraint) in constraints.iter().enumerate() {
        operands.push(bind(constraint, number, *types.get(number)?, &operands)?);
    }
    let inputs = operands[outputs.len()..].iter().zip(call.arguments());
    let registers = inputs.map(|(operand, value)| (operand.register.clone(), Term { builder, value })).collect();

    let (mut machine, is_intel) = (Machine { builder, registers, is_zero: None }, call.called_value().is_intel_asm());
    for statement in statements(text) {
        let (mnemonic, list) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
        let list = list.split(',').map(str::trim).filter(|it| !it.is_empty());
        let mut list = list.map(|it| parse_operand(it, &operands)).collect::<Option<Vec<_>>>()?;
        if !is_intel {
            list.reverse();
        }
        let (.., execute) = ROWS.iter().find(|row| row.0.contains(&mnemonic) && row.1 == list.len())?;
        execute(&mut machine, &list)?;
    }
    operands.iter().zip(outputs).map(|(operand, ty)| Some(machine.output(operand, ty)?.value)).collect()
}

/// Without comments, and with AT&T's choice wherever there is one for each syntax.
fn statements(text: &str) -> Vec<String> {
    let without = |text: &str, start: &str, end: &str| {
        let mut parts = text.split(start);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |kept, part| kept + part.split_once(end).map_or(part, |it| it.1))
    };
    let text = without(&without(text, "/*", "*/"), "$|", "$)").replace("$(", "");
    let lines = text.lines().flat_map(|line| line.split('#').next().unwrap_or_default().split(';'));
    lines.map(|line| line.trim().to_lowercase()).filter(|line| !line.is_empty()).collect()
}

/// The register that a constraint gives a value of this type.
fn bind(constraint: &str, number: usize, ty: Type<'_>, earlier: &[Operand]) -> Option<Operand> {
    let bits = if ty.is_pointer() { Some(64) } else { ty.int_bits() };
    let (register, bits) = match constraint.trim_start_matches(['=', '&']) {
        "x" => (Register::Picked(number), None),
        "r" | "q" => (Register::Picked(number), Some(bits?)),
        name => match name.parse::<usize>() {
            Ok(output) => return earlier.get(output).cloned(),
            Err(_) => (parse_name(name.strip_prefix('{')?.strip_suffix('}')?)?.register, Some(bits?)),
        },
    };
    bits.is_none_or(|bits| [8, 16, 32, 64].contains(&bits)).then_some(Operand { register, bits, is_address: false })
}

fn parse_name(name: &str) -> Option<Operand> {
    let (size, letters) = name.split_at_checked(name.len().checked_sub(2)?)?;
    let &(_, bits) = [("", 16), ("e", 32), ("r", 64)].iter().find(|it| it.0 == size)?;
    Some(named(NAMED.iter().find(|&&own| own == letters)?, bits))
}

fn parse_operand(text: &str, operands: &[Operand]) -> Option<Operand> {
    if let Some((_, inside)) = text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        let has_offset = !text.starts_with('[') && !text.contains("ptr [");
        let address = parse_operand(inside.trim(), operands).filter(|it| it.bits == Some(64) && !has_offset)?;
        return Some(Operand { is_address: true, ..address });
    }
    let Some(reference) = text.strip_prefix('$') else { return parse_name(text.trim_start_matches('%')) };
    let reference = reference.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(reference);
    let (number, modifier) = reference.split_once(':').unwrap_or((reference, ""));
    let operand = operands.get(number.parse::<usize>().ok()?)?.clone();
    let bits = match (operand.bits, modifier) {
        (None, "" | "x") => None,
        (bits, "") => bits,
        (Some(_), _) => Some([("b", 8), ("w", 16), ("k", 32), ("q", 64)].iter().find(|it| it.0 == modifier)?.1),
        _ => return None,
    };
    Some(Operand { bits, ..operand })
}

impl<'a> Machine<'a> {
    fn int(&self, bits: u32, value: i32) -> Term<'a> {
        Term { builder: self.builder, value: self.builder.int(bits, value) }
    }

    /// A register that nothing has set holds anything, so zero will do.
    fn integer(&self, operand: &Operand) -> Option<Term<'a>> {
        let bits = operand.bits.filter(|_| !operand.is_address)?;
        Some(match self.registers.get(&operand.register) {
            Some(value) if value.ty().is_pointer() => value.cast(Opcode::PtrToInt, self.builder.context().int(bits)),
            Some(value) => value.resize(bits, false),
            None => self.int(bits, 0),
        })
    }

    /// Writing 32 bits clears the rest of a register. Writing fewer keeps it.
    fn write(&mut self, operand: &Operand, mut value: Term<'a>) -> Option<()> {
        let bits = operand.bits.filter(|&bits| bits == value.width() && !operand.is_address)?;
        if bits < 32 {
            let old = self.integer(&Operand { bits: Some(64), ..operand.clone() })?;
            value = (old >> bits << bits) | value.resize(64, false);
        }
        self.registers.insert(operand.register.clone(), value);
        Some(())
    }

    /// Sets the zero flag, and gives the result.
    fn on_integers(&mut self, operands: &[Operand], apply: fn(Term<'a>, Term<'a>) -> Term<'a>) -> Option<Term<'a>> {
        let (left, right) = (self.integer(&operands[0])?, self.integer(&operands[1])?);
        let result = (left.ty() == right.ty()).then(|| apply(left, right))?;
        self.is_zero = Some(result.eq(0));
        Some(result)
    }

    /// Only for registers that hold one float, and so have no other lanes to keep.
    fn on_floats(&mut self, bits: u32, operands: &[Operand], apply: fn(&[Term<'a>]) -> Term<'a>) -> Option<()> {
        let held = |operand: &Operand| self.registers.get(&operand.register).copied();
        let unset = held(operands.last()?)?;
        let values: Vec<_> = operands.iter().map(|operand| held(operand).unwrap_or(unset)).collect();
        let are_floats = values.iter().all(|value| value.ty().float_bits() == Some(bits));
        are_floats.then(|| _ = self.registers.insert(operands[0].register.clone(), apply(&values)))
    }

    fn bytes(&self, operand: &Operand) -> Option<Term<'a>> {
        let value = self.registers.get(&operand.register).filter(|value| value.ty().primitive_bits() == Some(128))?;
        Some(value.reinterpret(self.builder.context().int(8).vector(16)))
    }

    fn on_bytes(&mut self, operands: &[Operand], apply: fn(Term<'a>, Term<'a>) -> Term<'a>) -> Option<()> {
        let (left, right) = (self.bytes(&operands[0])?, self.bytes(&operands[1])?);
        let results: Vec<_> = lanes(left).zip(lanes(right)).map(|(a, b)| apply(a, b).value).collect();
        self.registers.insert(operands[0].register.clone(), left.with(self.builder.assemble(left.ty(), &results)));
        Some(())
    }

    fn store(&self, place: &Operand, value: Term<'a>, alignment: u64) -> Option<()> {
        let address = self.registers.get(&place.register).filter(|it| place.is_address && it.ty().is_pointer())?;
        self.builder.store(value.value, address.value).aligned(alignment);
        Some(())
    }

    fn output(&self, operand: &Operand, ty: Type<'a>) -> Option<Term<'a>> {
        match self.registers.get(&operand.register) {
            Some(&value) if value.ty() == ty => Some(value),
            _ if ty.is_pointer() => Some(self.integer(operand)?.cast(Opcode::IntToPtr, ty)),
            _ if operand.bits.is_some() => self.integer(operand),
            Some(value) => (value.ty().primitive_bits() == ty.primitive_bits()).then(|| value.reinterpret(ty)),
            None => Some(self.int(1, 0).with(ty.zero())),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_row() {
        let rows: Vec<_> = super::ROWS.iter().map(|row| row.0.join(" ") + "\n").collect();
        crate::manual::expect_section("x86.md", "assembly", &format!("```text\n{}```\n", rows.concat()));
    }
}
