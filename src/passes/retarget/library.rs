//! Library functions that the source never names, but that its compiler calls for everyday code.
//!
//! `bytes.contains(&b' ')`, `text.split(',')` and `text.chars().count()` end in scanning loops that only `core`
//! defines, and clang turns a simple `printf` into `puts`. Each gets a body here, if its type is the expected one.

use crate::{
    ir::{Builder, Function, IntPredicate, Module, Type, Value},
    mangling::demangle,
    space::Space,
};

pub fn define_missing<'ir>(module: Module<'ir>) {
    let context = module.context();
    let (byte, int, size, pointer) =
        (context.int(8), context.int(32), context.int(64), context.pointer(Space::PRIVATE));
    let search = context.structure(&[size, size], false).function(&[byte, pointer, size]);
    for function in module.declarations().into_iter().filter(|function| function.is_used()) {
        let define = |signature: Type<'ir>, body: &dyn Fn(&Builder<'ir>, &[Value<'ir>]) -> Value<'ir>| {
            if function.signature() == signature {
                give_body(function, body);
            }
        };
        match demangle(&function.name()).as_str() {
            "core::slice::memchr::memchr_aligned" => define(search, &|builder, it| find_byte(builder, it, false)),
            "core::slice::memchr::memrchr" => define(search, &|builder, it| find_byte(builder, it, true)),
            "core::str::count::do_count_chars" | "core::str::count::char_count_general_case" => {
                define(size.function(&[pointer, size]), &count_chars);
            }
            "puts" if function.signature() == int.function(&[pointer]) => print_with(function, "%s\n"),
            "putchar" if function.signature() == int.function(&[int]) => print_with(function, "%c"),
            _ => {}
        }
    }
}

fn give_body<'ir>(function: Function<'ir>, body: &dyn Fn(&Builder<'ir>, &[Value<'ir>]) -> Value<'ir>) {
    let builder = Builder::at_end(function.append_block("entry"));
    builder.ret(Some(body(&builder, &function.parameters())));
    function.make_internal();
}

/// Gives an `Option<usize>`: 1 for `Some`, and the index.
fn find_byte<'ir>(builder: &Builder<'ir>, arguments: &[Value<'ir>], from_end: bool) -> Value<'ir> {
    let (wanted, start, length, one) = (arguments[0], arguments[1], arguments[2], builder.int(64, 1));
    let scan = || {
        let last = builder.repeat_until(&[length.ty().zero(); 3], |state| {
            let looked_at = builder.add(state[0], one);
            let index = if from_end { builder.sub(length, looked_at) } else { state[0] };
            let found =
                builder.is_zero(builder.xor(builder.load(wanted.ty(), builder.byte_offset(start, index)), wanted));
            let is_done = builder.or(found, builder.compare(IntPredicate::Eq, looked_at, length));
            (vec![looked_at, builder.resize(found, length.ty(), false), index], is_done)
        });
        last[1..].to_vec()
    };
    let option = builder.if_else(builder.is_not_zero(length), scan, || vec![length.ty().zero(); 2]);
    builder.assemble(builder.function().signature().result(), &option)
}

/// Counts the bytes that do not continue a UTF-8 sequence.
fn count_chars<'ir>(builder: &Builder<'ir>, arguments: &[Value<'ir>]) -> Value<'ir> {
    let (start, length) = (arguments[0], arguments[1]);
    let scan = || {
        builder.repeat_until(&[length.ty().zero(); 2], |state| {
            let byte = builder.load(builder.context().int(8), builder.byte_offset(start, state[0]));
            let leads =
                builder.resize(builder.compare(IntPredicate::Sge, byte, builder.int(8, -0x40)), length.ty(), false);
            let next = builder.add(state[0], builder.int(64, 1));
            (vec![next, builder.add(state[1], leads)], builder.compare(IntPredicate::Eq, next, length))
        })
    };
    builder.if_else(builder.is_not_zero(length), scan, || vec![length.ty().zero(); 2])[1]
}

/// Replaces the calls whose result is unused. A body would not do: `%s` has to be given a literal.
fn print_with(function: Function<'_>, format: &str) {
    let (module, byte) = (function.module(), function.module().context().int(8));
    let bytes: Vec<_> = format.bytes().chain([0]).map(|letter| byte.constant(letter)).collect();
    let literal = module.add_global("format", byte.array(bytes.len() as u64), Space::PRIVATE);
    literal.set_initializer(literal.value_type().constant_aggregate(&bytes));
    literal.set_read_only(true);
    literal.make_internal();
    let signature = function.signature().result().function_with(&[literal.ty()], true);
    let printf = module.builtin("printf", signature, &[]);
    for call in function.calls().into_iter().filter(|call| !call.is_used()) {
        Builder::before(call).call_indirect(signature, *printf, &[*literal, call.operand(0)]);
        call.erase();
    }
}
