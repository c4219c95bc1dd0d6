//! What the driver's build of a module needs, and what can keep its kernels from being launched.

use crate::{
    analysis::roots::{is_host_variable, roots},
    ir::{Module, Space, TypeKind, Value},
    options::Options,
    target::mangling::demangle,
};

/// All that scratch space holds for one hardware thread. More takes a buffer with a part for each thread that the
/// device can run, of which there are thousands, and the driver refuses a kernel whose buffer does not fit.
const SAFE_PRIVATE_BYTES: u64 = 256 << 10;

/// The symbols that `--export` keeps besides the kernels, and the variables that the host can reach.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exports {
    pub functions: Vec<String>,
    pub variables: Vec<String>,
}

impl Exports {
    pub fn of(module: Module<'_>, options: &Options) -> Self {
        let mut roots = roots(module, options);
        roots.retain(|&root| !options.exports.is_empty() || is_host_variable(root));
        let functions = roots.iter().filter_map(|root| root.as_function()).filter(|it| !it.is_kernel());
        // Local memory exists only during a launch.
        let variables = roots.iter().filter_map(|root| root.as_global()).filter(|it| it.space() != Space::LOCAL);
        Self { functions: functions.map(|it| it.name()).collect(), variables: variables.map(|it| it.name()).collect() }
    }

    /// Without these options IGC drops the symbols, and reports success.
    pub fn build_options(&self) -> impl Iterator<Item = &'static str> {
        let for_functions = (!self.functions.is_empty()).then_some("-library-compilation");
        for_functions.into_iter().chain((!self.variables.is_empty()).then_some("-cl-take-global-address"))
    }
}

pub fn build_options(module: Module<'_>, exports: &Exports, options: &Options, has_joined_loop: bool) -> String {
    let is_double = |value: Value<'_>| value.ty().scalar().kind() == TypeKind::Double;
    let uses_double = || {
        module.instructions().any(|it| is_double(it) || it.operands().any(is_double))
            || module.definitions().into_iter().flat_map(|it| it.parameters()).any(is_double)
    };
    let mut words = Vec::new();
    words.extend((options.emulates_fp64() && uses_double()).then_some("-cl-fp64-gen-emu"));
    // Other drivers refuse Intel's options, and need none for these.
    if options.target().is_some() {
        words.extend(options.large_buffers.then_some("-cl-intel-greater-than-4GB-buffer-required"));
    }
    // The optimiser of Intel's CPU runtime miscompiles some joined loops, and each shape that was tried moves the fault.
    words.extend((options.target().is_none() && has_joined_loop).then_some("-cl-opt-disable"));
    words.extend(exports.build_options().filter(|_| !options.portable));
    words.join(" ")
}

/// The message and the help for a kernel that takes too much private memory. `bound` qualifies the figure.
pub fn private_memory_warning(kernel: &str, bound: &str, bytes: u64) -> Option<(String, &'static str)> {
    (bytes > SAFE_PRIVATE_BYTES).then(|| {
        let (name, kibibytes) = (demangle(kernel), bytes >> 10);
        (
            format!("kernel `{name}` takes {bound}{kibibytes} KiB of private memory for each hardware thread, and may fail to launch"),
            "the driver reserves that for every thread of the device; move large arrays to a buffer, or give recursion \
             a smaller `--recursion-stack`",
        )
    })
}
