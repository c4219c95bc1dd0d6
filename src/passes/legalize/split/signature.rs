//! Splits the parameters and results of functions. A parameter becomes its parts. The first part of a result is
//! returned, and the others go through a pointer to a private struct, which is a new last parameter.

use super::{Parts, Site, Splitter, Types, has_exceptional_edges};
use crate::{
    ir::{Builder, Function, Linkage, Map, Module, Opcode, Set, Slot, Space, Type, Value},
    options::{Options, matches_any},
    rebuild::signature::call_in_place_of,
    target::legal,
};

#[derive(Default)]
pub struct Signatures<'ir> {
    /// Each old function with its successor, in module order.
    pairs: Vec<(Function<'ir>, Function<'ir>)>,
    successors: Map<Function<'ir>, Successor<'ir>>,
    changed: Set<Function<'ir>>,
}

struct Successor<'ir> {
    function: Function<'ir>,
    /// For each new parameter, the old one whose attributes it keeps.
    origins: Vec<Option<usize>>,
}

impl<'ir> Signatures<'ir> {
    /// Gives functions their new signatures, and notes the parts of their old parameters.
    pub(super) fn change<S: Splitter>(
        module: Module<'ir>,
        options: &Options,
        types: &Types<'_, 'ir, S>,
        parts: &mut Parts<'ir>,
    ) -> Self {
        let mut functions = module.functions();
        functions.retain(|function| function.signature().parts().into_iter().any(|ty| types.splits(ty)));
        if functions.is_empty() {
            return Self::default();
        }
        let stuck: Set<_> = module.definitions().into_iter().filter(|&it| has_exceptional_edges(it)).collect();
        functions.retain(|&function| {
            let is_callable = |call: &Value<'ir>| call.is(Opcode::Call) && !stuck.contains(&call.function());
            may_change::<S>(function, options) && !stuck.contains(&function) && function.calls().iter().all(is_callable)
        });

        let mut signatures = Self::default();
        for old in functions {
            let successor = succeed(old, types, parts);
            signatures.pairs.push((old, successor.function));
            signatures.changed.insert(successor.function);
            signatures.successors.insert(old, successor);
        }
        signatures
    }

    pub(super) fn lower_call<S: Splitter>(&self, site: &Site<'_, 'ir, S>, old: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        let (builder, successor) = (&site.builder, self.successors.get(&old.callee()?)?);
        let mut arguments: Vec<_> = old.arguments().into_iter().flat_map(|it| site.parts(it).to_vec()).collect();
        let extra = extra_results(site.types, old.ty());
        let slot = extra.map(|ty| builder.entry_alloca(ty, builder.module().alignment_of(ty)));
        arguments.extend(slot);
        let call = call_in_place_of(builder, old, successor.function, &arguments, &successor.origins);
        let mut results: Vec<_> = Some(call).filter(|call| !call.ty().is_void()).into_iter().collect();
        if let Some((ty, slot)) = extra.zip(slot) {
            allow_writes(call);
            results.extend((0..ty.member_count()).map(|at| builder.load(ty.member(at), field(builder, ty, slot, at))));
        }
        Some(results)
    }

    pub(super) fn lower_return<S: Splitter>(
        &self,
        site: &Site<'_, 'ir, S>,
        old: Value<'ir>,
    ) -> Option<Vec<Value<'ir>>> {
        let (builder, function) = (&site.builder, self.changed.get(&old.function())?);
        let parts = site.parts(old.operand(0));
        if let Some(ty) = extra_results(site.types, old.operand(0).ty()) {
            let slot = *function.parameters().last()?;
            for (&part, index) in parts[1..].iter().zip(0..) {
                builder.store(part, field(builder, ty, slot, index));
            }
        }
        builder.ret(parts.first().copied());
        Some(Vec::new())
    }

    pub(super) fn erase_old_functions(self) {
        for (old, new) in self.pairs {
            old.replace_uses_with(*new);
            old.erase_symbol();
        }
    }
}

/// A signature that other modules see changes only if SPIR-V cannot express it. Both sides then change it alike.
fn may_change<S: Splitter>(function: Function<'_>, options: &Options) -> bool {
    let is_ours = match function.is_declaration() {
        true => matches_any(&options.imports, &function.name()) && !function.is_intrinsic(),
        false => S::KEEPS_BYTES || !function.is_kernel(),
    };
    let is_free = function.linkage() == Linkage::Internal || legal::type_obstacle(function.signature()).is_some();
    is_ours && !function.signature().is_variadic() && (is_free || S::KEEPS_BYTES)
}

fn succeed<'ir, S: Splitter>(old: Function<'ir>, types: &Types<'_, 'ir, S>, parts: &mut Parts<'ir>) -> Successor<'ir> {
    let (context, old_result) = (old.ty().context(), old.signature().result());
    let (mut parameters, mut origins) = (Vec::new(), Vec::new());
    for (index, ty) in old.signature().parameters().into_iter().enumerate() {
        let split = types.parts(ty);
        parameters.extend_from_slice(split.as_deref().unwrap_or(&[ty]));
        origins.resize(parameters.len(), (split.is_none() || S::KEEPS_BYTES).then_some(index));
    }
    let has_extra_results = extra_results(types, old_result).is_some();
    if has_extra_results {
        parameters.push(context.pointer(Space::PRIVATE));
        origins.push(None);
    }
    let result = types.parts(old_result).map_or(old_result, |parts| parts.first().copied().unwrap_or(context.void()));
    let function = old.successor(result.function(&parameters), &origins);
    if has_extra_results {
        allow_writes(*function);
    }

    let mut new_parameters = function.parameters().into_iter();
    for parameter in old.parameters() {
        match types.parts(parameter.ty()) {
            Some(split) => drop(parts.insert(parameter, new_parameters.by_ref().take(split.len()).collect())),
            None => parameter.replace_uses_with(new_parameters.next().expect("a parameter for each that stays")),
        }
    }
    Successor { function, origins }
}

/// The struct of the parts of a result after the first, if there are any.
fn extra_results<'ir, S: Splitter>(types: &Types<'_, 'ir, S>, result: Type<'ir>) -> Option<Type<'ir>> {
    types.parts(result).filter(|parts| parts.len() > 1).map(|parts| result.context().structure(&parts[1..], false))
}

fn field<'ir>(builder: &Builder<'ir>, ty: Type<'ir>, slot: Value<'ir>, index: u64) -> Value<'ir> {
    builder.gep(ty, slot, &[builder.int(32, 0), builder.int(32, index)])
}

fn allow_writes(function_or_call: Value<'_>) {
    function_or_call.remove_attributes(Slot::Function, &["memory", "speculatable"]);
}
