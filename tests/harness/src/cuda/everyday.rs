//! The right values of the kernels in `blocks.cu` and `warps.cu`.

use anyhow::{Context, ensure};
use serde_json::json;

use super::{Check, numbers, same};

fn floats(count: usize) -> Vec<f32> {
    numbers(count).into_iter().map(|number| number as f32).collect()
}

fn running_sums<T: Copy + std::iter::Sum>(numbers: &[T]) -> impl Iterator<Item = T> {
    (0..numbers.len()).map(|last| numbers[..=last].iter().copied().sum())
}

/// The lanes of work-item `item`'s warp that `test` accepts.
pub fn ballot(count: usize, item: usize, test: impl Fn(usize) -> bool) -> i32 {
    (item & !31..count.min((item | 31) + 1))
        .filter(|&other| test(other))
        .fold(0, |mask, other| mask | 1 << (other % 32))
}

pub const BLOCKS: &[Check] = &[
    ("saxpy", |it| {
        ensure!(!it.report.kernel("saxpy")?.more.contains_key("sub_group_size"), "it does not depend on the warp");
        let launch = it.grid([2], [16]).value(100).value(2f32).buffer(&floats(100)).buffer(&[1f32; 100]);
        it.expect(launch, 3, floats(100).iter().map(|x| 2.0 * x + 1.0))
    }),
    ("ids", |it| {
        let launch = it.grid([2, 3, 4], [5, 2, 3]).buffer(&[0; 24 * 30]);
        it.expect(launch, 0, (0..24 * 30).map(|item| item / 30 * 1000 + item % 30 + 400_000))
    }),
    ("transpose", |it| {
        let bound = it.report.kernel("transpose")?.more.get("max_work_group_size");
        ensure!(bound.is_none_or(|bound| bound == 64), "{bound:?}");
        let (input, launch) = (numbers(130), it.grid([2, 2], [8, 8]));
        let launch = launch.buffer(&input).buffer(&[0; 130]).value(10).value(13);
        it.expect(launch, 1, (0..130).map(|at| input[at % 10 * 13 + at / 10]))
    }),
    ("multiply", |it| {
        let both = floats(512);
        let (a, b) = both.split_at(256);
        let launch = it.grid([2, 2], [8, 8]).buffer(a).buffer(b).buffer(&[0f32; 256]).value(16);
        it.expect(launch, 2, (0..256).map(|at| (0..16).map(|k| a[at / 16 * 16 + k] * b[k * 16 + at % 16]).sum::<f32>()))
    }),
    ("tree_sum", |it| {
        ensure!(it.report.kernel("tree_sum")?.args[2].more["dynamic_shared"] == true);
        let launch = it.grid([3], [64]).buffer(&numbers(192)).buffer(&[0; 3]).local(256);
        it.expect(launch, 1, numbers(192).chunks(64).map(|block| block.iter().sum::<i32>()))
    }),
    ("reverse", |it| it.expect(it.block(40).buffer(&numbers(160)).local(640), 0, numbers(160).into_iter().rev())),
    ("block_scan", |it| it.expect(it.block(70).buffer(&numbers(70)).local(560), 0, running_sums(&numbers(70)))),
    ("histogram", |it| {
        let bytes: Vec<_> = numbers(500).into_iter().map(|number| (number * 3) as u8).collect();
        let launch = it.grid([3], [64]).buffer(&bytes).value(500).buffer(&[0; 16]);
        it.expect(launch, 2, (0..16).map(|bin| bytes.iter().filter(|&byte| byte >> 4 == bin).count() as u32))
    }),
    ("weighted_histogram", |it| {
        let input = numbers(96);
        let after = it.run(it.grid([2], [48]).buffer(&input).buffer(&[0f32; 4]).buffer(&[0; 4]).buffer(&[0i64]))?;
        let weight = |bin| input.iter().filter(|&number| number & 3 == bin).sum::<i32>() as f32 / 2.0;
        same(after.buffer(1), (0..4).map(weight).collect())?;
        same(
            after.buffer(2),
            vec![input.iter().fold(0, |a, &b| a.min(b)), input.iter().fold(0, |a, &b| a.max(b)), 288, 4],
        )?;
        same(after.buffer(3), vec![i64::from(input.iter().sum::<i32>()) << 32])
    }),
    ("bitonic_sort", |it| {
        let mut sorted = numbers(64);
        sorted.sort();
        it.expect(it.block(64).buffer(&numbers(64)), 0, sorted)
    }),
    ("last_block_sum", |it| {
        let launch = it.grid([5], [4]).buffer(&numbers(40)).buffer(&[0; 5]).buffer(&[0]);
        it.expect(launch, 2, [numbers(40).iter().sum::<i32>()])
    }),
    ("convolve", |it| {
        let listed = it.report.more["variables"].as_array().context("no variables")?;
        let sizes: Vec<_> = listed.iter().map(|variable| json!([variable["name"], variable["size"]])).collect();
        same(
            sizes,
            vec![json!(["blocks_done", 4]), json!(["taps", 12]), json!(["bias", 4]), json!(["never_read", 16])],
        )?;
        let (input, launch) = (numbers(10), it.block(8).buffer(&numbers(10)).buffer(&[0; 8]));
        it.expect(launch.clone(), 1, [7; 8])?;
        let Some(simulation) = it.program.simulation() else { return Ok(()) };
        simulation.program.set_variable("taps", bytemuck::bytes_of(&[1, -2, 3]))?;
        simulation.program.set_variable("bias", bytemuck::bytes_of(&100))?;
        simulation.program.set_variable("never_read", &[1; 16])?;
        it.expect(launch, 1, input.windows(3).map(|three| 100 + three[0] - 2 * three[1] + 3 * three[2]))
    }),
    ("areas", |it| {
        let expected = numbers(20).into_iter().zip(0..).map(|(size, at)| size * if at % 3 == 0 { 2 } else { size });
        it.expect(it.block(20).buffer(&numbers(20)), 0, expected)
    }),
    ("ramps", |it| {
        it.expect(it.block(9).value([5, 10, 20, 30]).buffer(&[0; 9]), 1, (0..9).map(|at| at % 3 * 10 + 10 + 5 * at))
    }),
    ("recursive", |it| it.expect(it.block(9).buffer(&[0; 9]), 0, [0, 1, 1, 2, 3, 5, 8, 13, 21])),
    ("checked", |it| {
        it.expect(it.block(3).buffer(&[4, 0, 6]), 0, [5, 1, 7])?;
        same(it.run_to_any_end(it.block(3).buffer(&[4, -1, 6]))?.buffer(0), vec![5, -1, 7])?;
        let line = super::BLOCKS.source.lines().position(|line| line.contains("assert(")).context("no assert")?;
        same(it.status[..2].to_vec(), vec![1, line as u32 + 1])
    }),
    ("report", |it| {
        it.run(it.block(4).buffer(&[1f32, 0.0, 2.25]).value(1i64 << 40))?;
        it.run(it.block(4).buffer(&[0f32, 7.0, -1.0]).value(-5i64))?;
        let expected = "thread 2: 2.25 1099511627776 up x 100%\nsecond c\n  1.5 done\nthread 2: -1.00 -5 down x 100%\nfirst 7\n  1.5 done\n";
        same(vec![it.program.printed()?], vec![expected.to_owned()])
    }),
    ("smooth", |it| {
        for count in [0, 41, 96] {
            let mut expected = numbers(96);
            for _ in 0..3 {
                let before = expected.clone();
                (0..count).for_each(|at| expected[at] += before[(at + 1) % count]);
            }
            it.expect(it.block(96).buffer(&numbers(96)).value(count as i32).value(3), 0, expected)?;
        }
        Ok(())
    }),
    ("count_votes", |it| {
        let odd = numbers(45).iter().filter(|&number| number & 1 == 1).count() as i32;
        it.expect(it.block(96).buffer(&numbers(45)).buffer(&[0; 45]).value(45), 1, [odd * 1000 + 100; 45])
    }),
    ("softmax", |it| {
        let row: Vec<_> = floats(16).iter().map(|number| number / 20.0).collect();
        let terms: Vec<_> = row.iter().map(|x| x.exp() + x.sin().abs().sqrt()).collect();
        let (found, sum) = (it.run(it.block(16).buffer(&row))?.buffer::<f32>(0), terms.iter().sum::<f32>());
        ensure!(found.iter().zip(terms).all(|(found, term)| (found * sum / term - 1.0).abs() < 1e-5), "{found:?}");
        Ok(())
    }),
    ("bit_tricks", |it| {
        let words = [0u32, 1, 0x8000_0000, 0x1234_5678, !0, 0x00ff_ff00];
        let expected = words.map(|x| {
            let counts = x.count_ones() + x.leading_zeros() + (x.trailing_zeros() + 1) % 33;
            let others = [x.reverse_bits(), x.swap_bytes(), (u64::from(x).pow(2) >> 32) as u32, x.rotate_left(5)];
            others.into_iter().fold(counts, u32::wrapping_add).wrapping_sub((x >> 9).div_ceil(2))
        });
        it.expect(it.block(6).buffer(&words), 0, expected)
    }),
    ("narrow_floats", |it| it.expect(it.block(2).buffer(&[1.5f32, 3.0, 2.0, 1.0]), 0, [12.25f32, 260.0, 6.0, 256.0])),
];

