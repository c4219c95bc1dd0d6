//! Reading the text and the bytes in constants.

use super::{accesses::values_kept_in, call_graph::has_known_callers};
use crate::ir::{Opcode, Set, Value};

/// The text in the variable that a pointer names.
pub fn text_at(pointer: Value<'_>) -> Option<String> {
    let bytes = bytes_of(pointer.without_pointer_casts().as_global()?.initializer()?)?;
    Some(String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
}

pub fn bytes_of(array: Value<'_>) -> Option<Vec<u8>> {
    (0..array.ty().member_count()).map(|at| array.constant_member(at)?.as_unsigned()?.try_into().ok()).collect()
}

/// What a value is a copy of, each once: through casts, phis, selects, plain stack slots, and the parameters of functions
/// with known callers. `None` if it is loaded from other memory.
pub fn possible_values(value: Value<'_>) -> Option<Vec<Value<'_>>> {
    let (mut values, mut seen, mut pending) = (Vec::new(), Set::default(), vec![value]);
    while let Some(value) = pending.pop().map(Value::without_pointer_casts) {
        match value.opcode() {
            _ if !seen.insert(value) => {}
            Some(Opcode::Phi) => pending.extend(value.operands()),
            Some(Opcode::Select) => pending.extend(value.operands().skip(1)),
            Some(Opcode::Load) => pending.extend(values_kept_in(value.operand(0))?),
            Some(Opcode::ExtractValue) if value.operand(0).is_constant() => {
                let mut path = value.member_path().into_iter();
                pending.push(path.try_fold(value.operand(0), |whole, index| whole.constant_member(index.into()))?);
            }
            None if value.is_argument() && has_known_callers(value.function()) => {
                let index = value.function().parameters().iter().position(|&parameter| parameter == value)?;
                pending.extend(value.function().calls().iter().map(|call| call.operand(index)));
            }
            _ => values.push(value),
        }
    }
    Some(values)
}
