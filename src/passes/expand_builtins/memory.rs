//! The C library's memory routines, which compilers call on their own and the device has no library for.

use crate::ir::{Builder, Function, IntPredicate, Slot, Space, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Routine {
    Compare,
    CompareText,
    Copy,
    Move,
    Set,
    Find,
    Length,
}

impl Routine {
    pub fn of(function: Function<'_>) -> Option<Self> {
        Some(match function.intrinsic_name().unwrap_or_else(|| function.name()).as_str() {
            "memcmp" | "bcmp" => Self::Compare,
            "strcmp" => Self::CompareText,
            "memcpy" => Self::Copy,
            "memmove" | "llvm.memmove" => Self::Move,
            "memset" => Self::Set,
            "memchr" => Self::Find,
            "strlen" => Self::Length,
            _ => return None,
        })
    }

    /// The result and then the parameters, as `p` for a pointer and `i` for an integer.
    fn shapes(self) -> &'static [&'static str] {
        match self {
            Self::Compare => &["ippi"],
            Self::CompareText => &["ipp"],
            Self::Copy => &["pppi"],
            Self::Move => &["pppi", "-ppii"],
            Self::Set | Self::Find => &["ppii"],
            Self::Length => &["ip"],
        }
    }

    /// Replaces `call`. `None`, with nothing changed, if it has another type than the routine.
    pub fn expand(self, call: Value<'_>) -> Option<()> {
        let arguments = call.arguments();
        let letter = |value: &Value<'_>| match value.ty() {
            ty if ty.is_pointer() => 'p',
            ty if ty.int_bits().is_some() => 'i',
            _ => '-',
        };
        let shape: String = [call].iter().chain(&arguments).map(letter).collect();
        let returns_first = call.ty().is_pointer();
        if !self.shapes().contains(&shape.as_str()) || (returns_first && call.ty() != arguments[0].ty()) {
            return None;
        }

        let builder = Builder::before(call);
        let (first, byte) = (arguments[0], builder.context().int(8));
        let size = || builder.resize(arguments[2], builder.context().int(64), false);
        let mut result = first;
        match self {
            Self::Compare | Self::CompareText => {
                let size = (self == Self::Compare).then(size);
                result = builder.resize(compare(&builder, first, arguments[1], size), call.ty(), true);
            }
            Self::Copy => _ = builder.copy_bytes((first, 1), (arguments[1], 1), size()),
            Self::Move => move_bytes(&builder, call, size()),
            Self::Set => {
                let operands = [first, builder.resize(arguments[1], byte, false), size(), builder.int(1, 0)];
                builder.call_intrinsic("llvm.memset", &[first.ty(), operands[2].ty()], &operands);
            }
            Self::Find => {
                let (wanted, size) = (builder.resize(arguments[1], byte, false), size());
                let index = search(&builder, size, |index| {
                    builder.compare(IntPredicate::Eq, builder.load(byte, builder.byte_offset(first, index)), wanted)
                });
                let is_absent = builder.compare(IntPredicate::Eq, index, size);
                result = builder.select(is_absent, first.ty().zero(), builder.byte_offset(first, index));
            }
            Self::Length => {
                let is_end = |index| builder.is_zero(builder.load(byte, builder.byte_offset(first, index)));
                result = builder.resize(search(&builder, builder.int(64, -1), is_end), call.ty(), false);
            }
        }
        call.replace_with(result);
        Some(())
    }
}

/// The first index below `count` where `matches` holds, or else `count`.
fn search<'ir>(
    builder: &Builder<'ir>,
    count: Value<'ir>,
    matches: impl FnOnce(Value<'ir>) -> Value<'ir>,
) -> Value<'ir> {
    let scan = || {
        builder.repeat_until(&[count.ty().zero()], |state| {
            let found = matches(state[0]);
            let next = builder.add(state[0], builder.resize(builder.not(found), count.ty(), false));
            (vec![next], builder.or(found, builder.compare(IntPredicate::Eq, next, count)))
        })
    };
    builder.if_else(builder.is_not_zero(count), scan, || vec![count])[0]
}

/// The difference of the first bytes that differ, as an `i32`. With no size, a zero byte is the last.
fn compare<'ir>(builder: &Builder<'ir>, left: Value<'ir>, right: Value<'ir>, size: Option<Value<'ir>>) -> Value<'ir> {
    let difference = |index| {
        let [left, right] =
            [left, right].map(|base| builder.load(builder.context().int(8), builder.byte_offset(base, index)));
        let [left, right] = [left, right].map(|byte| builder.resize(byte, builder.context().int(32), false));
        builder.sub(left, right)
    };
    let differs = |index| builder.is_not_zero(difference(index));
    let Some(size) = size else {
        let is_end = |index| builder.is_zero(builder.load(builder.context().int(8), builder.byte_offset(left, index)));
        return difference(search(builder, builder.int(64, -1), |index| builder.or(differs(index), is_end(index))));
    };
    let index = search(builder, size, differs);
    let is_equal = builder.compare(IntPredicate::Eq, index, size);
    builder.if_else(is_equal, || vec![builder.int(32, 0)], || vec![difference(index)])[0]
}

/// Copies from the end that an overlap cannot have overwritten yet.
fn move_bytes<'ir>(builder: &Builder<'ir>, call: Value<'ir>, size: Value<'ir>) {
    let (to, from) = (call.operand(0), call.operand(1));
    let is_volatile = call.argument_count() > 3 && !call.operand(3).is_zero();
    let [to_alignment, from_alignment] = [0, 1].map(|at| call.int_attribute(Slot::Parameter(at), "align").unwrap_or(1));
    let known_multiple = size.as_unsigned().map_or(1, |bytes| 1 << (bytes | 8).trailing_zeros());
    let unit = known_multiple.min(to_alignment).min(from_alignment);
    let element = builder.context().int(8 * unit as u32);
    let count = size.as_unsigned().map_or(size, |bytes| builder.int(64, bytes / unit));

    let spaces = [to, from].map(|pointer| pointer.ty().space().expect("a pointer"));
    let backwards = match spaces {
        _ if spaces[0] == spaces[1] => builder.compare(IntPredicate::Ugt, to, from),
        _ if spaces[0].can_cast_to(spaces[1]) => {
            let [to, from] = [to, from].map(|pointer| builder.cast_to_space(pointer, Space::GENERIC));
            builder.compare(IntPredicate::Ugt, to, from)
        }
        _ => builder.int(1, 0),
    };
    let last = builder.sub(count, builder.int(64, 1));
    builder.for_each_index(count, |step| {
        let index = builder.select(backwards, builder.sub(last, step), step);
        let value = builder.load(element, builder.gep(element, from, &[index])).aligned(unit).volatile(is_volatile);
        builder.store(value, builder.gep(element, to, &[index])).aligned(unit).volatile(is_volatile);
    });
}
