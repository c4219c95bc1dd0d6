//! C programs from csmith. They keep their state in global variables, so one work-item runs each.

use anyhow::{Context, Result};

use crate::differential::{Generator, Language, Shape};
use crate::{Rng, Scratch, Tool};

/// Pointers to pointers, bit-fields, unions, `goto` and `volatile`, in integer code.
pub const CSMITH: Generator = Generator {
    name: "csmith",
    language: Language::C,
    prelude: PRELUDE,
    program,
    input: |_| 0,
    levels: &["-O1", "-O0", "-O2", "-Os", "-O3"],
    shape: Shape { work_items: 1, group_size: 1, words: 8 },
    most_in_module: 10,
    devices: &crate::SIMULATED_DEVICES,
};

/// Stands in for csmith's runtime. The checksum goes to `out`.
const PRELUDE: &str = "\
#include <limits.h>
#include <stdint.h>
#define FUNC_NAME(name) (safe_##name)
#define STATIC static
#define LOG_INDEX
#define LOG_EXEC
#define UNDEFINED(fallback) (fallback)
#include <float.h>
float fabsf(float), ldexpf(float, int);
double fabs(double), ldexp(double, int);
#include <csmith/safe_math.h>
#define platform_main_begin() unsigned count = 0
#define crc32_gentab()
#define printf(...)
#define transparent_crc(value, ...) out[count % 8] = out[count % 8] * 31 + (value), count++
#define platform_main_end(...)
";

/// Small programs, as IGC's time grows with the size. In a packed struct csmith takes misaligned addresses.
const OPTIONS: &str = "--concise --no-argc --no-packed-struct --max-funcs 3 --max-block-depth 3 --max-block-size 3 \
    --max-expr-complexity 4 --max-array-dim 2 --max-array-len-per-dim 4 --max-struct-fields 4";
/// A shorter program does next to nothing.
const SIZES: std::ops::Range<usize> = 1_500..12_000;

fn program(rng: &mut Rng, kernel: &str) -> Result<String> {
    // csmith leaves a file where it runs.
    let folder = Scratch::new();
    let text = loop {
        let csmith = Tool::new("csmith").args(OPTIONS.split_whitespace()).args(["--seed", &rng.u32(..).to_string()]);
        // It crashes on a few seeds.
        let output = csmith.current_dir(folder.dir()).output()?;
        if output.status.success() && SIZES.contains(&output.stdout.len()) {
            break output.text();
        }
    };
    let (before, main) = text.split_once("int main (void)").context("csmith wrote no main function")?;
    let main = main.replace("return 0;", "");
    let text = format!("{before}void {kernel}(const uint64_t *input, uint64_t *out){main}");
    let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("#include"));
    Ok(lines.map(|line| with_own_names(line, kernel) + "\n").collect())
}

/// Prefixes the names of variables, functions and types at file scope.
fn with_own_names(line: &str, kernel: &str) -> String {
    let is_shared = |word: &str| {
        let numbered =
            |prefix| word.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        ["g_", "func_", "S", "U"].into_iter().any(numbered)
    };
    let words = line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words.map(|word| if is_shared(word) { format!("{kernel}_{word}") } else { word.to_owned() }).collect()
}