pub const WARPS: &[Check] = &[
    ("block_sum", |it| {
        ensure!(it.report.kernels.iter().all(|kernel| kernel.more.get("sub_group_size") == Some(&json!(32))));
        it.expect(it.grid([2], [96]).buffer(&floats(192)).buffer(&[0f32]), 1, [floats(192).iter().sum::<f32>()])
    }),
    ("warp_scan", |it| {
        for shape in [[64, 1, 1], [8, 8, 1], [5, 7, 2], [3, 4, 4]] {
            let input: Vec<_> =
                numbers(shape.iter().product()).into_iter().map(|number| i64::from(number) << 28).collect();
            it.expect(it.grid([1; 3], shape).buffer(&input), 0, input.chunks(32).flat_map(running_sums))?;
        }
        Ok(())
    }),
    ("segments", |it| {
        for (width, step) in [(32, 1), (32, 31), (8, 3), (8, 9), (16, 16), (1, 0), (2, 1)] {
            let sources = |own: i32| {
                let (first, end) = (own / width * width, own / width * width + width);
                let within = |source: i32, start| if (start..end).contains(&source) { source } else { own };
                [first + step % width, within(own - step, first), within(own + step, first), within(own ^ step, 0)]
            };
            it.expect(it.block(64).buffer(&[0; 256]).value(width).value(step), 0, (0..64).map(sources))?;
        }
        Ok(())
    }),
    ("compact", |it| {
        let after = it.run(it.block(96).buffer(&numbers(50)).buffer(&[0; 64]).buffer(&[0; 2]).value(50))?;
        let kept: Vec<Vec<_>> =
            numbers(50).chunks(32).map(|warp| warp.iter().copied().filter(|&it| it > 0).collect()).collect();
        same(after.buffer(1), kept.iter().flat_map(|warp| warp.iter().copied().chain([0; 32]).take(32)).collect())?;
        same(after.buffer(2), kept.iter().map(|warp| warp.len() as i32 * 10 + 3).collect())
    }),
    ("halves", |it| {
        let input = numbers(64);
        let expected = (0..64).map(|item| {
            let first_odd = input[item & !31..].iter().find(|&number| number & 1 == 1).unwrap_or(&0);
            [ballot(64, item, |other| other / 16 == item / 16 && input[other] > 0), (input[item] & 1) * (first_odd + 1)]
        });
        it.expect(it.block(64).buffer(&input).buffer(&[0; 128]), 1, expected)
    }),
    ("peers", |it| {
        let input = numbers(50);
        let expected = (0..50).map(|item| [ballot(50, item, |other| input[other] & 3 == input[item] & 3), 1]);
        it.expect(it.block(50).buffer(&input).buffer(&[0; 100]), 1, expected)
    }),
    ("aggregated", |it| {
        let odd = numbers(64).iter().filter(|&number| number & 1 == 1).count() as i32;
        let expected = [odd].into_iter().chain((0..64).map(|place| i32::from(place < odd)));
        it.expect(it.block(64).buffer(&numbers(64)).buffer(&[0; 65]), 1, expected)
    }),
    ("lockstep_sum", |it| {
        it.expect(it.block(64).buffer(&numbers(64)).buffer(&[0]), 1, [numbers(64).iter().sum::<i32>()])
    }),
    ("rotate", |it| {
        it.expect(it.block(64).buffer(&numbers(64)), 0, (0..64).map(|at| numbers(64)[at & !31 | (at + 3) & 31]))
    }),
    ("relay", |it| it.expect(it.block(128).buffer(&[0; 4]).buffer(&floats(4)), 1, running_sums(&floats(4)))),
    ("row_sums", |it| {
        it.expect(
            it.block(128).buffer(&numbers(96)).buffer(&[0; 96]).value(3),
            1,
            [numbers(96).iter().sum::<i32>(); 96],
        )
    }),
];
