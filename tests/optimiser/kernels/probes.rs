// Shapes that the optimiser narrows or merges. Each takes an id, a work-item's own number, and two that all share.
// `fail` is a panic. Nothing is indexed, so that a length can be any number.

fn check(index: u64, length: u64) {
    if index >= length {
        fail()
    }
}

fn short(number: u64) -> u64 {
    number as u32 as u64
}

pub fn ids(id: u64, _: u64, n: u64, w: u64) -> u64 {
    let tests = [id < n, id <= n, id == n, id > short(n), id + 9 > short(n), id + short(w) < n, id != 0, id + 1 >= short(w)];
    tests.iter().fold(0, |all, &test| all << 1 | u64::from(test))
}

pub fn strides(id: u64, x: u64, n: u64, w: u64) -> u64 {
    let (mut at, mut sum) = (id, 0u64);
    while at < short(n) && sum & 7 != 7 {
        sum = (sum + 1) ^ (at ^ x) << 3;
        at += short(w) + 1;
    }
    sum ^ at
}

pub fn search(_: u64, x: u64, n: u64, _: u64) -> u64 {
    let (mut low, mut high) = (0, short(n));
    while low < high {
        let middle = low + (high - low) / 2;
        if middle < x { low = middle + 1 } else { high = middle }
    }
    low.wrapping_mul(x) ^ high
}

pub fn signs(_: u64, x: u64, n: u64, w: u64) -> u64 {
    let (x, n, w) = (x as i32 as i64, n as i32 as i64, short(w) as i64);
    let quotient = if n != 0 { x / n + x % n } else { (x - w) >> 3 };
    (quotient ^ (x.max(n) + w.min(x)) ^ i64::from(x + 1 < n) ^ ((x * 3) as f32).to_bits() as i64) as u64
        ^ u64::from((x as u32).saturating_add(n as u32) ^ (x as u32).saturating_sub(w as u32))
}

pub fn neighbours(_: u64, x: u64, n: u64, w: u64) -> u64 {
    for (row, column) in [(1, 0), (0, 1), (1, 1), (2, 1), (1, 3)] {
        check(x.wrapping_add(w.wrapping_mul(row)).wrapping_add(column), n);
    }
    x.wrapping_add(w)
}

pub fn short_neighbours(_: u64, x: u64, n: u64, w: u64) -> u64 {
    let (x, w) = (x as u32, w as u32);
    for index in [x, x.wrapping_sub(w), x.wrapping_add(2)] {
        check(index.into(), n);
    }
    1
}

pub fn signed_neighbours(_: u64, x: u64, n: u64, w: u64) -> u64 {
    check(x as i32 as u64, n);
    check((x as i32).wrapping_add(1) as u64, w);
    1
}

pub fn trips(_: u64, x: u64, n: u64, w: u64) -> u64 {
    let mut sum = 0u64;
    for trip in x % 3..x % 7 {
        check(x.wrapping_add(trip.wrapping_mul(w)), n);
        sum = sum.rotate_left(9) ^ trip;
    }
    sum
}

pub fn short_trips(_: u64, x: u64, n: u64, w: u64) -> u64 {
    let mut sum = 0u64;
    for trip in -(x as i32 & 1)..x as i32 & 6 {
        check((x as i32).wrapping_add(trip.wrapping_mul(w as i32)) as u32 as u64, n);
        sum = sum.rotate_left(9) ^ trip as u64;
    }
    sum
}
