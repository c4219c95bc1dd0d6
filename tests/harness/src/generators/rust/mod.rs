//! Rust programs that are dense with what IGC has got wrong: references to the stack, `Option<&T>`, narrow integers,
//! tables, loops with several exits, and lanes that part. Only the kernel's frame is `unsafe`, so whatever the reducer
//! leaves of a body is still well defined.
//!
//! Every function has the same variables, so that any statement fits anywhere: the integers of [`VARIABLES`], an array
//! `bytes`, an array `longs`, the words `cells` on its own stack, a reference `q` and an optional one `p`. These two
//! may point to private, global or local memory.

mod expressions;
mod statements;

use anyhow::Result;

use crate::Rng;
use crate::differential::{Generator, Language, Shape};

/// The groups are no multiple of a SIMD width, so some lanes are idle. Each work-item has 8 words of each buffer, and
/// the last 8 words of `out` are for atomics.
pub const RUST: Generator = Generator {
    name: "rust",
    language: Language::Rust,
    prelude: include_str!("prelude.rs"),
    program,
    input,
    levels: &[
        "-Copt-level=3",
        "-Copt-level=0 -Cdebug-assertions=off -Coverflow-checks",
        "-Copt-level=1",
        "-Copt-level=s -Coverflow-checks",
        "-Copt-level=2 -Coverflow-checks",
    ],
    shape: Shape { work_items: 40, group_size: 20, words: 41 * 8 },
    most_in_module: 8,
    devices: &crate::SIMULATED_DEVICES,
};

/// `u` starts the same in all lanes.
const VARIABLES: [(&str, &str); 8] =
    [("a", "u8"), ("b", "i8"), ("c", "u16"), ("d", "i16"), ("e", "u32"), ("f", "i32"), ("g", "u64"), ("u", "u32")];

fn input(rng: &mut Rng) -> u64 {
    match rng.u8(..8) {
        0 => rng.u64(..4),
        1 => rng.u64(..4).wrapping_neg(),
        2 => (1u64 << [7, 8, 15, 31, 63][rng.usize(..5)]) - rng.u64(..2),
        _ => rng.u64(..),
    }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    text: String,
    /// The arrays of words that references may point into.
    arrays: Vec<&'static str>,
    /// The length of `bytes`.
    bytes: usize,
    /// How many helpers may be called.
    helpers: usize,
    /// How many loops are open. Loop `n` has the label `'ln` and the counter `in`.
    loops: usize,
    is_kernel: bool,
}

fn program(rng: &mut Rng, kernel: &str) -> Result<String> {
    let bytes = [5, 8, 13, 16][rng.usize(..4)];
    let mut writer =
        Writer { rng, text: String::new(), arrays: vec!["cells"], bytes, helpers: 0, loops: 0, is_kernel: false };
    writer.line(format!("mod {kernel} {{"));
    writer.line("use super::*;");
    for _ in 0..writer.rng.usize(..3) {
        writer.helper();
    }
    writer.kernel(kernel);
    writer.line("}");
    Ok(writer.text)
}

impl Writer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref();
        self.text.push('\n');
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Declares the variables, from an array `x` of 8 words. It is one line, so the reducer does not try each.
    fn variables(&mut self) {
        let integers =
            VARIABLES.iter().enumerate().map(|(at, (name, ty))| format!("let mut {name} = x[{at}] as {ty}; "));
        let bytes: Vec<_> = (0..self.bytes).map(|at| format!("(x[{}] >> {}) as u8", at % 7, 8 + at)).collect();
        self.line(format!(
            "{}let mut bytes = [{}]; let mut longs = [x[1], x[3], x[5]]; \
             let cells = [Word::new(e), Word::new(f as u32), Word::new(3)];",
            integers.collect::<String>(),
            bytes.join(", ")
        ));
    }

    /// The statements of a function, in a block that `break 'body` leaves.
    fn body(&mut self, statements: usize) {
        self.line("'body: {");
        self.statements(statements, 2);
        self.line("}");
    }

    fn helper(&mut self) {
        let (inlining, number) = (self.one_of(&["", "#[inline(never)] ", "#[inline(never)] "]), self.helpers);
        self.line(format!(
            "{inlining}fn help{number}(g: u64, u: u32, p: Option<&Word>, q: &Word, all: &mut [u8]) -> u32 {{"
        ));
        self.line("let x = [g, g >> 8, g >> 16, g >> 24, g >> 32, g >> 5, g, u as u64];");
        self.variables();
        self.line("let (mut p, mut q) = (p, q);");
        self.body(2);
        self.line("if let Some(byte) = all.get_mut(a as usize % 16) { *byte ^= b as u8 }");
        let result = self.expression("u32", 2);
        self.line(format!("e ^ {result}"));
        self.line("}");
        self.helpers += 1;
    }

    fn kernel(&mut self, name: &str) {
        self.is_kernel = true;
        self.line(format!("#[no_mangle] pub unsafe extern \"C\" fn {name}(input: *const u64, out: *mut u64) {{"));
        self.line(
            "let id = get_global_id(0); let mut x = *input.cast::<[u64; 8]>().wrapping_add(id); x[7] = *input; \
             let (shared, out) = (out.wrapping_add(320), out.cast::<[u64; 8]>().wrapping_add(id).cast::<u64>());",
        );
        self.variables();
        // In most programs all references are to the stack, since a mix makes IGC lay private memory out differently.
        if self.rng.u8(..3) == 0 {
            self.line("let global = &*out.wrapping_add(7).cast::<[Word; 2]>();");
            self.arrays.push("global");
        }
        if self.rng.u8(..4) == 0 {
            self.line("let local = local_words(id);");
            self.arrays.push("local");
        }
        let first = self.arrays[self.arrays.len() - 1];
        self.line(format!("let (mut p, mut q): (Option<&Word>, &Word) = (None, &{first}[1]);"));
        self.body(4);
        let results = [
            "a as u64 | (b as u8 as u64) << 8 | (c as u64) << 16 | (d as u64) << 32",
            "e as u64 | (f as u64) << 32",
            "g ^ u as u64",
            "bytes[x[0] as usize % bytes.len()] as u64 | (bytes[x[1] as usize % bytes.len()] as u64) << 8",
            "longs[x[2] as usize % 3]",
            "cells[x[3] as usize % 3].get() as u64",
            "q.get() as u64 | (match p { Some(word) => word.get() as u64, None => 99 }) << 32",
        ];
        // What is not stored at the end can be dead earlier, and share its place.
        for (at, result) in results.into_iter().enumerate() {
            if at < 3 || self.rng.bool() {
                self.line(format!("*out.wrapping_add({at}) = {result};"));
            }
        }
        self.line("}");
    }
}
