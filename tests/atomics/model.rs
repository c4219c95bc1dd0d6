//! The atomics under test, with what each does according to LLVM's language reference.

use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub name: &'static str,
    pub bits: u32,
}

pub const TYPES: [Type; 8] = [
    Type { name: "i8", bits: 8 },
    Type { name: "i16", bits: 16 },
    Type { name: "i32", bits: 32 },
    Type { name: "i64", bits: 64 },
    Type { name: "half", bits: 16 },
    Type { name: "bfloat", bits: 16 },
    Type { name: "float", bits: 32 },
    Type { name: "double", bits: 64 },
];

const INTEGER_OPERATIONS: &str =
    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat cmpxchg load store";
const FLOAT_OPERATIONS: &str = "xchg fadd fsub fmax fmin fmaximum fminimum load store";

impl Type {
    pub fn is_float(self) -> bool {
        !self.name.starts_with('i')
    }

    pub fn operations(self) -> Vec<&'static str> {
        if self.is_float() { FLOAT_OPERATIONS } else { INTEGER_OPERATIONS }.split(' ').collect()
    }

    pub fn truncate(self, bits: u64) -> u64 {
        bits & (u64::MAX >> (64 - self.bits))
    }

    fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.bits)) as i64 >> (64 - self.bits)
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self.name {
            "half" => f16::from_bits(bits as u16).to_f64(),
            "bfloat" => bf16::from_bits(bits as u16).to_f64(),
            "float" => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    pub fn encode(self, value: f64) -> u64 {
        match self.name {
            "half" => f16::from_f64(value).to_bits().into(),
            "bfloat" => bf16::from_f64(value).to_bits().into(),
            "float" => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// Any NaN stands for every other.
    pub fn canonical(self, bits: u64) -> u64 {
        if self.is_float() && self.decode(bits).is_nan() { self.encode(f64::NAN) } else { self.truncate(bits) }
    }

    /// What `operation` leaves in a cell that held `old`. The `cmpxchg` under test expects the operand's low bit,
    /// and stores the operand shifted right.
    pub fn apply(self, operation: &str, old: u64, operand: u64) -> u64 {
        let floats = |combine: fn(f64, f64) -> f64| self.encode(combine(self.decode(old), self.decode(operand)));
        self.canonical(match operation {
            "load" => old,
            "xchg" | "store" => operand,
            "add" => old.wrapping_add(operand),
            "sub" => old.wrapping_sub(operand),
            "and" => old & operand,
            "nand" => !(old & operand),
            "or" => old | operand,
            "xor" => old ^ operand,
            "max" => self.signed(old).max(self.signed(operand)) as u64,
            "min" => self.signed(old).min(self.signed(operand)) as u64,
            "umax" => old.max(operand),
            "umin" => old.min(operand),
            "uinc_wrap" if old >= operand => 0,
            "uinc_wrap" => old + 1,
            "udec_wrap" if old == 0 || old > operand => operand,
            "udec_wrap" => old - 1,
            "usub_cond" => old.checked_sub(operand).unwrap_or(old),
            "usub_sat" => old.saturating_sub(operand),
            "cmpxchg" if old == operand & 1 => operand >> 1,
            "cmpxchg" => old,
            "fadd" => floats(|left, right| left + right),
            "fsub" => floats(|left, right| left - right),
            "fmax" => floats(f64::max),
            "fmin" => floats(f64::min),
            "fmaximum" => floats(|left, right| if (left + right).is_nan() { f64::NAN } else { left.max(right) }),
            "fminimum" => floats(|left, right| if (left + right).is_nan() { f64::NAN } else { left.min(right) }),
            _ => unreachable!("{operation}"),
        })
    }

    /// IR that does `operation` on `cell` with the `i64` `%operand`, and leaves the old bits in `%{name}.old`.
    pub fn instructions(self, operation: &str, cell: &str, order: &str, name: &str) -> String {
        let Self { name: ty, bits } = self;
        let (narrow, widen) = if bits == 64 { ("bitcast", "bitcast") } else { ("trunc", "zext") };
        let (value, seen) = (format!("%{name}.value"), format!("%{name}.seen"));
        let access = match operation {
            "load" => format!("{seen} = load atomic {ty}, {cell} {order}, align {}", bits / 8),
            "store" => {
                format!("store atomic {ty} {value}, {cell} {order}, align {}\n{seen} = freeze {ty} {value}", bits / 8)
            }
            "cmpxchg" => format!(
                "%{name}.expected = and {ty} {value}, 1
                 %{name}.new = lshr {ty} {value}, 1
                 %{name}.pair = cmpxchg {cell}, {ty} %{name}.expected, {ty} %{name}.new {order} {order}
                 %{name}.found = extractvalue {{ {ty}, i1 }} %{name}.pair, 0
                 %{name}.swapped = extractvalue {{ {ty}, i1 }} %{name}.pair, 1
                 {seen} = select i1 %{name}.swapped, {ty} %{name}.expected, {ty} %{name}.found"
            ),
            _ => format!("{seen} = atomicrmw {operation} {cell}, {ty} {value} {order}"),
        };
        format!(
            "%{name}.bits = {narrow} i64 %operand to i{bits}
             {value} = bitcast i{bits} %{name}.bits to {ty}
             {access}
             %{name}.seen.bits = bitcast {ty} {seen} to i{bits}
             %{name}.old = {widen} i{bits} %{name}.seen.bits to i64\n"
        )
    }
}
