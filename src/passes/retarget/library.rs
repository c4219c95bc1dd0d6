//! Library functions that the source never names, but that its compiler calls for everyday code.
//!
//! Each that a dialect lists is supplied here, if its type is the expected one.

use crate::{
    analysis::notes::Note,
    dialect::{self, Meaning},
    ir::{Builder, FloatPredicate, Function, Module, Space, Value},
    options::matches_any,
    rebuild::{variables::add_text, walk::replace_calls},
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let is_host_code = Note::HostCode.is_in(module);
    for function in module.declarations().into_iter().filter(|function| function.is_used()) {
        let name = function.name();
        if dialect::is_idle(&name) && !matches_any(&session.options.imports, &name) {
            replace_calls(function, |call| Some(if call.ty().is_void() { call } else { call.ty().zero() }));
            continue;
        }
        match dialect::routine(function).filter(|_| is_host_code) {
            Some(Meaning::Body(build)) => define(function, build),
            Some(Meaning::Print(format)) => print_with(function, format),
            Some(Meaning::Maths { name, domain }) => define(function, |at, it| call_libm(at, name, domain, it)),
            None => {}
        }
    }
}

fn define<'ir>(function: Function<'ir>, build: impl FnOnce(&Builder<'ir>, &[Value<'ir>]) -> Value<'ir>) {
    let builder = Builder::at_end(function.append_block("entry"));
    builder.ret(Some(build(&builder, &function.parameters())));
    function.make_internal();
}

fn call_libm<'ir>(builder: &Builder<'ir>, name: &str, domain: [f64; 2], arguments: &[Value<'ir>]) -> Value<'ir> {
    let (first, real) = (arguments[0], arguments[0].ty());
    let (suffix, greatest) = if real.float_bits() == Some(32) { ("f", f32::MAX.into()) } else { ("", f64::MAX) };
    let bounds = domain.into_iter().zip([FloatPredicate::Olt, FloatPredicate::Ogt]);
    for (bound, is_beyond) in bounds.filter(|(bound, _)| bound.is_finite()) {
        let is_outside = builder.float_compare(is_beyond, first, real.float_constant(bound.clamp(-greatest, greatest)));
        builder.if_then(is_outside, || _ = builder.call_intrinsic("llvm.trap", &[], &[]));
    }
    builder.call_builtin(&format!("{name}{suffix}"), real, arguments, &["willreturn", "memory"])
}

/// Replaces the calls whose result is unused. A body would not do: `%s` has to be given a literal.
fn print_with(function: Function<'_>, format: &str) {
    let module = function.module();
    let literal = add_text(module, "format", format.as_bytes(), Space::PRIVATE);
    let signature = function.signature().result().function_with(&[literal.ty()], true);
    let printf = module.builtin("printf", signature, &[]);
    for call in function.calls().into_iter().filter(|call| !call.is_used()) {
        Builder::before(call).call_indirect(signature, *printf, &[*literal, call.operand(0)]);
        call.erase();
    }
}
