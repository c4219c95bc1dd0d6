//! Turns what clang makes of `printf` for either vendor back into a call of `printf`.
//!
//! CUDA passes `vprintf` a struct of the arguments. HIP starts a message, and appends the format and then each
//! argument as 64 bits. Only the format tells their types, and an optimiser may have merged the code of several
//! calls, so each format that may be meant gets a `printf` of its own.

use crate::{
    analysis::literals::{possible_values, text_at},
    ir::{Builder, Function, IntPredicate, Map, Module, Opcode, Set, Type, Value},
    rebuild::term::Term,
    session::Session,
};

const NOT_LITERAL: Problem = ("the format of `printf` is not a string literal", "pass a literal");

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let declared = |name| module.function(name).filter(|function| function.is_declaration());
    let (packed, begin) =
        (declared("vprintf").filter(|_| module.triple().starts_with("nvptx")), declared("__ockl_printf_begin"));
    for call in packed.map(Function::calls).unwrap_or_default() {
        if let Err((message, help)) = unpack(call) {
            session.error(call, message, help);
        }
    }
    if let Some(begin) = begin {
        join_messages(begin, session);
    }
    if packed.or(begin).is_some() {
        // A device without `double` prints a `float` only if it sees the one that was widened.
        module.run_llvm_passes("function(sroa,instsimplify),globaldce");
    }
}

/// A message and a remedy.
type Problem = (&'static str, &'static str);

struct Format<'ir> {
    literal: Value<'ir>,
    types: Vec<Type<'ir>>,
}

/// The literals that a pointer may name, in a fixed order.
fn formats<'ir>(pointer: Value<'ir>) -> Result<Vec<Format<'ir>>, Problem> {
    let format = |value: Value<'ir>| {
        let text = value.as_global().filter(|it| it.is_read_only()).and_then(|_| text_at(value));
        let types = argument_types(&text.ok_or(NOT_LITERAL)?, pointer.ty())?;
        Ok(Format { literal: value.constant_space_cast(pointer.ty()), types })
    };
    let values = possible_values(pointer).filter(|values| pointer.ty().is_pointer() && !values.is_empty());
    values.ok_or(NOT_LITERAL)?.into_iter().map(format).collect()
}

fn argument_types<'ir>(format: &str, pointer: Type<'ir>) -> Result<Vec<Type<'ir>>, Problem> {
    const UNKNOWN: Problem =
        ("this format has a conversion that the device cannot print", "use C's, without `*` or `%n`");
    let (context, mut types, mut rest) = (pointer.context(), Vec::new(), format);
    while let Some((_, conversion)) = rest.split_once('%') {
        let end = conversion.find(|letter| !"-+ #.0123456789hlzjt".contains(letter)).ok_or(UNKNOWN)?;
        match conversion.as_bytes()[end] {
            b'%' => {}
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' if conversion[..end].contains(['l', 'z', 'j', 't']) => {
                types.push(context.int(64))
            }
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'c' => types.push(context.int(32)),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' => types.push(context.double()),
            b's' | b'p' => types.push(pointer),
            _ => return Err(UNKNOWN),
        }
        rest = &conversion[end + 1..];
    }
    Ok(types)
}

fn print<'ir>(builder: &Builder<'ir>, format: &Format<'ir>, arguments: impl Iterator<Item = Value<'ir>>) {
    let signature = builder.context().int(32).function_with(&[format.literal.ty()], true);
    let (printf, arguments) =
        (builder.module().builtin("printf", signature, &[]), [format.literal].into_iter().chain(arguments));
    builder.call_indirect(signature, *printf, &arguments.collect::<Vec<_>>()).set_convention(printf.convention());
}

/// Runs `body` if `condition` holds, which it always does for the only choice.
fn if_chosen<'ir>(builder: &Builder<'ir>, choices: usize, condition: impl FnOnce() -> Value<'ir>, body: impl FnOnce()) {
    if choices == 1 { body() } else { builder.if_then(condition(), body) }
}

/// CUDA's `printf` gives the number of its arguments.
fn unpack(call: Value<'_>) -> Result<(), Problem> {
    let (builder, module) = (&Builder::before(call), call.module());
    let &[pointer, packed] = &call.arguments()[..] else { return Ok(()) };
    if !pointer.ty().is_pointer() || !packed.ty().is_pointer() || call.ty().int_bits() != Some(32) {
        return Ok(());
    }
    let (formats, mut count) = (formats(pointer)?, Term { builder, value: builder.int(32, 0) });
    for format in &formats {
        let is_chosen = count.with(pointer).eq(count.with(format.literal));
        let record = builder.context().structure(&format.types, false);
        let load = |index| {
            builder.load(
                record.member(index),
                builder.byte_offset(packed, builder.int(64, module.member_offset(record, index))),
            )
        };
        if_chosen(
            builder,
            formats.len(),
            || is_chosen.value,
            || print(builder, format, (0..record.member_count()).map(load)),
        );
        count = count.unless(is_chosen, format.types.len() as u64);
    }
    call.replace_with(count.value);
    Ok(())
}

