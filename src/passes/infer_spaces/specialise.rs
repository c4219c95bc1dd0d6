//! Makes a function for each variant, and writes what is known about its pointers into it as casts.

use super::casts::narrow;
use crate::{
    analysis::{
        accesses::addresses,
        pointers::{
            flow::Flow,
            tested_space,
            variants::{OVER_BUDGET, Variants},
        },
    },
    ir::{Builder, Function, Map, Opcode, Slot, Space, Type, Value},
    rebuild::{instruction::replace_operand, signature::same_positions},
    target::mangling::COPY_SEPARATOR,
};

/// One variant as a function, with the edits that it still needs.
struct Specialisation<'ir> {
    function: Function<'ir>,
    signature: Type<'ir>,
    /// Calls, with the variant that each goes to.
    calls: Vec<(Value<'ir>, usize)>,
    /// Accesses, with the position and the space of an address.
    addresses: Vec<(Value<'ir>, usize, Space)>,
    /// Pointers that come out of memory, an aggregate or a call, with their space.
    sources: Vec<(Value<'ir>, Space)>,
    /// Calls of `to_global` and its kin, with whether the pointer is in that space.
    tests: Vec<(Value<'ir>, bool)>,
}

/// Gives whether anything changed.
pub fn apply<'ir>(flow: &Flow<'ir>, variants: &Variants<'_, 'ir>) -> bool {
    for &body in &variants.over_budget {
        flow.bodies[body].function.set_string_attribute(Slot::Function, OVER_BUDGET, "");
    }

    // The analysis speaks of the original functions, so all are read and copied before any is edited.
    let (mut planned, mut changed) = (Vec::new(), false);
    for (body, live) in flow.bodies.iter().zip(variants.live()) {
        let in_place = live.iter().copied().find(|&variant| variants.all[variant].is_pinned).or(live.last().copied());
        for &variant in &live {
            let signature = signature_of(flow, variants, variant);
            let function = if Some(variant) == in_place { body.function } else { copy(body.function, signature) };
            changed |= function != body.function || signature != function.signature();
            planned.push((variant, plan(flow, variants, variant, function, signature)));
        }
        if let Some((_, last)) = planned.last().filter(|_| live.len() > 1 && !body.is_pinned) {
            last.function.named(&variant_name(body.function, last.signature));
        }
    }

    let mut functions = Map::default();
    let mut replaced = Vec::new();
    for (variant, specialisation) in &planned {
        changed |= specialisation.narrow_accesses();
        let old = specialisation.function;
        if specialisation.signature != old.signature() {
            replaced.push(old);
        }
        functions.insert(*variant, with_signature(old, specialisation.signature));
    }
    for (call, variant) in planned.iter().flat_map(|(_, specialisation)| &specialisation.calls) {
        redirect(*call, functions[variant]);
    }
    for (call, is_in_space) in planned.iter().flat_map(|(_, specialisation)| &specialisation.tests) {
        let space = call.ty().space().expect("a pointer");
        call.replace_with(if *is_in_space {
            narrow(&Builder::before(*call), call.operand(0), space)
        } else {
            call.ty().zero()
        });
        changed = true;
    }
    replaced.into_iter().for_each(|function| function.erase_symbol());
    changed
}

fn is_generic(value_type: Type<'_>) -> bool {
    value_type.space() == Some(Space::GENERIC)
}

fn signature_of<'ir>(flow: &Flow<'ir>, variants: &Variants<'_, 'ir>, variant: usize) -> Type<'ir> {
    let body = &flow.bodies[variants.all[variant].body];
    let old = body.function.signature();
    if variants.all[variant].is_pinned {
        return old;
    }
    let narrowed = |ty: Type<'ir>, node: &dyn Fn() -> usize| {
        is_generic(ty).then(|| variants.at(variant, node()).space()).flatten().map_or(ty, |space| ty.in_space(space))
    };
    let parameters: Vec<_> =
        body.function.parameters().iter().map(|it| narrowed(it.ty(), &|| flow.first_node[it])).collect();
    narrowed(old.result(), &|| body.returned.start).function(&parameters)
}

/// Names a variant after the spaces of its pointer parameters.
fn variant_name(original: Function<'_>, signature: Type<'_>) -> String {
    let pairs = original.signature().parameters().into_iter().zip(signature.parameters());
    let spaces: Vec<_> =
        pairs.filter(|(old, _)| is_generic(*old)).filter_map(|(_, new)| Some(new.space()?.to_string())).collect();
    format!("{}{COPY_SEPARATOR}{}", original.name(), if spaces.is_empty() { "copy".into() } else { spaces.join(".") })
}

