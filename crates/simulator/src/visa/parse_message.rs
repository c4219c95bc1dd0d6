//! Decodes a message, such as `lsc_load.ugm.ca.ca (M1, 16) V5:d32x2 bss(V3)[V4+0x10]:a32`.

use super::{
    parse_operand::{hexadecimal, malformed},
    *,
};

/// What follows a data operand's colon.
struct Shape {
    element_bytes: usize,
    slot_bytes: usize,
    elements: u64,
    is_block: bool,
}

impl Scope<'_> {
    pub fn message(&self, name: &str, suffix: &str, operands: &str, size: usize) -> Parsed<Operation> {
        // What follows the unit concerns only caches.
        let space = match suffix.split('.').next() {
            Some("ugm" | "ugml") => Space::Global,
            Some("slm") => Space::Local,
            Some("tgm") if name == "lsc_fence" => return Ok(Operation::Nothing),
            _ => return Err(format!("`{name}` on an image")),
        };
        let operands = operands.replace(", ", ",");
        let operands: Vec<_> = operands.split_whitespace().collect();
        let (data, address, sources) = match (name, operands.as_slice()) {
            ("lsc_fence", []) => return Ok(Operation::Fence(space)),
            ("lsc_load" | "lsc_load_strided" | "lsc_load_quad", [data, address]) => (data, address, None),
            ("lsc_store" | "lsc_store_strided" | "lsc_store_quad", [address, data]) => (data, address, None),
            (_, [data, address, first, second]) => (data, address, Some([first, second])),
            _ => return Err(format!("unknown instruction `{name}`")),
        };
        let (data, shape) =
            data.split_once(':').and_then(|(it, text)| Some((it, shape(text)?))).ok_or_else(|| malformed(data))?;
        let lane_bytes = size * shape.slot_bytes;
        let element_stride =
            if shape.is_block { shape.slot_bytes } else { lane_bytes.next_multiple_of(self.variables.register_bytes) };
        let data_bytes = (shape.elements.count_ones() as usize - 1) * element_stride + lane_bytes;

        let is_store = name.starts_with("lsc_store");
        let access = match (self.raw(data, data_bytes, !is_store)?, sources) {
            (result, Some([first, second])) => {
                let op = atomic(name)
                    .filter(|_| shape.elements == 1)
                    .ok_or_else(|| format!("unknown instruction `{name}`"))?;
                let sources = [self.raw(first, lane_bytes, false)?, self.raw(second, lane_bytes, false)?];
                Access::Atomic { op, result, sources }
            }
            (Some(data), None) if is_store => Access::Store(data),
            (Some(data), None) => Access::Load(data),
            // A prefetch, which cannot fault.
            (None, None) => return Ok(Operation::Nothing),
        };
        let Shape { element_bytes, slot_bytes, elements, is_block } = shape;
        let (surface, rest) = address.split_once('[').ok_or_else(|| malformed(address))?;
        let (expression, ty) = rest.split_once("]:").ok_or_else(|| malformed(address))?;
        let (expression, pitch) = match expression.split_once(',') {
            Some((expression, pitch)) => (expression, Some(self.source(pitch, 1)?)),
            None => {
                let packed = Location::Immediate(element_bytes as u64 * u64::from(elements.count_ones()));
                (expression, name.ends_with("_strided").then(|| Operand::new(packed, Type::U32)))
            }
        };
        let (scale, variable, displacement) = terms(expression).ok_or_else(|| malformed(address))?;
        let ty = match ty {
            "a16" => Type::U16,
            "a32" => Type::U32,
            "a64" => Type::U64,
            _ => return Err(malformed(address)),
        };
        let addresses = if pitch.is_some() { 1 } else { size };
        let start = self.raw(variable, addresses * ty.bytes(), false)?.ok_or_else(|| malformed(address))?;
        let address =
            Operand::new(if addresses == 1 { Location::Scalar(start) } else { Location::Contiguous(start) }, ty);
        let surface = self.surface(surface, space)?;
        Ok(Operation::Message(Box::new(Message {
            access,
            surface,
            address,
            scale,
            displacement,
            pitch,
            element_bytes,
            slot_bytes,
            elements,
            element_stride,
            is_block,
            is_guess: false,
        })))
    }

    fn surface(&self, text: &str, space: Space) -> Parsed<Surface> {
        let (kind, handle) = text.strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text, ""));
        Ok(match (kind, space) {
            ("flat", Space::Local) if handle.is_empty() => Surface::Local,
            ("flat", Space::Global) if handle.is_empty() => Surface::Flat,
            ("arg", Space::Global) if handle.is_empty() => Surface::ImplicitArguments,
            ("ss", Space::Global) => Surface::Scratch,
            ("bss", Space::Global) => Surface::Bindless(self.source(handle, 1)?),
            ("bti", Space::Global) => Surface::Bound(self.source(handle, 1)?),
            _ => return Err(format!("unknown surface `{text}`")),
        })
    }
}

