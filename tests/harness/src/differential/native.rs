//! The reference: a kernel's object file, run on the host by `driver.c`.

use std::path::PathBuf;

use anyhow::Result;

use super::Shape;
use crate::{Scratch, Tool};

/// The compiled driver. It offers OpenCL's work-item functions and `barrier`, under their mangled names.
pub struct Native {
    object: PathBuf,
    _folder: Scratch,
}

impl Native {
    /// Compiles the driver.
    pub fn new() -> Result<Self> {
        let folder = Scratch::new();
        let (source, object) = (folder.write("driver.c", include_str!("driver.c")), folder.path("driver.o"));
        Tool::new("clang-22").args(["-c", "-D_GNU_SOURCE", "-o"]).arg(&object).arg(source).run()?;
        Ok(Self { object, _folder: folder })
    }

    /// Runs kernels of what [`compile`](super::compile) left in the folder. For each it gives `out`, or `None` if the
    /// kernel crashed or did not end soon. A work-item that panics stops, as it does on the device.
    pub fn run(
        &self,
        folder: &Scratch,
        kernels: &[&str],
        shape: Shape,
        input: &[u64],
    ) -> Result<Vec<Option<Vec<u64>>>> {
        let (kernel, program) = (folder.path("kernel.o"), folder.path("native"));
        // A kernel that needs more of `core` than its panics is refused by xelower.
        let undefined = Tool::new("nm").args(["--undefined-only", "--just-symbols"]).arg(&kernel).run()?.text();
        let of_core = undefined.lines().filter(|symbol| symbol.contains("4core"));
        let panics = of_core.map(|symbol| format!("-Wl,--defsym=\"{symbol}\"=end_work_item"));
        Tool::new("cc")
            .arg(&self.object)
            .arg(kernel)
            .args(panics)
            .args(["-rdynamic", "-lstdc++", "-lm", "-o"])
            .arg(&program)
            .run()?;

        let sizes = [shape.work_items, shape.group_size, shape.words].map(|size| size.to_string());
        let printed = Tool::new(program).args(sizes).args(kernels).stdin(bytemuck::cast_slice(input)).run()?.stdout;
        let words: Vec<u64> = bytemuck::pod_collect_to_vec(&printed);
        Ok(words.chunks(1 + shape.words).map(|result| (result[0] == 1).then(|| result[1..].to_vec())).collect())
    }
}
