//! Reading the text and the bytes in constants.

use crate::ir::Value;

/// The text in the variable that a pointer names.
pub fn text_at(pointer: Value<'_>) -> Option<String> {
    let bytes = bytes_of(pointer.without_pointer_casts().as_global()?.initializer()?)?;
    Some(String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned())
}

pub fn bytes_of(array: Value<'_>) -> Option<Vec<u8>> {
    (0..array.ty().member_count()).map(|at| array.constant_member(at)?.as_unsigned()?.try_into().ok()).collect()
}
