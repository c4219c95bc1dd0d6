//! Loads, stores, atomics and fences. The words of the name give their order and their scope.

use crate::{
    dialect::gpu::Call,
    ir::{Ordering, RmwOp, Space},
    rebuild::term::Term,
    target::scope::Scope,
};

fn scope(call: &Call<'_>) -> &'static str {
    call.choose(&[("cta", Scope::WorkGroup), ("sys", Scope::System)]).unwrap_or(Scope::Device).llvm_name()
}

fn ordering(call: &Call<'_>) -> Option<Ordering> {
    // `acq_rel` is two words.
    let orders = [
        ("relaxed", Ordering::Relaxed),
        ("acquire", Ordering::Acquire),
        ("release", Ordering::Release),
        ("acq", Ordering::AcqRel),
    ];
    call.choose(&orders)
}

/// Whether each access has to reach the memory that all groups share.
fn is_volatile(call: &Call<'_>) -> bool {
    ["volatile", "cg", "cv", "wt"].iter().any(|word| call.has(word))
}

pub fn fence<'a>(call: &Call<'a>) -> Term<'a> {
    call.builder.fence(ordering(call).unwrap_or(Ordering::SeqCst)).scoped(scope(call));
    call.nothing()
}

pub fn load<'a>(call: &Call<'a>) -> Term<'a> {
    let load = call.builder.load(call.result, call[0].value).volatile(is_volatile(call));
    let alignment = call.arguments.get(1).and_then(|it| it.value.as_unsigned()).filter(|it| it.is_power_of_two());
    alignment.inspect(|&bytes| _ = load.aligned(bytes));
    call.term(ordering(call).map_or(load, |order| load.ordered(order).scoped(scope(call))))
}

pub fn store<'a>(call: &Call<'a>) -> Term<'a> {
    let store = call.builder.store(call[1].value, call[0].value).volatile(is_volatile(call));
    ordering(call).inspect(|&order| _ = store.ordered(order).scoped(scope(call)));
    call.nothing()
}

/// An asynchronous copy that is over at once.
pub fn copy<'a>(call: &Call<'a>) -> Term<'a> {
    let bytes = call.choose(&[("4", 4), ("8", 8), ("16", 16)]).expect("a size");
    call.builder.copy_bytes((call[0].value, bytes), (call[1].value, bytes), call.builder.int(64, bytes));
    call.nothing()
}

/// Gives the old value. Only a minimum or a maximum heeds `signed`.
pub fn atomic<'a>(call: &Call<'a>, signed: bool) -> Term<'a> {
    use RmwOp::*;
    let (address, operand, order) = (call[0].value, call[1], ordering(call).unwrap_or(Ordering::Relaxed));
    let swap = |expected: Term<'a>, new: Term<'a>| {
        call.term(
            call.builder.cmpxchg(address, expected.value, new.value, [order, failure_order(order)]).scoped(scope(call)),
        )
    };
    if call.has("cas") {
        return swap(operand, call[2]).member(0);
    }
    // Older versions of LLVM cannot build these two.
    if call.has("inc") || call.has("dec") {
        let first = call.builder.load(operand.ty(), address).ordered(Ordering::Relaxed).scoped(scope(call));
        return Term::repeat_until([call.term(first)], |[old]| {
            let new = match call.has("inc") {
                true => (old + 1).unless(!old.below(operand), 0),
                false => (old - 1).unless(old.eq(0) | operand.below(old), operand),
            };
            let outcome = swap(old, new);
            ([outcome.member(0)], outcome.member(1))
        })[0];
    }
    let (least, greatest) = if signed { (Min, Max) } else { (UMin, UMax) };
    let sum = if operand.is_float() { FAdd } else { Add };
    let operations =
        [("add", sum), ("min", least), ("max", greatest), ("and", And), ("or", Or), ("xor", Xor), ("exch", Xchg)];
    let operation = call.choose(&operations).expect("an operation");
    call.term(call.builder.atomic_rmw(operation, address, operand.value, order).scoped(scope(call)))
}

fn failure_order(success: Ordering) -> Ordering {
    if success.acquires() { Ordering::Acquire } else { Ordering::Relaxed }
}

/// Whether a flat pointer is one into `space`, as both vendors number it.
pub fn is_in<'a>(call: &Call<'a>, space: Space) -> Term<'a> {
    let context = call.builder.context();
    let can_be = |name: &str, space| {
        let narrowed =
            call.builder.call_builtin(name, context.pointer(space), &[call[0].value], &["willreturn", "memory"]);
        call.term(call.builder.is_not_zero(narrowed))
    };
    match space {
        Space::GLOBAL => can_be("__to_global", space),
        Space::LOCAL => can_be("__to_local", space),
        _ => can_be("__to_private", space),
    }
}
