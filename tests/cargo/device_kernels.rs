//! Built twice: by `cargo xelower`, and into the test, where the host's side of the device crate runs it.

extern crate alloc;

use alloc::{boxed::Box, format, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use xelower_device::{println, *};

pub const WIDTH: usize = 12;
pub const HEIGHT: usize = 4;
/// The results of each work-item.
pub const ROW: usize = 48;

heap!(1 << 16);

fn store(out: &[Shared<u32>], results: &[u32]) {
    let row = &out[(global_id(1) * global_size(0) + global_id(0)) * ROW..];
    row.iter().zip(results).for_each(|(place, &result)| place.set(result));
}

#[kernel(work_group_size = [WIDTH, HEIGHT], sub_group_size = 32)]
pub fn ids(out: &[Shared<u32>]) {
    let sizes =
        [global_id, global_size, local_id, local_size, group_id, group_count].map(|id| id(0) + 100 * id(1) + id(2));
    let [a, b, c, d, e, f] = sizes.map(|size| size as u32);
    let lanes = [sub_group::lane(), sub_group::size(), sub_group::id(), sub_group::count()];
    store(out, &[a, b, c, d, e, f, work_group::linear_id() as u32, lanes[0], lanes[1], lanes[2], lanes[3]]);
}

#[kernel(work_group_size = [WIDTH, HEIGHT], sub_group_size = 16)]
pub fn groups(out: &[Shared<u32>]) {
    let x = (global_id(0) as u32 * 7919 + global_id(1) as u32 * 104_729).wrapping_mul(0x9e37_79b9);
    let (signed, long, float) = (x as i32, u64::from(x) << 9, (x >> 22) as f32);
    macro_rules! folds {
        ($scope:ident) => {
            [
                $scope::reduce_add(x),
                $scope::reduce_min(signed) as u32,
                ($scope::reduce_max(long) >> 9) as u32,
                $scope::scan_inclusive_add(float).to_bits(),
                $scope::scan_inclusive_min(x),
                ($scope::scan_inclusive_max(i64::from(signed)) >> 1) as u32,
                $scope::scan_exclusive_add(f64::from(float)) as u32,
                $scope::scan_exclusive_min(float).to_bits(),
                $scope::scan_exclusive_max(signed) as u32,
                $scope::broadcast(x, 14),
                u32::from($scope::all(x % 64 != 1)) + 2 * u32::from($scope::any(x % 32 == 2)),
            ]
        };
    }
    let shuffles = [
        sub_group::shuffle(x, x % 20),
        sub_group::shuffle_xor(float, 5).to_bits(),
        (sub_group::shuffle_up(long, 3) >> 9) as u32,
        sub_group::shuffle_down(signed, 2) as u32,
        sub_group::ballot(signed < 0),
    ];
    let mut all = [0; 27];
    all[..11].copy_from_slice(&folds!(work_group));
    all[11..22].copy_from_slice(&folds!(sub_group));
    all[22..].copy_from_slice(&shuffles);
    store(out, &all);
}

#[kernel]
pub fn memory(out: &[Shared<u32>], #[local] scratch: &[Shared<u32>], step: u32) {
    let (tile, count, total) = (local!([[Shared<u32>; WIDTH]; HEIGHT]), local!(AtomicU32), local!([AtomicF32; 4]));
    let (me, value) = (work_group::linear_id(), step * (global_id(0) + 50 * global_id(1)) as u32);
    if me == 0 {
        count.store(0, Relaxed);
        total.iter().for_each(|it| it.store(100.0));
    }
    tile[local_id(1)][local_id(0)].set(value);
    scratch[me].set(!value);
    work_group::local_barrier();
    count.fetch_add(value, Relaxed);
    let float = value as f32;
    _ = (total[0].fetch_add(float), total[1].fetch_sub(float), total[2].fetch_min(float), total[3].fetch_max(float));
    work_group::barrier();
    let [a, b, c, d] = total.each_ref().map(|it| it.load().to_bits());
    let across = tile[HEIGHT - 1 - local_id(1)][(local_id(0) + 1) % WIDTH].get();
    store(out, &[across, scratch[scratch.len() - 1 - me].get(), count.load(Relaxed), a, b, c, d]);
}

#[kernel]
pub fn allocations(out: &[Shared<u32>]) {
    let squares: Vec<u32> = (0..global_id(0) as u32).filter(|n| n % 3 != 0).map(|n| n * n).collect();
    let (text, boxed) = (format!("{:>4}", squares.len()), Box::new(squares.iter().sum()));
    store(out, &[u32::from_le_bytes(text.as_bytes().try_into().unwrap()), *boxed]);
}

#[kernel]
pub fn maths(x: f32, out: &[Shared<f32>]) {
    macro_rules! each {
        ($($method:ident($($argument:expr),*))*) => { [$(Maths::$method(x $(, $argument)*)),*] };
    }
    let results = each!(floor() ceil() round() round_ties_even() trunc() fract() sqrt() cbrt() hypot(2.0)
        mul_add(3.0, 4.0) powf(1.5) powi(-3) exp() exp2() exp_m1() ln() log2() log10() ln_1p() sin() cos() tan() asin()
        acos() atan() atan2(-2.0) sinh() cosh() tanh() asinh() atanh());
    out.iter().zip(results).for_each(|(place, result)| place.set(result));
}

#[kernel]
pub fn printing(number: i32, float: f32) {
    let is_negative = number < 0;
    println!("{number} {0:04x} {:<4}|{:+.2} {float} 100% {{{is_negative}}} {c}", number as u8, float, c = 'x');
}
