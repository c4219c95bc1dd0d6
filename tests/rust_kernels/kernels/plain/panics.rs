//! Every work-item but a few panics, each in another way, at some depth of calls.
#![no_std]

include!("../entry.rs");

#[derive(Debug)]
struct Odd(u32);

#[inline(never)]
fn halve(value: u32) -> Result<u32, Odd> {
    if value % 2 == 0 { Ok(value / 2) } else { Err(Odd(value)) }
}

#[track_caller]
#[inline(never)]
fn require(condition: bool) {
    assert!(condition, "a requirement failed");
}

#[inline(never)]
fn give_up(out: &mut Output, why: core::fmt::Arguments) -> ! {
    out.push(0xdead);
    panic!("gave up: {why}")
}

#[inline(never)]
fn descend(depth: u32, divisor: u32, out: &mut Output) -> u32 {
    out.push(depth.into());
    let below = if depth == 0 { 1000 / divisor } else { descend(depth - 1, divisor, out) };
    out.push(below.into());
    below + 1
}

fn run(input: &Input, out: &mut Output) {
    let (word, small) = (input.words[0], usize::from(input.bytes[1]));
    out.push(1);
    match input.bytes[0] % 12 {
        0 => out.push(input.bytes[small].into()),
        1 => out.push(input.words[small..].len() as u64),
        2 => out.push(halve(word).expect("an even number").into()),
        3 => assert_eq!(word % 2, 1, "{word:#x} and {:?}", Odd(word)),
        4 => require(word % 2 == 0),
        5 => require(word % 3 == 0),
        6 => give_up(out, format_args!("{word} of {:.2}", word as f32)),
        7 => drop(descend(word % 5, small as u32 % 2, out)),
        8 => [|_| unreachable!(), |out: &mut Output| out.push(8)][small % 2](out),
        9 => out.push("añb"[..small % 4].len() as u64),
        10 => input.words.iter().cycle().for_each(|&word| out.push((100 / (word % 8)).into())),
        _ => out.push(word.checked_mul(small as u32 % 3).unwrap().into()),
    }
    out.push(2);
}