/// Sets [`Message::is_guess`].
pub fn mark_guesses(instructions: &mut [Instruction]) {
    let mut precedes_exchange = false;
    for instruction in instructions.iter_mut().rev() {
        match &mut instruction.operation {
            Operation::Message(message) => {
                message.is_guess = precedes_exchange && matches!(message.access, Access::Load(_));
                precedes_exchange = matches!(
                    message.access,
                    Access::Atomic { op: AtomicOp::CompareExchange | AtomicOp::FloatCompareExchange, .. }
                );
            }
            Operation::Barrier(_) | Operation::Flow(Flow::Return) => precedes_exchange = false,
            _ => {}
        }
    }
}

/// From `0x4*V12-0x10`.
fn terms(text: &str) -> Option<(u64, &str, i64)> {
    let (scale, rest) = text.split_once('*').unwrap_or(("0x1", text));
    let (variable, displacement) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
    let displacement = match displacement.split_at_checked(1) {
        Some(("-", digits)) => (hexadecimal(digits)? as i64).wrapping_neg(),
        Some((_, digits)) => hexadecimal(digits)? as i64,
        None => 0,
    };
    Some((hexadecimal(scale)?, variable, displacement))
}

/// From `d32`, `d8u32`, `d64x4t` or `d32.xz`.
fn shape(text: &str) -> Option<Shape> {
    let (text, is_block) = text.strip_suffix('t').map_or((text, false), |text| (text, true));
    let (size, elements) = if let Some((size, channels)) = text.split_once('.') {
        (size, channels.chars().map(|channel| Some(1 << "xyzw".find(channel)?)).sum::<Option<u64>>()?)
    } else {
        let (size, count) = text.split_once('x').unwrap_or((text, "1"));
        (size, u64::MAX.checked_shr(64u32.checked_sub(count.parse().ok()?)?)?)
    };
    let (element_bytes, slot_bytes) = match size {
        "d8u32" => (1, 4),
        "d16u32" => (2, 4),
        "d32" => (4, 4),
        "d64" => (8, 8),
        _ => return None,
    };
    (elements != 0).then_some(Shape { element_bytes, slot_bytes, elements, is_block })
}

fn atomic(name: &str) -> Option<AtomicOp> {
    Some(match name.strip_prefix("lsc_atomic_")? {
        "load" => AtomicOp::Load,
        "store" => AtomicOp::Exchange,
        "icas" => AtomicOp::CompareExchange,
        "iinc" => AtomicOp::Increment,
        "idec" => AtomicOp::Decrement,
        "iadd" => AtomicOp::Add,
        "isub" => AtomicOp::Subtract,
        "smin" => AtomicOp::SignedMin,
        "smax" => AtomicOp::SignedMax,
        "umin" => AtomicOp::UnsignedMin,
        "umax" => AtomicOp::UnsignedMax,
        "and" => AtomicOp::And,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "fadd" => AtomicOp::FloatAdd,
        "fsub" => AtomicOp::FloatSubtract,
        "fmin" => AtomicOp::FloatMin,
        "fmax" => AtomicOp::FloatMax,
        "fcas" => AtomicOp::FloatCompareExchange,
        _ => return None,
    })
}
