//! Dropping some of the decorations that a front end attached as metadata.

use crate::{
    ir::{Module, Value},
    target::decorations::{LIST, OPERAND_CACHE_HINTS, PARAMETER_LISTS},
};

/// Drops each decoration for which `is_unwanted` holds. It is given what holds the decoration, and its node.
pub fn drop_where<'ir>(module: Module<'ir>, mut is_unwanted: impl FnMut(Value<'ir>, Value<'ir>) -> bool) {
    let mut without = |holder, all: Vec<Value<'ir>>| {
        let kept: Vec<_> = all.iter().copied().filter(|&node| !is_unwanted(holder, node)).collect();
        (kept.len() < all.len()).then_some(kept)
    };
    let symbols = module.symbols().into_iter().filter(|symbol| symbol.aliasee().is_none());
    for holder in symbols.chain(module.instructions()) {
        for kind in [LIST, OPERAND_CACHE_HINTS] {
            without(holder, holder.attachment_list(kind)).inspect(|kept| holder.set_attachment_list(kind, kept));
        }
    }
    for function in module.functions() {
        let mut lists = function.attachment_list(PARAMETER_LISTS);
        for list in &mut lists {
            let kept = without(*function, list.metadata_operands().into_iter().flatten().collect());
            *list = kept.map_or(*list, |kept| module.context().metadata_node(&kept));
        }
        function.set_attachment_list(PARAMETER_LISTS, &lists);
    }
}
