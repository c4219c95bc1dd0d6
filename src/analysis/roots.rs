//! Which symbols a module is lowered for: its kernels, its exports, and the variables that the host can reach.

use crate::{
    ir::{Function, Linkage, Module, Space, Value},
    options::{Options, matches_any},
};

/// The section that marks a kernel, in a language that has no convention for one.
const KERNEL_SECTION: &str = ".kernel";

/// Whether a symbol is a kernel, or is to become one: a defined function, or an alias of one.
pub fn is_kernel(symbol: Value<'_>, options: &Options) -> bool {
    let target = symbol.aliasee().map_or(symbol, Value::without_pointer_casts);
    target.as_function().is_some_and(|function| {
        !function.is_declaration()
            && (function.convention().marks_kernel()
                || function.section() == KERNEL_SECTION
                || matches_any(&options.kernels, &symbol.name()))
    })
}

/// Once the convention marks the kernel, so that no copy of the function is taken for another.
pub fn drop_kernel_section(kernel: Function<'_>) {
    if kernel.section() == KERNEL_SECTION {
        kernel.clear_section();
    }
}

/// Whether the host may read and write this symbol between launches, as it may CUDA's `__device__` variables.
pub fn is_host_variable(symbol: Value<'_>) -> bool {
    symbol.as_global().is_some_and(|it| {
        it.is_externally_initialized()
            && !it.is_declaration()
            && it.linkage() != Linkage::Internal
            && it.space() != Space::LOCAL
    })
}

/// The definitions that must stay, in module order. A module with no kernel and no export is a library, and
/// keeps all that other modules can see.
pub fn roots<'ir>(module: Module<'ir>, options: &Options) -> Vec<Value<'ir>> {
    let mut definitions = module.symbols();
    definitions.retain(|symbol| !symbol.is_declaration());
    let is_library = options.exports.is_empty() && !definitions.iter().any(|&symbol| is_kernel(symbol, options));
    definitions.retain(|&symbol| match symbol.linkage() {
        // Constructors cannot run on the device, so `xe-check` has to see them.
        Linkage::Appending => matches!(symbol.name().as_str(), "llvm.global_ctors" | "llvm.global_dtors"),
        // A glob keeps what is visible. Only its exact name brings out an internal symbol.
        Linkage::Internal => is_kernel(symbol, options) || options.exports.contains(&symbol.name()),
        _ => {
            is_library
                || is_host_variable(symbol)
                || is_kernel(symbol, options)
                || matches_any(&options.exports, &symbol.name())
        }
    });
    definitions
}
