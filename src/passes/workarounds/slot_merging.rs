//! Keeps IGC from merging stack slots that are both alive.
//!
//! `MergeAllocas` takes a slot to be alive from the block that dominates its uses to the last of them. So it
//! misses a value that is carried around a loop, a pointer that escapes in the function's last block, and one that
//! travels through a `memcpy` or as an integer. Lifetime markers count as uses, so with one at the entry and one
//! at the return, a slot is alive for as long as its function runs.
//!
//! The slots of functions that are inlined one after the other are still merged, and get the alignment of the
//! largest. So no slot is left with less alignment than a smaller one of its kind.

use crate::{
    ir::{Builder, Function, Map, Module, Opcode, Type, TypeKind, Value},
    session::Session,
};

const MARK: &str = "xelower.whole_call";

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let mut all = Vec::new();
    for function in module.definitions() {
        let mut slots: Vec<_> = function.entry().instructions().filter(|it| it.is_static_alloca()).collect();
        all.extend(&slots);
        slots.retain(|slot| !slot.uses().iter().any(|used| used.user.has_metadata(MARK)));
        if !slots.is_empty() {
            keep_alive(function, &slots);
        }
    }
    align_with_smaller_slots(module, all);
}

fn keep_alive<'ir>(function: Function<'ir>, slots: &[Value<'ir>]) {
    let start = Builder::before(function.after_allocas());
    start.hoist_static_allocas();
    slots.iter().for_each(|&slot| marker(&start, "llvm.lifetime.start", slot).mark(MARK));
    if let Some(exit) = only_return(function) {
        let end = Builder::before(exit);
        slots.iter().for_each(|&slot| _ = marker(&end, "llvm.lifetime.end", slot));
    }
}

fn marker<'ir>(builder: &Builder<'ir>, name: &str, slot: Value<'ir>) -> Value<'ir> {
    let intrinsic = builder.module().intrinsic(name, &[slot.ty()]);
    // Before LLVM 22 the size comes first, and -1 stands for the whole slot.
    let arguments = [builder.int(64, -1), slot];
    builder.call(intrinsic, &arguments[2 - intrinsic.parameters().len()..])
}

/// Joins the returns, so that the markers do not multiply with them.
fn only_return(function: Function<'_>) -> Option<Value<'_>> {
    let returns: Vec<_> = function.blocks().map(|block| block.terminator()).filter(|it| it.is(Opcode::Ret)).collect();
    if returns.len() <= 1 {
        return returns.first().copied();
    }
    let (joined, ty) = (function.append_block("return"), function.signature().result());
    let builder = Builder::at_end(joined);
    let result = (!ty.is_void()).then(|| builder.phi(ty));
    for exit in returns {
        result.inspect(|phi| phi.add_incoming(exit.operand(0), exit.block()));
        Builder::before(exit).jump(joined);
        exit.erase();
    }
    Some(builder.ret(result))
}

/// IGC merges slots of one type, and arrays of one element type.
fn kind(ty: Type<'_>) -> Type<'_> {
    if matches!(ty.kind(), TypeKind::Array(_)) { ty.element().array(0) } else { ty }
}

fn align_with_smaller_slots<'ir>(module: Module<'ir>, mut slots: Vec<Value<'ir>>) {
    slots.sort_by_key(|slot| (module.size_of(slot.element_type()), std::cmp::Reverse(slot.alignment())));
    let mut greatest: Map<_, u64> = Map::default();
    for slot in slots {
        let alignment = greatest.entry(kind(slot.element_type())).or_default();
        *alignment = slot.alignment().max(*alignment);
        slot.aligned(*alignment);
    }
}