/// What one call adds to a message of HIP.
struct Part<'ir> {
    values: Vec<Value<'ir>>,
    is_last: bool,
}

fn part_of(call: Value<'_>) -> Option<Part<'_>> {
    let (name, arguments) = (call.callee()?.name(), call.arguments());
    let values = match (name.as_str(), &arguments[..]) {
        ("__ockl_printf_append_string_n", &[_, text, _, _]) if text.ty().is_pointer() => vec![text],
        ("__ockl_printf_append_args", [_, count, values @ .., _]) => {
            values.get(..count.as_unsigned()? as usize)?.to_vec()
        }
        _ => return None,
    };
    let is_whole = values.iter().all(|it| it.ty().is_pointer() || it.ty().int_bits() == Some(64));
    (is_whole && call.ty() == arguments[0].ty())
        .then_some(Part { values, is_last: arguments.last()?.as_unsigned()? != 0 })
}

/// The calls that add to a message next, after the call that gave this handle.
fn next_parts(handle: Value<'_>) -> Vec<Value<'_>> {
    let (mut calls, mut seen, mut pending) = (Vec::new(), Set::default(), vec![handle]);
    while let Some(value) = pending.pop() {
        for user in value.uses().into_iter().map(|slot| slot.user).filter(|&user| seen.insert(user)) {
            match user.opcode() {
                Some(Opcode::Phi | Opcode::Select) => pending.push(user),
                _ => calls.extend(part_of(user).map(|_| user)),
            }
        }
    }
    calls
}

/// The handle of a message becomes the number of its format. Each part stores its values in the slots of every format
/// that it may belong to, and the last prints those of the right one.
fn join_messages<'ir>(begin: Function<'ir>, session: &mut Session<'_>) {
    let starts: Vec<_> = begin.calls().into_iter().filter(|call| call.ty().int_bits() == Some(64)).collect();
    let (mut handles, mut messages, mut seen) = (Map::default(), Vec::new(), Set::default());
    for first in starts.iter().flat_map(|&start| next_parts(start)).filter(|&first| seen.insert(first)) {
        let pointer = first.operand(1);
        match formats(pointer) {
            Err((message, help)) => session.error(first, message, help),
            Ok(formats) => {
                let builder = Builder::before(first);
                let mut handle = builder.int(64, 0);
                for format in formats {
                    let (number, is_chosen) =
                        (messages.len() as u64, builder.compare(IntPredicate::Eq, pointer, format.literal));
                    handle = builder.select(is_chosen, builder.int(64, number), handle);
                    messages.push((first, format));
                }
                handles.insert(first, handle);
            }
        }
    }

    let (mut parts, mut is_listed) = (Vec::new(), Set::default());
    for (number, (first, format)) in messages.iter().enumerate() {
        let slots: Vec<_> = format.types.iter().map(|&ty| Builder::before(*first).entry_alloca(ty, 8)).collect();
        let (mut pending, mut seen) = (vec![(*first, 0)], Set::default());
        while let Some((call, position)) = pending.pop() {
            let (builder, part) = (&Builder::before(call), part_of(call).expect("a part"));
            // The format itself is at position 0.
            for (index, &value) in
                (position..).zip(&part.values).filter(|&(index, _)| (1..=slots.len()).contains(&index))
            {
                builder.store(as_type(builder, value, format.types[index - 1]), slots[index - 1]);
            }
            if part.is_last {
                let handle = handles.get(&call).copied().unwrap_or(call.operand(0));
                let arguments = slots.iter().zip(&format.types).map(|(&slot, &ty)| builder.load(ty, slot));
                builder.if_then(Term { builder, value: handle }.eq(number as u64).value, || {
                    print(builder, format, arguments)
                });
            }
            let next = next_parts(call).into_iter().filter(|&next| !part.is_last && seen.insert(next));
            pending.extend(next.map(|next| (next, position + part.values.len())));
            parts.extend(is_listed.insert(call).then_some(call));
        }
    }
    for call in parts {
        // As OpenCL's `printf` does, the whole gives 0.
        let is_last = part_of(call).is_some_and(|part| part.is_last);
        call.replace_with(if is_last {
            call.ty().zero()
        } else {
            handles.get(&call).copied().unwrap_or(call.operand(0))
        });
    }
    starts.into_iter().for_each(|start| start.replace_with(start.ty().zero()));
}

fn as_type<'ir>(builder: &Builder<'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    match ty.int_bits() {
        Some(_) => builder.resize(builder.reinterpret(value, builder.context().int(64)), ty, false),
        None => builder.reinterpret(value, ty),
    }
}
