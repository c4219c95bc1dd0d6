//! A recursive-descent calculator, with errors as enums.
#![no_std]

include!("../entry.rs");

use core::iter::Peekable;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Error { Unexpected(u8), End, Overflow, DivisionByZero }

struct Parser<I: Iterator<Item = u8>> { text: Peekable<I> }

impl<I: Iterator<Item = u8>> Parser<I> {
    fn sum(&mut self) -> Result<i64, Error> {
        let mut value = self.product()?;
        while let Some(sign) = self.text.next_if(|byte| b"+-".contains(byte)) {
            let term = self.product()?;
            value = if sign == b'+' { value.checked_add(term) } else { value.checked_sub(term) }.ok_or(Error::Overflow)?;
        }
        Ok(value)
    }

    fn product(&mut self) -> Result<i64, Error> {
        let mut value = self.atom()?;
        while let Some(operator) = self.text.next_if(|byte| matches!(byte, b'*' | b'/')) {
            let factor = self.atom()?;
            value = match operator {
                b'*' => value.checked_mul(factor).ok_or(Error::Overflow)?,
                _ => value.checked_div(factor).ok_or(Error::DivisionByZero)?,
            };
        }
        Ok(value)
    }

    fn atom(&mut self) -> Result<i64, Error> {
        match self.text.next().ok_or(Error::End)? {
            b'(' => {
                let value = self.sum()?;
                self.text.next_if_eq(&b')').map(|_| value).ok_or(Error::End)
            }
            b'-' => self.atom().map(i64::wrapping_neg),
            digit @ b'0'..=b'9' => {
                let rest = core::iter::from_fn(|| self.text.next_if(u8::is_ascii_digit));
                Ok(rest.fold(i64::from(digit - b'0'), |value, digit| value * 10 + i64::from(digit - b'0')))
            }
            other => Err(Error::Unexpected(other)),
        }
    }
}

const TEMPLATES: [&str; 5] = ["#+#*(#-##)", "((#*###)-(-#))/#", "##/(#-#)", "#*x", "######*######*######*-#######"];

fn run(input: &Input, out: &mut Output) {
    let mut digits = input.bytes.iter().cycle().map(|byte| b'0' + byte % 10);
    for template in TEMPLATES {
        let text = template.bytes().map(|byte| if byte == b'#' { digits.next().unwrap() } else { byte });
        out.push(match (Parser { text: text.peekable() }).sum() {
            Ok(value) => value as u64,
            Err(Error::Unexpected(byte)) => 1000 + u64::from(byte),
            Err(error) => 2000 + u64::from(error == Error::Overflow),
        });
    }
}
