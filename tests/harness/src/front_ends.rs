//! What the tests of C++, Zig, Julia and SYCL share: kernels `k(const u64 *input, u64 *out)` over 64 work-items.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::differential::{Native, Shape};
use crate::{Program, Rng, Scratch};

/// How each is launched.
pub const SHAPE: Shape = Shape { work_items: 64, group_size: 32, words: 64 };

/// A file in `tests/front_ends/kernels`.
pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../front_ends/kernels").join(name)
}

/// The same random words on every run.
pub fn input() -> Vec<u64> {
    let mut rng = Rng::with_seed(15);
    (0..SHAPE.words).map(|_| rng.u64(..)).collect()
}

/// A kernel's name, and what it leaves in `out` on the host.
pub type Expected = (String, Vec<u64>);

/// Runs each function `k_*` of the folder's `kernel.o` on the host.
pub fn run_natively(folder: &Scratch) -> Result<Vec<Expected>> {
    let nm = crate::Tool::new("nm").args(["--defined-only", "--extern-only", "--just-symbols"]);
    let symbols = nm.arg(folder.path("kernel.o")).run()?.text();
    let kernels: Vec<_> = symbols.lines().filter(|symbol| symbol.starts_with("k_")).collect();
    let results = kernels.iter().zip(Native::new()?.run(folder, &kernels, SHAPE, &input())?);
    results.map(|(&kernel, out)| Ok((kernel.to_owned(), out.context(format!("{kernel} fails on the host"))?))).collect()
}

/// `Err` unless each kernel leaves what it does on the host.
pub fn compare(program: &mut Program, expected: &[Expected]) -> Result<()> {
    for (kernel, words) in expected {
        let out = program.run(&SHAPE.launch(kernel, &input())).context(kernel.clone())?.buffer::<u64>(1);
        ensure!(out == *words, "{kernel} leaves {out:x?}, not {words:x?}");
    }
    Ok(())
}
