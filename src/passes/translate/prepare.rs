//! Readies a module from CUDA or HIP for the stages that translate it.

use crate::{
    analysis::{launch, local_memory::is_dynamic, notes::Note, roots::is_host_variable},
    dialect::gpu::{self, amdgpu},
    ir::{Function, Linkage, Module, Slot},
    options::matches_any,
    session::Session,
    target::{
        builtins::is_opencl_name,
        mangling::{COPY_SEPARATOR, base_name, demangle},
    },
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    // A constant's first value could be folded into the code.
    module.globals().into_iter().filter(|it| is_host_variable(**it)).for_each(|it| it.set_read_only(false));
    let calls_vendor = module.declarations().iter().any(|function| gpu::find(&function.name()).is_some());
    if !calls_vendor && !Note::Warps.is_in(module) {
        return;
    }
    module.kernels().into_iter().for_each(|kernel| adopt_launch_bounds(kernel, session));
    if let Some(wide) = module.definitions().into_iter().find(|&it| calls_vendor && amdgpu::has_wide_waves(it)) {
        let message = "the module is compiled for a wave of 64, and Intel's GPUs have sub-groups of at most 32";
        session.error(
            *wide,
            message,
            "compile for a wave of 32: `--offload-arch=gfx1100`, without `-mwavefrontsize64`",
        );
    }
    merge_dynamic_arrays(module);
    // AMD's header defines `assert` as a print to the host's standard error and a trap. Undefined, it is a plain stop.
    if let Some(assertion) =
        module.function("__assert_fail").filter(|_| module.function(amdgpu::ERROR_MESSAGE).is_some())
    {
        assertion.delete_body();
    }
    for function in module.definitions() {
        function.remove_attributes(Slot::Function, &["optnone"]);
        free_builtin_name(function, session);
    }
    // Masks, formats and offsets then show as the constants that they are.
    module.run_llvm_passes("function(sroa)");
}

fn adopt_launch_bounds(kernel: Function<'_>, session: &mut Session<'_>) {
    if let Some(sizes) = launch::listed_in(kernel, "nvvm.reqntid") {
        let size = |axis: usize| kernel.ty().context().int(32).constant(sizes.get(axis).copied().unwrap_or(1));
        kernel.set_attachment_list("reqd_work_group_size", &[0, 1, 2].map(size));
    }
    let has_clusters = |name: &&str| launch::listed_in(kernel, name).is_some_and(|it| it.iter().any(|&size| size > 1));
    if ["nvvm.cluster_dim", "amdgpu-cluster-dims"].iter().any(has_clusters) {
        session.error(*kernel, "Intel's GPUs have no clusters of blocks", "drop `__cluster_dims__`");
    }
}

/// All `extern __shared__` arrays start at the same address, which an optimiser has to know.
fn merge_dynamic_arrays(module: Module<'_>) {
    let arrays: Vec<_> = module.globals().into_iter().filter(|&it| is_dynamic(it)).collect();
    let Some(first) = arrays.first() else { return };
    let merged = module.add_global("", module.context().int(8).array(0), first.space());
    merged.aligned(arrays.iter().map(|array| array.effective_alignment()).max().unwrap_or(1));
    merged.take_name(**first);
    for array in arrays {
        array.replace_uses_with(*merged);
        array.erase_symbol();
    }
}

/// These languages define their own `sin(float)` or `get_local_id(unsigned)`, on top of what is to become the builtin
/// of that name.
fn free_builtin_name(function: Function<'_>, session: &mut Session<'_>) {
    let symbol = function.name();
    let is_taken = (symbol.starts_with("_Z") && is_opencl_name(base_name(&symbol)))
        || ["remquo", "remquof", "printf"].contains(&&*symbol);
    if !is_taken || function.is_kernel() || symbol.contains(COPY_SEPARATOR) {
        return;
    }
    if function.linkage() != Linkage::Internal && matches_any(&session.options.exports, &symbol) {
        let message = format!("`{}` is exported under the name of one of OpenCL's builtins", demangle(&symbol));
        return session.error(*function, message, "rename it, or leave it out of `--export`");
    }
    function.named(&format!("{symbol}{COPY_SEPARATOR}own"));
    function.make_internal();
}
