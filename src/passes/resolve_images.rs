//! `igc-image-sampler-resolution`: the two getters of a sampled image become plain values.
//!
//! A *producer* pairs an image with a sampler, and `__builtin_IB_get_image` and `__builtin_IB_get_sampler` take
//! the pair apart again. The hardware has no such pair, so each getter becomes the part that it asks for:
//!
//! | The handle comes from | Image | Sampler |
//! |---|---|---|
//! | a producer with an inline sampler | `ptrtoint` of the image | the initialiser's bits |
//! | a producer with any other sampler | the same | `ptrtoint` of the sampler, with bit 0 set if bindless |
//! | a `select` or `phi` of producers | a `select` or `phi` of images | one of samplers |
//! | anything else: a bindless handle | `ptrtoint` of the handle | that plus 128, with bit 0 set |

use crate::{
    ir::{Builder, Map, Module, Opcode, Set, TypeKind, Use, Value},
    session::Session,
    target::genisa::builtin::{GET_IMAGE, GET_SAMPLER, is_sampled_image_producer},
};

/// In the bindless heap, a sampler's state follows two 64-byte states of its image.
const SAMPLER_STATE_OFFSET: i32 = 128;
/// Selects the base address of bindless sampler states.
const BINDLESS_BIT: i32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Image,
    Sampler,
}

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let bindless = session.options.bindless_images || metadata_says_bindless(module);
    let mut resolver = Resolver { bindless, merged: Map::default(), consumed: Vec::new() };
    for (name, part) in [(GET_IMAGE, Part::Image), (GET_SAMPLER, Part::Sampler)] {
        let Some(getter) = module.function(name).filter(|getter| getter.is_declaration()) else { continue };
        getter.drop_dead_constant_users();
        for Use { user, .. } in getter.uses() {
            let is_called = user.callee() == Some(getter) && !user.arguments().contains(&getter);
            let checked = if is_called { check_getter(user) } else { Err(WRONG_TYPE) };
            if let Err((cause, help)) = checked.and_then(|()| resolver.resolve(user, part)) {
                session.error(if user.is_instruction() { user } else { *getter }, format!("`{name}` {cause}"), help);
            }
        }
        if !getter.is_used() {
            getter.erase_symbol();
        }
    }
    erase_unused(resolver.consumed);
}

/// A cause, which follows the getter's name, and a remedy.
type Problem = (&'static str, &'static str);

const WRONG_TYPE: Problem = ("is not called directly as `i64 (ptr)`", "declare and call it with that type");
const NOT_A_POINTER: Problem = (
    "needs the address of an image or sampler, which a `target(\"spirv.…\")` value does not have",
    "pass images and samplers as pointers, or use OpenCL C's image functions in place of IGC's getters",
);
const MALFORMED_PRODUCER: Problem =
    ("reads a producer that lacks an operand", "give the producer an image and a sampler");
const NO_PRODUCER: Problem = (
    "reads a handle that no SampledImage or VmeImageINTEL call in this function made, and bindless mode is off",
    "pair the image and the sampler in this function, or pass --bindless-images if the handle is bindless",
);

fn check_getter(call: Value<'_>) -> Result<(), Problem> {
    match call.arguments()[..] {
        [handle] if handle.ty().kind() == TypeKind::TargetExtension => Err(NOT_A_POINTER),
        [handle] if handle.ty().is_pointer() && call.ty().int_bits() == Some(64) && call.is(Opcode::Call) => Ok(()),
        _ => Err(WRONG_TYPE),
    }
}

fn metadata_says_bindless(module: Module<'_>) -> bool {
    let is_named = |node: &[Option<Value<'_>>], name: &str| {
        node.first().copied().flatten().and_then(Value::metadata_string).is_some_and(|own| own == name)
    };
    let modules = module.named_metadata("IGCMetadata").into_iter().map(Value::metadata_operands);
    let entries = modules.filter(|node| is_named(node, "ModuleMD")).flatten().flatten().map(Value::metadata_operands);
    let mut values = entries.filter(|entry| is_named(entry, "UseBindlessImage")).filter_map(|entry| *entry.get(1)?);
    values.any(|value| value.as_unsigned().is_some_and(|flag| flag != 0))
}

fn is_producer(value: Value<'_>) -> bool {
    value.is(Opcode::Call) && value.callee().is_some_and(|callee| is_sampled_image_producer(&callee.name()))
}

/// The operands that a `select` or `phi` chooses among; none for any other value.
fn choices(value: Value<'_>) -> std::ops::Range<usize> {
    match value.opcode().filter(|_| value.is_instruction()) {
        Some(Opcode::Select) => 1..3,
        Some(Opcode::Phi) => 0..value.operand_count(),
        _ => 0..0,
    }
}

struct Resolver<'ir> {
    bindless: bool,
    /// The part of each `select` and `phi` of handles that has been taken apart.
    merged: Map<(Value<'ir>, Part), Value<'ir>>,
    /// The producers, casts and merges that led to a resolved getter.
    consumed: Vec<Value<'ir>>,
}

