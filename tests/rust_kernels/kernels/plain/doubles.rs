//! Double precision, for the devices that have it.
#![no_std]

include!("../entry.rs");

fn solve(mut rows: [[f64; 5]; 4]) -> Option<[f64; 4]> {
    for column in 0..4 {
        let pivot = (column..4).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()))?;
        rows.swap(column, pivot);
        let pivot = rows[column];
        for row in rows.iter_mut().enumerate().filter(|(at, _)| *at != column).map(|(_, row)| row) {
            let factor = row[column] / pivot[column];
            row.iter_mut().zip(pivot).for_each(|(cell, above)| *cell -= factor * above);
        }
    }
    Some(core::array::from_fn(|at| rows[at][4] / rows[at][at])).filter(|all: &[f64; 4]| all.iter().all(|x| x.is_finite()))
}

fn run(input: &Input, out: &mut Output) {
    let rows = core::array::from_fn(|row| core::array::from_fn(|column| f64::from(input.words[5 * row + column] as i32)));
    solve(rows).into_iter().flatten().for_each(|x| out.push(x.to_bits()));
    let large = input.longs[0] as f64 * 1e12;
    out.push((large as u128 >> 50) as u64);
    out.push(((i128::from(input.longs[1] as i64) << 40) as f64).to_bits());
    out.push(core::time::Duration::from_secs_f64(f64::from(input.words[0]) / 7.0).as_micros() as u64);
}
