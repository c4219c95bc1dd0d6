//! Reads `.ze_info`, in which IGC tells the driver how to launch each kernel.

use yaml_rust2::{Yaml, YamlLoader};

use crate::Failure;

/// What IGC chose for a kernel.
#[derive(Clone, Debug)]
pub struct KernelInfo {
    /// Its symbol.
    pub name: String,
    /// The work-items in a hardware thread.
    pub simd: usize,
    /// The private memory of a hardware thread.
    pub private_bytes: usize,
    /// What a hardware thread needs for spilt registers, or reserves for those of stack calls.
    pub spill_bytes: usize,
    /// The local memory that the kernel declares.
    pub local_bytes: usize,
    /// The only size of a work-group that it takes.
    pub required_local_size: Option<[usize; 3]>,
    /// The part of `private_bytes` that is addressed by offsets from 0, and not through a pointer.
    pub(crate) scratch_bytes: usize,
    pub(crate) argument_count: usize,
    pub(crate) payload: Vec<PayloadField>,
    /// How much of the payload arrives in a register of its own.
    pub(crate) inline_bytes: usize,
    pub(crate) local_id_bytes: usize,
    /// The dimensions of a local id, from the one that changes fastest.
    pub(crate) walk_order: [usize; 3],
    /// Pairs of an index into the binding table and the argument that is bound there.
    pub(crate) bindings: Vec<(usize, usize)>,
    /// Whether local pointer arguments must point past the kernel's own variables. Otherwise the code adds that.
    pub(crate) driver_skips_local_variables: bool,
}

/// A value that the driver gives to every thread.
#[derive(Clone, Debug)]
pub struct PayloadField {
    pub kind: String,
    pub offset: usize,
    pub size: usize,
    pub argument: usize,
    /// For a pointer: `stateless`, `stateful`, `bindless` or `slm`.
    pub addressing: String,
    pub space: String,
    /// For a field of a struct, where in the struct it is.
    pub source_offset: Option<usize>,
    pub local_alignment: usize,
}

impl KernelInfo {
    pub(crate) fn read_all(text: &str) -> Result<Vec<Self>, Failure> {
        let documents = YamlLoader::load_from_str(text.trim_end_matches('\0'))
            .map_err(|cause| Failure::bad_build(format!("the binary's .ze_info is malformed: {cause}")))?;
        let root = documents.first().ok_or_else(|| Failure::bad_build("the binary's .ze_info is empty"))?;
        list(&root["kernels"]).iter().map(|kernel| Self::read(kernel, list(&root["kernels_misc_info"]))).collect()
    }

    fn read(kernel: &Yaml, signatures: &[Yaml]) -> Result<Self, Failure> {
        let (name, environment) = (text(&kernel["name"]), &kernel["execution_env"]);
        let simd = number(&environment["simd_size"]);
        if !matches!(simd, 8 | 16 | 32) {
            return Err(Failure::bad_build(format!("kernel `{name}` has a SIMD width of {simd}")));
        }
        let memory = |kind: &str, usage: &str| -> usize {
            let buffers = list(&kernel["per_thread_memory_buffers"]).iter();
            buffers
                .filter(|buffer| text(&buffer["type"]) == kind && text(&buffer["usage"]) == usage)
                .map(|it| number(&it["size"]) * if it["is_simt_thread"].as_bool() == Some(true) { simd } else { 1 })
                .sum()
        };
        let scratch_bytes = memory("scratch", "private_space") + memory("scratch", "single_space");
        let payload: Vec<_> = list(&kernel["payload_arguments"]).iter().map(PayloadField::read).collect();
        let signature = signatures.iter().filter(|signature| signature["name"] == kernel["name"]);
        let declared = signature.flat_map(|signature| list(&signature["args_info"])).map(|arg| number(&arg["index"]));
        let used = payload.iter().filter(|field| field.kind.starts_with("arg_by")).map(|field| field.argument);
        let is_order = |order: &[usize; 3]| (0..3).all(|dimension| order.contains(&dimension));
        Ok(Self {
            simd,
            private_bytes: memory("global", "private_space") + scratch_bytes,
            spill_bytes: memory("scratch", "spill_fill_space"),
            local_bytes: number(&environment["slm_size"]),
            required_local_size: triple(&environment["required_work_group_size"]).filter(|size| !size.contains(&0)),
            scratch_bytes,
            argument_count: declared.chain(used).max().map_or(0, |last| last + 1),
            inline_bytes: number(&environment["inline_data_payload_size"]),
            local_id_bytes: list(&kernel["per_thread_payload_arguments"]).iter().map(|it| number(&it["size"])).sum(),
            walk_order: triple(&environment["work_group_walk_order_dimensions"]).filter(is_order).unwrap_or([0, 1, 2]),
            bindings: (list(&kernel["binding_table_indices"]).iter())
                .map(|binding| (number(&binding["bti_value"]), number(&binding["arg_index"])))
                .collect(),
            driver_skips_local_variables: number(&environment["slm_alloc_mode"]) == 1,
            payload,
            name,
        })
    }
}

impl PayloadField {
    fn read(field: &Yaml) -> Self {
        Self {
            kind: text(&field["arg_type"]),
            offset: number(&field["offset"]),
            size: number(&field["size"]),
            argument: number(&field["arg_index"]),
            addressing: text(&field["addrmode"]),
            space: text(&field["addrspace"]),
            source_offset: field["source_offset"].as_i64().and_then(|offset| offset.try_into().ok()),
            local_alignment: number(&field["slm_alignment"]).max(1),
        }
    }
}

// IGC leaves out whatever has its default value.

fn list(node: &Yaml) -> &[Yaml] {
    node.as_vec().map_or(&[], Vec::as_slice)
}

fn text(node: &Yaml) -> String {
    node.as_str().unwrap_or_default().to_owned()
}

fn number(node: &Yaml) -> usize {
    node.as_i64().and_then(|number| u32::try_from(number).ok()).unwrap_or(0) as usize
}

fn triple(node: &Yaml) -> Option<[usize; 3]> {
    list(node).iter().map(number).collect::<Vec<_>>().try_into().ok()
}
