//! Interior mutability, destructors, boxed-free trees and closures that capture pointers of both kinds.
#![no_std]

include!("../entry.rs");

use core::cell::{Cell, RefCell};

struct Guard<'a>(&'a Cell<u64>, u64);

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get().wrapping_mul(31).wrapping_add(self.1));
    }
}

enum Expression<'a> {
    Number(i64),
    Input(&'a u32),
    Negate(&'a Expression<'a>),
    Apply(&'a dyn Fn(i64, i64) -> i64, [&'a Expression<'a>; 2]),
}

fn evaluate(expression: &Expression, trace: &Cell<u64>) -> i64 {
    let _guard = Guard(trace, core::mem::size_of_val(expression) as u64);
    match *expression {
        Expression::Number(number) => number,
        Expression::Input(word) => (*word).into(),
        Expression::Negate(inner) => evaluate(inner, trace).wrapping_neg(),
        Expression::Apply(combine, [left, right]) => combine(evaluate(left, trace), evaluate(right, trace)),
    }
}

static FALLBACK: [u32; 3] = [5, 6, 7];

fn run(input: &Input, output: &mut Output) {
    let (trace, own, log) = (Cell::new(1), input.words[3] / 3, RefCell::new([0i64; 4]));
    let sources = [&input.words[0], &own, &FALLBACK[input.bytes[0] as usize % 3]];
    let leaves = [0, 1, 2].map(|at| Expression::Input(sources[(at + input.bytes[1] as usize) % 3]));
    let record = |a: i64, b: i64| {
        log.borrow_mut()[(a & 3) as usize] ^= b;
        a.wrapping_sub(b)
    };
    let (seven, negated) = (Expression::Number(7), Expression::Negate(&leaves[0]));
    let product = Expression::Apply(&i64::wrapping_mul, [&negated, &leaves[1]]);
    let larger = Expression::Apply(&core::cmp::max, [&seven, &leaves[2]]);
    let whole = Expression::Apply(&record, [&product, if input.bytes[2] > 99 { &larger } else { &product }]);
    output.push(evaluate(&whole, &trace) as u64);
    output.push(trace.get());
    log.borrow().iter().for_each(|&entry| output.push(entry as u64));
    output.push(sources.iter().filter(|source| core::ptr::eq(**source, &own)).count() as u64);

    let mut halves = (input.words, [1u32; 5]);
    let (mut a, mut b): (&mut [u32], &mut [u32]) = (&mut halves.0, &mut halves.1);
    for &byte in &input.bytes[..9] {
        if byte & 1 == 0 {
            core::mem::swap(&mut a, &mut b);
        }
        let (first, rest) = a.split_first_mut().unwrap();
        *first = rest.iter().zip(b.iter().cycle()).fold(*first, |sum, (x, y)| sum.wrapping_add(x ^ y));
    }
    output.push(u64::from(halves.0[0]) << 32 | u64::from(halves.1[0]));
}
