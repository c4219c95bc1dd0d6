//! Rebuilding a variable from its bytes and addresses, where its type or its initialiser cannot be written as it is.

use super::image::{Image, MOST_MEMBERS};
use crate::{
    analysis::layouts::Layouts,
    ir::{Global, Module, Set, Space, Type, TypeKind, Value},
};

/// The members that fit one instruction of SPIR-V.
const LONGEST_ARRAY: u64 = 65_532;

/// Replaces a variable with one of the same bytes, made of plain integers and of addresses in struct fields.
pub fn as_words<'ir>(layouts: &Layouts<'ir>, global: Global<'ir>) {
    let words = layouts.words(global.value_type(), global.effective_alignment());
    let new = match global.initializer() {
        None => None,
        Some(old) if old.is_undefined() => Some(words.undef()),
        Some(old) if old.is_zero() => Some(words.zero()),
        Some(old) => match Image::of(layouts.module, old) {
            Some(image) => Some(image.constant(words.element())),
            None => return,
        },
    };
    replace(global, new.map_or(words, Value::ty), new);
}

/// Replaces a variable with one array of its bytes. False if it holds an address, or is too long for that.
pub fn as_bytes(global: Global<'_>) -> bool {
    let (module, ty) = (global.module(), global.value_type());
    let Some(size) = ty.is_sized().then(|| module.size_of(ty)).filter(|&size| size > 0) else { return false };
    let bytes = ty.context().int(8).array(size);
    let new = match global.initializer() {
        None => None,
        Some(old) if old.is_undefined() => Some(bytes.undef()),
        Some(old) if old.is_zero() => Some(bytes.zero()),
        Some(old) => match (size <= LONGEST_ARRAY).then(|| Image::of(module, old)).flatten() {
            Some(image) if !image.has_addresses() => Some(
                bytes.constant_aggregate(&Vec::from_iter(image.bytes().iter().map(|&it| bytes.element().constant(it)))),
            ),
            _ => return false,
        },
    };
    replace(global, bytes, new);
    true
}

/// A new read-only variable that holds `text` and a zero byte.
pub fn add_text<'ir>(module: Module<'ir>, name: &str, text: &[u8], space: Space) -> Global<'ir> {
    let byte = module.context().int(8);
    let bytes: Vec<_> = text.iter().chain(&[0]).map(|&letter| byte.constant(letter)).collect();
    let literal = module.add_global(name, byte.array(bytes.len() as u64), space);
    literal.set_initializer(literal.value_type().constant_aggregate(&bytes));
    literal.set_read_only(true);
    literal.make_internal();
    literal
}

/// Gives a variable another type, and this initialiser.
pub fn replace<'ir>(global: Global<'ir>, ty: Type<'ir>, initializer: Option<Value<'ir>>) -> Global<'ir> {
    let successor = global.successor(ty, global.space());
    initializer.inspect(|&new| successor.set_initializer(new));
    global.replace_uses_with(*successor);
    global.erase_symbol();
    successor
}

/// Whether `test` accepts a part of the initialiser that is neither zero nor undefined. It is also told whether the
/// part lies inside an array.
pub fn has_part<'ir>(global: Global<'ir>, test: impl Fn(Value<'ir>, bool) -> bool) -> bool {
    let (mut pending, mut seen) = (Vec::from_iter(global.initializer().map(|whole| (whole, false))), Set::default());
    while let Some((constant, is_in_array)) = pending.pop() {
        let ty = constant.ty();
        if constant.is_zero() || constant.is_undefined() || !seen.insert((constant, is_in_array)) {
            continue;
        }
        if test(constant, is_in_array) {
            return true;
        }
        if ty.is_aggregate() {
            pending.extend(constant.operands().map(|member| (member, is_in_array || ty.kind() != TypeKind::Struct)));
        }
    }
    false
}

/// Whether a constant has too many members for one instruction.
pub fn is_too_long(constant: Value<'_>) -> bool {
    constant.ty().member_count() > 4 * MOST_MEMBERS as u64
}