impl<'ir> Resolver<'ir> {
    fn resolve(&mut self, getter: Value<'ir>, part: Part) -> Result<(), Problem> {
        let handle = self.without_casts(getter.operand(0));
        let (mut merges, mut sources) = self.trace(handle, part);
        let is_pair = |source: &Value<'ir>| is_producer(*source) || self.merged.contains_key(&(*source, part));
        if !sources.iter().any(is_pair) {
            (merges, sources) = (Vec::new(), vec![handle]);
        }
        let is_optional = |source: &Value<'ir>| !merges.is_empty() && (source.is_undefined() || source.is_zero());
        sources.iter().filter(|source| !is_optional(source)).try_for_each(|&source| self.check(source, part))?;

        self.take_apart(&merges, part);
        let value = self.part_of(&Builder::before(getter), handle, part);
        self.consumed.extend(merges.into_iter().chain(sources.into_iter().filter(|&source| is_producer(source))));
        getter.replace_with(value);
        Ok(())
    }

    fn without_casts(&mut self, mut value: Value<'ir>) -> Value<'ir> {
        let source = value.without_pointer_casts();
        let mut seen = Set::default();
        while value != source && value.is_instruction() && !value.is_call_site() && seen.insert(value) {
            self.consumed.push(value);
            value = value.operand(0);
        }
        source
    }

    /// The merges behind a handle that are not yet taken apart, and the values that enter them.
    fn trace(&mut self, handle: Value<'ir>, part: Part) -> (Vec<Value<'ir>>, Vec<Value<'ir>>) {
        let (mut merges, mut sources, mut seen, mut pending) = (Vec::new(), Vec::new(), Set::default(), vec![handle]);
        while let Some(value) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            if choices(value).is_empty() || self.merged.contains_key(&(value, part)) {
                sources.push(value);
            } else {
                merges.push(value);
                pending.extend(choices(value).map(|index| self.without_casts(value.operand(index))));
            }
        }
        (merges, sources)
    }

    fn check(&self, source: Value<'ir>, part: Part) -> Result<(), Problem> {
        if !is_producer(source) {
            let is_known = part == Part::Image || self.bindless || self.merged.contains_key(&(source, part));
            return if is_known { Ok(()) } else { Err(NO_PRODUCER) };
        }
        let operand = *source.arguments().get(part as usize).ok_or(MALFORMED_PRODUCER)?;
        let has_bits = operand.ty().is_pointer() || operand.ty().int_bits().is_some();
        if has_bits || (part == Part::Sampler && inline_sampler(operand).is_some()) {
            Ok(())
        } else {
            Err(NOT_A_POINTER)
        }
    }

    /// Builds a merge of parts beside each merge of handles. They may form cycles, so operands come second.
    fn take_apart(&mut self, merges: &[Value<'ir>], part: Part) {
        for &merge in merges {
            let twin = merge.clone_instruction();
            twin.set_type(merge.ty().context().int(64));
            self.merged.insert((merge, part), Builder::before(merge).insert(twin));
        }
        for &merge in merges {
            // A phi that lists a block twice must have the same value for it both times.
            let mut built = Map::default();
            for index in choices(merge) {
                let twin = self.merged[&(merge, part)];
                let (builder, source) =
                    (Builder::for_use(Use { user: twin, index }), merge.operand(index).without_pointer_casts());
                let value = *built.entry((builder.block(), source)).or_insert_with(|| match source {
                    _ if source.is_undefined() || source.is_zero() => builder.int(64, 0),
                    _ => self.part_of(&builder, source, part),
                });
                twin.set_operand(index, value);
            }
        }
    }

    fn part_of(&self, builder: &Builder<'ir>, source: Value<'ir>, part: Part) -> Value<'ir> {
        let bits = |value: Value<'ir>| match value.ty().is_pointer() {
            true => builder.cast(Opcode::PtrToInt, value, builder.context().int(64)),
            false => builder.resize(value, builder.context().int(64), false),
        };
        let mark_bindless = |offset| builder.or(offset, builder.int(64, BINDLESS_BIT));
        if let Some(&merge) = self.merged.get(&(source, part)) {
            return merge;
        }
        match (is_producer(source), part) {
            (false, Part::Image) => bits(source),
            (false, Part::Sampler) => {
                mark_bindless(builder.add(bits(source), builder.int(64, SAMPLER_STATE_OFFSET)).named("sampler_offset"))
            }
            (true, Part::Image) => bits(source.operand(0)),
            (true, Part::Sampler) => match inline_sampler(source.operand(1)) {
                Some(state) => bits(state),
                None if self.bindless => mark_bindless(bits(source.operand(1))),
                None => bits(source.operand(1)),
            },
        }
    }
}

/// The integer that describes a sampler written in the source.
fn inline_sampler(sampler: Value<'_>) -> Option<Value<'_>> {
    let call = sampler.without_pointer_casts();
    let state = (call.callee()?.name() == "__translate_sampler_initializer").then(|| call.arguments())?;
    state.first().copied().filter(|state| state.ty().int_bits().is_some())
}

/// Erases those of `candidates` that nothing uses but other erased ones.
fn erase_unused(mut candidates: Vec<Value<'_>>) {
    let mut unused = Set::default();
    candidates.retain(|&candidate| unused.insert(candidate));
    let has_other_user =
        |candidate: &Value<'_>| candidate.is_used() && candidate.uses().iter().any(|slot| !unused.contains(&slot.user));
    let mut needed: Vec<_> = candidates.iter().copied().filter(has_other_user).collect();
    while let Some(value) = needed.pop() {
        if unused.remove(&value) {
            needed.extend(value.operands());
        }
    }
    candidates.retain(|candidate| unused.contains(candidate));
    Value::erase_all(&candidates);
}