fn copy<'ir>(original: Function<'ir>, signature: Type<'ir>) -> Function<'ir> {
    let copy = original.duplicate();
    copy.named(&variant_name(original, signature)).make_internal();
    copy
}

fn plan<'ir>(
    flow: &Flow<'ir>,
    variants: &Variants<'_, 'ir>,
    variant: usize,
    function: Function<'ir>,
    signature: Type<'ir>,
) -> Specialisation<'ir> {
    let body = &flow.bodies[variants.all[variant].body];
    let (calls, addresses_found, sources, tests) = Default::default();
    let mut edits = Specialisation { function, signature, calls, addresses: addresses_found, sources, tests };
    let mut calls = body.calls.iter().zip(&variants.all[variant].callees).peekable();
    for (original, own) in body.function.instructions().into_iter().zip(function.instructions()) {
        if let Some((_, &callee)) = calls.next_if(|(call, _)| call.instruction == original) {
            edits.calls.push((own, callee));
        }
        for address in
            addresses(original).into_iter().filter(|address| is_generic(original.operand(address.index).ty()))
        {
            if let Some(space) = variants.origins(variant, original.operand(address.index)).accessed_space() {
                edits.addresses.push((
                    own,
                    address.index,
                    if address.can_be_in(Some(space)) { space } else { Space::GLOBAL },
                ));
            }
        }
        if is_generic(original.ty())
            && matches!(original.opcode(), Some(Opcode::Load | Opcode::ExtractValue | Opcode::Call))
        {
            edits.sources.extend(variants.origins(variant, original).space().map(|space| (own, space)));
        }
        if let Some(space) = tested_space(original).filter(|_| original.is(Opcode::Call)) {
            let origins = variants.origins(variant, original.operand(0));
            let is_in_space = origins.may_be_in(space);
            if !is_in_space || origins.accessed_space().is_some() {
                edits.tests.push((own, is_in_space));
            }
        }
    }
    edits
}

impl Specialisation<'_> {
    fn narrow_accesses(&self) -> bool {
        if self.addresses.is_empty() {
            return false;
        }
        // Narrowing a pointer where it appears lets its arithmetic narrow too, and takes one cast for all accesses.
        for &(source, space) in self.sources.iter().filter(|(source, _)| !source.is_must_tail()) {
            let uses = source.uses();
            let builder = Builder::after(source);
            let same = builder.cast_to_space(narrow(&builder, source, space), Space::GENERIC);
            uses.iter().for_each(|slot| slot.user.set_operand(slot.index, same));
        }
        for &(access, index, space) in &self.addresses {
            replace_operand(access, index, narrow(&Builder::before(access), access.operand(index), space));
        }
        true
    }
}

/// Moves the body to a function of the narrower signature, with casts at its edges.
fn with_signature<'ir>(old: Function<'ir>, signature: Type<'ir>) -> Function<'ir> {
    if signature == old.signature() {
        return old;
    }
    let new = old.successor(signature, &same_positions(old.parameters().len()));
    let builder = Builder::before(new.after_allocas());
    for (old, new) in old.parameters().into_iter().zip(new.parameters()) {
        old.replace_uses_with(builder.cast(Opcode::AddrSpaceCast, new, old.ty()));
    }
    if let Some(space) = signature.result().space().filter(|_| signature.result() != old.signature().result()) {
        for exit in new.blocks().map(|block| block.terminator()).filter(|exit| exit.is(Opcode::Ret)) {
            exit.set_operand(0, narrow(&Builder::before(exit), exit.operand(0), space));
        }
    }
    new
}

fn redirect<'ir>(call: Value<'ir>, callee: Function<'ir>) {
    if call.called_value() == *callee {
        return;
    }
    let (builder, old_result, uses) = (Builder::before(call), call.ty(), call.uses());
    for (index, parameter) in callee.signature().parameters().into_iter().enumerate() {
        if let Some(space) = parameter.space().filter(|_| parameter != call.operand(index).ty()) {
            call.set_operand(index, narrow(&builder, call.operand(index), space));
        }
    }
    call.set_callee(callee.signature(), *callee);
    call.refit_attributes();
    if call.ty() != old_result {
        let widened = Builder::after(call).cast_to_space(call, Space::GENERIC);
        uses.iter().for_each(|slot| slot.user.set_operand(slot.index, widened));
    }
}
