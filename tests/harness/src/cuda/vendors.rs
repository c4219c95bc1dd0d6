//! The right values of the kernels in `nvvm.cu` and `amdgcn.cu`.

use anyhow::{Result, ensure};
use bytemuck::Pod;

use super::{Built, Check, everyday::ballot, numbers};

/// Runs a kernel that checks itself on each input, and leaves the line of a check that fails.
fn passes<T: Pod + std::fmt::Debug>(built: &mut Built, inputs: &[T]) -> Result<()> {
    let launch = built.grid([inputs.len() / 64], [64]).buffer(inputs).buffer(&vec![0; inputs.len()]);
    let lines = built.run(launch)?.buffer::<i32>(1);
    let failure = lines.iter().zip(inputs).find(|(line, _)| **line != 0);
    ensure!(failure.is_none(), "this line fails on this input: {failure:?}");
    Ok(())
}

fn on_words(built: &mut Built) -> Result<()> {
    const EDGES: [u32; 10] = [0, 1, 31, 32, 33, 255, 256, 0x7fff_ffff, 0x8000_0000, !0];
    let mut rng = crate::Rng::with_seed(15);
    let mut word = || [EDGES[rng.usize(..10)], rng.u32(..40), rng.u32(..)][rng.usize(..3)];
    passes(built, &Vec::from_iter((0..512).map(|_| [word(), word(), word()])))
}

pub const NVVM: &[Check] = &[
    ("across_branches", |it| {
        let input = numbers(64);
        let expected = (0..64).map(|item| {
            let (sum, odd) = (input[item & !31..][..32].iter().sum::<i32>(), item as i32 % 2);
            let votes = ballot(64, item, |other| other / 16 == item / 16 && input[other] > 0 && other % 32 % 3 == 0);
            [
                if odd == 1 { input[item - 1] + 1 } else { -input[item + 1] },
                sum * (1 + odd),
                if input[item] > 0 { votes } else { !votes },
                input[item & !15..][..16].iter().fold(i32::MIN, |a, &b| a.max(b)) + sum,
            ]
        });
        it.expect(it.block(64).buffer(&input).buffer(&[0; 256]).value(32), 1, expected)
    }),
    ("across_trips", |it| it.expect(it.block(64).buffer(&[0; 64]), 0, (0..64).map(|item| (item % 32) ^ 3))),
    ("tiles", |it| {
        let input = numbers(64);
        let sum = |item: usize| input[item & !7..][..8].iter().sum::<i32>();
        let expected = (0..56).map(|item| {
            let positive = ballot(56, item, |other| other / 8 == item / 8 && input[other] > 0);
            let mirrored = if item % 2 == 0 { sum(55 - item) } else { -sum(55 - item) };
            [input[item ^ 1], positive, if item % 32 < 8 { sum(item) } else { 0 }, mirrored]
        });
        it.expect(it.block(64).buffer(&input).buffer(&[0; 224]).value(8), 1, expected)
    }),
    ("exits", |it| it.expect(it.block(48).buffer(&[0; 48]), 0, (0..48).map(|item| if item % 3 == 0 { 0 } else { 32 }))),
    ("ptx_integers", on_words),
    ("ptx_floats", |it| {
        let edges = [0.0, 1e-40, 1.2e-38, 0.3, 2.5, 254.5, f32::MAX, f32::INFINITY].map(|edge| [edge, -edge]).concat();
        let edges = [&edges[..15], &[f32::NAN]].concat();
        passes(it, &Vec::from_iter(edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]))))
    }),
];

pub const AMDGCN: &[Check] = &[("amd_builtins", on_words)];
