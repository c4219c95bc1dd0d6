//! The arguments of each kernel.

use xelower_harness::Rng;

use super::case::{Argument, Argument::*, Case, WORK_ITEMS};

/// The kernel in `kernels/FILE`, with seeded arguments.
pub fn case(file: &str) -> Case {
    let rng = &mut Rng::with_seed(6);
    let (kernel, arguments) = match file.strip_prefix("samples/").and_then(|name| name.strip_suffix(".rs")) {
        Some(name) => (format!("k_{name}"), of_sample(name, rng)),
        None => ("k_main".to_owned(), vec![random(rng, 256 * WORK_ITEMS), zeros(512 * WORK_ITEMS)]),
    };
    Case { file: file.to_owned(), kernel, arguments }
}

fn of_sample(name: &str, rng: &mut Rng) -> Vec<Argument> {
    const N: usize = WORK_ITEMS;
    let size = |value: usize| Value(value.to_le_bytes().into());
    let word = |value: u32| Value(value.to_le_bytes().into());
    match name {
        "byval" => {
            let parameters = [floats(rng, 6), words([9, 0, 0, 0])].concat();
            let window = words([(-40f32).to_bits(), 55f32.to_bits(), N as u32 - 3]);
            vec![Pointing(parameters, 32, vec![0; 4 * N]), Value(window), Buffer(floats(rng, N))]
        }
        // Any work-item may become the owner, so here one is already.
        "cas_f32" => vec![Buffer(floats(rng, N)), zeros(4), Buffer(words([7])), Buffer(vec![1; 4 * N])],
        "enums" => {
            let clamp = u32::from(-90i16 as u16) | 70 << 16;
            let program = [[0, -20i32 as u32], [1, 3.5f32.to_bits()], [2, clamp], [4, 0], [0, i32::MAX as u32 - 60]];
            vec![Buffer(words(program.concat())), size(program.len()), random(rng, 3 * N + 1)]
        }
        "flags" => {
            let edges = Buffer(words((0..N).map(|_| rng.u32(..13))));
            vec![edges, zeros(16), zeros(16), zeros(32), zeros(4), Value(vec![11]), Value(vec![1])]
        }
        "histogram" => vec![Buffer((0..N).map(|_| rng.u8(250..)).collect()), size(N - 5), zeros(1024), zeros(4)],
        "reduce" => vec![random(rng, 4 * 37 * N), size(37), word(N as u32), zeros(8), zeros(4), zeros(8)],
        "saxpy" => vec![word(2.5f32.to_bits()), Buffer(floats(rng, N)), Buffer(floats(rng, N)), size(N - 1)],
        // The last rows are outside the source or the output, and panic.
        "slices" => {
            let source = Buffer(words((0..5 * N).map(|_| rng.u32(..) * rng.u32(..3).min(1))));
            vec![source, size(5 * N - 17), random(rng, 20 * N), size(5 * N - 6), size(5), word(3)]
        }
        "sret" => vec![Buffer(floats(rng, 16 * N)), zeros(64 * N), zeros(4 * N)],
        "table" => vec![random(rng, 4 * N), zeros(4 * N), Unordered(vec![0; 4 * N])],
        "wide" => vec![random(rng, 8 * N), zeros(8 * N), size(rng.usize(..)), size(1_000_003)],
        _ => panic!("no arguments for `{name}`"),
    }
}

fn zeros(length: usize) -> Argument {
    Buffer(vec![0; length])
}

fn random(rng: &mut Rng, length: usize) -> Argument {
    Buffer((0..length).map(|_| rng.u8(..)).collect())
}

fn words(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// Small multiples of a half, whose sums and products are exact in any order.
fn floats(rng: &mut Rng, count: usize) -> Vec<u8> {
    words((0..count).map(|_| (f32::from(rng.i8(-8..8)) / 2.0).to_bits()))
}
