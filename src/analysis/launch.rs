//! What a kernel demands of a launch: the sizes of its groups, and private memory.

use crate::ir::{Function, Map, Module, Slot, Value};

pub fn work_group_size(kernel: Function<'_>) -> Option<[u64; 3]> {
    let sizes = numbers(kernel, "reqd_work_group_size")?;
    Some(std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

pub fn sub_group_size(kernel: Function<'_>) -> Option<u64> {
    numbers(kernel, "intel_reqd_sub_group_size")?.first().copied()
}

/// The most work-items that a group may have by the kernel's launch bounds.
pub fn max_work_group_size(kernel: Function<'_>) -> Option<u64> {
    let by_axis = listed_in(kernel, "nvvm.maxntid").map(|sizes| sizes.into_iter().fold(1, u64::saturating_mul));
    by_axis.or_else(|| listed_in(kernel, "amdgpu-flat-work-group-size")?.pop())
}

/// The numbers in an attribute such as `"nvvm.reqntid"="16,16"`.
pub fn listed_in(kernel: Function<'_>, attribute: &str) -> Option<Vec<u64>> {
    kernel.string_attribute(Slot::Function, attribute)?.split(',').map(|number| number.trim().parse().ok()).collect()
}

fn numbers(kernel: Function<'_>, kind: &str) -> Option<Vec<u64>> {
    kernel.symbol_metadata(kind)?.metadata_operands().into_iter().map(|operand| operand?.as_unsigned()).collect()
}

/// For each function, the bytes of the largest stack slot in it or in what it calls. IGC may share or drop slots, so
/// their sum would say too much.
pub fn largest_slots<'ir>(module: Module<'ir>) -> Map<Function<'ir>, u64> {
    let bytes = |slot: Value<'ir>| {
        let count = slot.is_static_alloca().then(|| slot.operand(0).as_unsigned())??;
        slot.element_type().is_sized().then(|| module.size_of(slot.element_type()).saturating_mul(count))
    };
    let own =
        |function: Function<'ir>| (function.entry().instructions().filter_map(bytes).max().unwrap_or(0), function);
    let mut pending: Vec<_> = module.definitions().into_iter().map(own).collect();
    // The largest is taken first, so a function has its answer as soon as it is reached.
    pending.sort_by_key(|&(bytes, _)| bytes);
    let mut largest = Map::default();
    while let Some((bytes, function)) = pending.pop() {
        if let std::collections::hash_map::Entry::Vacant(entry) = largest.entry(function) {
            entry.insert(bytes);
            pending.extend(function.calls().into_iter().map(|call| (bytes, call.function())));
        }
    }
    largest
}
