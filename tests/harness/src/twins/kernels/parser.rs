enum Token { Number(u32), Plus, Times }

struct Lexer<'a> { text: &'a [u8], at: usize }

impl Iterator for Lexer<'_> {
    type Item = Result<Token, ()>;

    fn next(&mut self) -> Option<Self::Item> {
        let byte = *self.text.get(self.at)?;
        self.at += 1;
        Some(match byte {
            b'+' => Ok(Token::Plus),
            b'*' => Ok(Token::Times),
            b'0'..=b'9' => {
                let mut number = u32::from(byte - b'0');
                while self.at < self.text.len() && self.text[self.at].is_ascii_digit() {
                    number = number.wrapping_mul(10).wrapping_add((self.text[self.at] - b'0').into());
                    self.at += 1;
                }
                Ok(Token::Number(number))
            }
            _ => Err(()),
        })
    }
}

fn evaluate(text: &[u8]) -> Result<u32, ()> {
    let (mut sum, mut product) = (0u32, 1u32);
    for token in (Lexer { text, at: 0 }) {
        match token? {
            Token::Number(number) => product = product.wrapping_mul(number),
            Token::Plus => (sum, product) = (sum.wrapping_add(product), 1),
            Token::Times => {}
        }
    }
    Ok(sum.wrapping_add(product))
}

#[no_mangle]
pub unsafe extern "C" fn k(lines: *const u8, values: *mut u32, length: u32) {
    let (i, length) = (get_global_id(0), length as usize);
    *values.add(i) = evaluate(from_raw_parts(lines.add(i * length), length)).unwrap_or(u32::MAX);
}
