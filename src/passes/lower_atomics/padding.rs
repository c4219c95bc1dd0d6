//! A narrow atomic works on the whole word around it, so a variable that may hold one has to end with a word.

use crate::{
    ir::{Linkage, Module, Set, Space},
    rebuild::variables::replace,
};

const WORD: u64 = 4;

/// `spaces` are those of the narrow atomics. A variable that other modules see keeps its size.
pub fn pad_variables(module: Module<'_>, spaces: &Set<Space>) {
    let may_hold_one = |space| {
        [Space::GLOBAL, Space::LOCAL].contains(&space) && (spaces.contains(&space) || spaces.contains(&Space::GENERIC))
    };
    for variable in module.globals() {
        let is_free = variable.linkage() == Linkage::Internal && !variable.is_read_only();
        let Some(value) = variable.initializer().filter(|_| is_free && may_hold_one(variable.space())) else {
            continue;
        };
        let missing = module.size_of(value.ty()).wrapping_neg() % WORD;
        if missing > 0 {
            let padding = module.context().int(8).array(missing);
            let padded = module.context().structure(&[value.ty(), padding], false);
            let value =
                if value.is_undefined() { padded.undef() } else { padded.constant_aggregate(&[value, padding.zero()]) };
            let alignment = variable.effective_alignment().max(WORD);
            replace(variable, padded, Some(value)).aligned(alignment);
        }
    }
}
