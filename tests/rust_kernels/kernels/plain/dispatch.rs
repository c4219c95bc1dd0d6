//! Trait objects, function pointers and closures behind references.
#![no_std]

include!("../entry.rs");

use core::{any::Any, fmt::Debug};

// `Debug` puts formatting code, which the module does not define, into each vtable.
trait Shape: Debug {
    fn area(&self) -> u64;
    fn contains(&self, point: &(u32, u32)) -> bool;
    fn grow(&mut self, by: u32);
    fn corners(&self) -> [u32; 5] { [self.area() as u32; 5] }
}

#[derive(Debug)]
struct Square(u32);
#[derive(Debug)]
struct Rectangle { width: u32, height: u32 }
#[derive(Debug)]
struct Doubled<'a>(&'a dyn Shape);

impl Shape for Square {
    fn area(&self) -> u64 { u64::from(self.0).pow(2) }
    fn contains(&self, point: &(u32, u32)) -> bool { point.0.max(point.1) < self.0 }
    fn grow(&mut self, by: u32) { self.0 += by }
}

impl Shape for Rectangle {
    fn area(&self) -> u64 { u64::from(self.width) * u64::from(self.height) }
    fn contains(&self, point: &(u32, u32)) -> bool { point.0 < self.width && point.1 < self.height }
    fn grow(&mut self, by: u32) { self.height += by }
    fn corners(&self) -> [u32; 5] { [0, self.width, self.height, 3, 4] }
}

impl Shape for Doubled<'_> {
    fn area(&self) -> u64 { 2 * self.0.area() }
    fn contains(&self, point: &(u32, u32)) -> bool { self.0.contains(&(point.0 / 2, point.1)) }
    fn grow(&mut self, _: u32) {}
}

static UNIT: Square = Square(1);
static OPERATORS: [(u8, Option<fn(u32, u32) -> u32>); 5] =
    [(b'+', Some(u32::wrapping_add)), (b'^', Some(|a, b| a ^ b)), (b'<', Some(u32::min)), (b'?', None), (b'r', Some(u32::rotate_left))];

#[inline(never)]
fn repeat(times: u8, action: &mut dyn FnMut(u8)) {
    (0..times).for_each(action);
}

#[inline(never)]
fn drain(items: &mut dyn Iterator<Item = u32>) -> u64 {
    items.map(u64::from).sum()
}

fn run(input: &Input, out: &mut Output) {
    let [a, b, c, ..] = input.bytes.map(u32::from);
    let (mut square, mut rectangle) = (Square(a), Rectangle { width: b, height: c });
    let mut doubled = Doubled(if a > b { &UNIT } else { &Rectangle { width: 90, height: 200 } });
    let mut shapes: [&mut dyn Shape; 3] = [&mut square, &mut rectangle, &mut doubled];
    for &byte in &input.bytes[3..9] {
        let shape = &mut shapes[byte as usize % 3];
        shape.grow(byte.into());
        out.push(shape.area() + u64::from(shape.contains(&(b, a))));
        out.push(shape.corners()[byte as usize % 5].into());
    }
    for pair in input.words.chunks(2).take(8) {
        let (name, operator) = OPERATORS[pair[0] as usize % 5];
        out.push(operator.map_or(name.into(), |operator| operator(pair[0], pair[1]).into()));
    }
    let mut sum = 0;
    repeat(input.bytes[9] % 8, &mut |index| sum += u64::from(index));
    repeat(3, &mut |index| out.push(sum + u64::from(index)));
    out.push(drain(&mut (a..b)) + drain(&mut input.words.iter().copied().filter(|word| word % 3 == 0)));
    let anything: [&dyn Any; 3] = [&a, &input.longs[0], &UNIT];
    out.push(anything[c as usize % 3].downcast_ref::<u32>().map_or(0, |&value| value.into()));
}
