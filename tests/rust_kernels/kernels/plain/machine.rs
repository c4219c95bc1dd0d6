//! A stack machine: enums with data and niches, Option and Result.
#![no_std]

include!("../entry.rs");

use core::{cmp::Ordering, num::NonZeroU16};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Value { Nil, Bool(bool), Int(i32), Real(f32), Letter(char), Pair(Option<NonZeroU16>, i8), Bytes([u8; 5]) }

#[derive(Clone, Copy)]
enum Instruction { Push(Value), Add, Compare, Swap, Duplicate, SkipIfNil(u8) }

#[derive(Debug)]
enum Fault { Empty, Full, Types(Value, Value) }

struct Stack<T, const N: usize> { items: [Option<T>; N], length: usize }

impl<T, const N: usize> Stack<T, N> {
    fn push(&mut self, item: T) -> Result<(), Fault> {
        *self.items.get_mut(self.length).ok_or(Fault::Full)? = Some(item);
        self.length += 1;
        Ok(())
    }

    fn pop(&mut self) -> Result<T, Fault> {
        self.length = self.length.checked_sub(1).ok_or(Fault::Empty)?;
        Ok(self.items[self.length].take().expect("a value below the length"))
    }
}

fn decode(word: u32) -> Instruction {
    let [kind, a, b, c] = word.to_le_bytes();
    Instruction::Push(match kind % 16 {
        0 => Value::Nil,
        1 => Value::Bool(a > b),
        2..=4 => Value::Int(word as i32 >> 4),
        5 => Value::Real(f32::from(a) / 8.0),
        6 => Value::Letter(a.into()),
        7 => Value::Pair(NonZeroU16::new(u16::from(a % 3)), b as i8),
        8 => Value::Bytes([a, b, c, b, a]),
        9..=11 => return Instruction::Add,
        12 => return Instruction::Compare,
        13 => return Instruction::Swap,
        14 => return Instruction::Duplicate,
        _ => return Instruction::SkipIfNil(a % 3),
    })
}

fn step(stack: &mut Stack<Value, 6>, instruction: Instruction) -> Result<usize, Fault> {
    match instruction {
        Instruction::Push(value) => stack.push(value)?,
        Instruction::Add => match (stack.pop()?, stack.pop()?) {
            (Value::Int(a), Value::Int(b)) => stack.push(a.checked_add(b).map_or(Value::Nil, Value::Int))?,
            (Value::Real(a), Value::Int(b)) | (Value::Int(b), Value::Real(a)) => stack.push(Value::Real(a + b as f32))?,
            (a, b) => return Err(Fault::Types(a, b)),
        },
        Instruction::Compare => {
            let order = digest(stack.pop()?).cmp(&digest(stack.pop()?));
            stack.push(Value::Bool(order == Ordering::Less))?
        }
        Instruction::Swap => [stack.pop()?, stack.pop()?].into_iter().try_for_each(|value| stack.push(value))?,
        Instruction::Duplicate => [stack.pop()?; 2].into_iter().try_for_each(|value| stack.push(value))?,
        Instruction::SkipIfNil(count) if stack.pop()? == Value::Nil => return Ok(count.into()),
        Instruction::SkipIfNil(_) => {}
    }
    Ok(0)
}

fn digest(value: Value) -> u64 {
    match value {
        Value::Nil => 1,
        Value::Bool(flag) => 2 + u64::from(flag),
        Value::Int(int) => int as u64,
        Value::Real(real) => real.to_bits().into(),
        Value::Letter(letter) => letter.into(),
        Value::Pair(count, small) => u64::from(count.map_or(9, NonZeroU16::get)) ^ small as u64,
        Value::Bytes(bytes) => bytes.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)),
    }
}

fn run(input: &Input, out: &mut Output) {
    let mut stack = Stack { items: [None; 6], length: 0 };
    let mut program = input.words.iter().copied().map(decode);
    while let Some(instruction) = program.next() {
        out.push(match step(&mut stack, instruction) {
            Ok(skipped) => program.by_ref().take(skipped).count() as u64,
            Err(Fault::Types(a, b)) => digest(a) ^ digest(b).rotate_left(9),
            Err(Fault::Empty) => 100,
            Err(Fault::Full) => 200,
        });
    }
    stack.items.into_iter().flatten().for_each(|value| out.push(digest(value)));
}
