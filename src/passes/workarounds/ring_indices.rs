//! Hides from IGC's `GEPLoopStrengthReduction` what goes into an index that wraps.
//!
//! That pass drops extensions as it compares the indices in a loop. So it takes `ring[(i + 27) & 63]` to lie 15
//! elements after `ring[(i + 12) & 63]`. It cannot see through `(i + 27) ^ zero`.

use crate::{
    analysis::control_flow::Loops,
    ir::{Builder, Module, Opcode, Set, Space, Value},
    rebuild::opaque,
    session::Session,
    target::device::Device,
};

/// An index of 32 bits hardly wraps, and hiding those would cost every loop the pass's gain.
const WIDEST_RING: u32 = 16;

pub fn run<'ir>(module: Module<'ir>, session: &mut Session<'_>) {
    // IGC runs the pass for no other device.
    if !matches!(session.options.target(), Some(Device::Pvc | Device::PvcVg | Device::Cri)) {
        return;
    }
    for function in module.definitions() {
        let loops = Loops::new(function);
        // A helper may be inlined into a loop.
        let is_at_risk = |step: &Value<'ir>| {
            step.is(Opcode::Gep)
                && matches!(step.ty().space(), Some(Space::GLOBAL | Space::LOCAL | Space::GENERIC))
                && (!function.is_kernel() || loops.contains(step.block()))
        };
        let indices = function.instructions().into_iter().filter(is_at_risk).flat_map(|step| step.operands().skip(1));
        let (mut pending, mut seen, mut zero) = (Vec::from_iter(indices), Set::default(), None);
        while let Some(value) = pending.pop() {
            if !value.is_instruction() || value.ty().int_bits().is_none() || !seen.insert(value) {
                continue;
            }
            if !wraps(value) {
                pending.extend(value.operands().filter(|_| is_seen_through(value)));
            } else if may_be_a_sum(value.operand(0)) {
                let zero = *zero.get_or_insert_with(|| opaque::zero(&Builder::before(function.after_allocas())));
                let (builder, sum) = (Builder::before(value), value.operand(0));
                let hidden = builder.xor(sum, builder.resize(zero, sum.ty(), false));
                value.set_operand(0, hidden);
            }
        }
    }
}

/// Whether this keeps only the low bits of its first operand, or widens so few.
fn wraps(value: Value<'_>) -> bool {
    match value.opcode() {
        Some(Opcode::And) => value.operand(1).as_unsigned().is_some_and(|mask| mask > 1 && mask >> WIDEST_RING == 0),
        Some(Opcode::URem) => value.operand(1).as_unsigned().is_some_and(|size| size.is_power_of_two()),
        Some(Opcode::ZExt | Opcode::SExt) => {
            value.operand(0).ty().int_bits().is_some_and(|it| (2..=WIDEST_RING).contains(&it))
        }
        _ => false,
    }
}

fn is_seen_through(value: Value<'_>) -> bool {
    use Opcode::*;
    matches!(value.opcode(), Some(Add | Sub | Mul | Shl | Or | ZExt | SExt | Trunc))
}

/// A parameter, a call or a stack slot may turn out to be one.
fn may_be_a_sum(value: Value<'_>) -> bool {
    let is_from_slot = value.is(Opcode::Load) && value.operand(0).ty().space() == Some(Space::PRIVATE);
    let is_from_helper = value.callee().is_some_and(|callee| !callee.is_declaration());
    is_seen_through(value) || value.is_argument() || is_from_slot || is_from_helper
}
