//! Takes the text of inline PTX apart.

use crate::{dialect::gpu::ptx, target::legal::Obstacle};

pub enum Statement<'t> {
    OpenScope,
    CloseScope,
    /// `.reg`, with a type and names.
    Declare(&'t str, Vec<String>),
    Instruction(Instruction<'t>),
}

pub struct Instruction<'t> {
    /// The predicate after `@`, with its `!`.
    pub guard: Option<&'t str>,
    pub name: &'t str,
    pub operands: Vec<&'t str>,
}

/// No assembly declares more in one go, and each takes memory.
const MOST_REGISTERS: u32 = 4096;

pub fn unreadable(text: &str) -> Obstacle {
    Obstacle::of(
        format!("cannot translate `{}` in inline PTX", text.trim()),
        "keep to instructions on registers and numbers",
    )
}

/// Drops comments, and spells each operand of the assembly as `$N`.
pub fn clean(text: &str) -> String {
    let (mut cleaned, mut rest) = (String::new(), text);
    while let Some(letter) = rest.chars().next() {
        let after = |end: &str| rest[2..].split_once(end).unwrap_or((&rest[2..], ""));
        rest = match rest.get(..2) {
            Some(start @ ("//" | "/*")) => {
                cleaned.push(' ');
                after(if start == "//" { "\n" } else { "*/" }).1
            }
            Some("${") => {
                let (inside, rest) = after("}");
                cleaned.extend(["$", inside.split(':').next().unwrap_or_default()]);
                rest
            }
            _ => {
                cleaned.push(letter);
                &rest[letter.len_utf8()..]
            }
        };
    }
    cleaned
}

pub fn statements(text: &str) -> Result<Vec<Statement<'_>>, Obstacle> {
    let mut statements = Vec::new();
    for mut piece in text.split(';').map(str::trim) {
        while let Some(rest) = piece.strip_prefix(['{', '}']) {
            statements.push(if piece.starts_with('{') { Statement::OpenScope } else { Statement::CloseScope });
            piece = rest.trim_start();
        }
        if let Some(declaration) = piece.strip_prefix(".reg") {
            let (ty, names) = first_word(declaration.trim_start().trim_start_matches('.'));
            let names = list(names).into_iter().map(declared_names).collect::<Option<Vec<_>>>();
            statements.push(Statement::Declare(ty, names.ok_or_else(|| unreadable(piece))?.concat()));
        } else if piece.starts_with('.') {
            return Err(unreadable(piece));
        } else if !piece.is_empty() {
            let (guard, rest) =
                piece.strip_prefix('@').map(first_word).map_or((None, piece), |(it, rest)| (Some(it), rest));
            let (name, operands) = first_word(rest);
            if name.ends_with(':') {
                return Err(ptx::refusal("bra"));
            }
            statements.push(Statement::Instruction(Instruction { guard, name, operands: list(operands) }));
        }
    }
    Ok(statements)
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) =
        text.split_at(text.find(|it: char| it.is_whitespace() || "{[$".contains(it)).unwrap_or(text.len()));
    if word.is_empty() || word == "!" {
        text.split_once(char::is_whitespace).unwrap_or((text, ""))
    } else {
        (word, rest.trim_start())
    }
}

/// `t<3>` stands for `t0`, `t1` and `t2`.
fn declared_names(name: &str) -> Option<Vec<String>> {
    let Some((stem, count)) = name.strip_suffix('>').and_then(|it| it.split_once('<')) else {
        return Some(vec![name.to_owned()]);
    };
    let count = count.trim().parse().ok().filter(|&count| count <= MOST_REGISTERS)?;
    Some((0..count).map(|number| format!("{stem}{number}")).collect())
}

/// Splits at the commas that are in no braces.
pub fn list(text: &str) -> Vec<&str> {
    let mut is_inside = false;
    let is_separator = |letter: char| {
        is_inside = (is_inside || letter == '{') && letter != '}';
        letter == ',' && !is_inside
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}

pub enum Number {
    Integer(i128),
    /// The bits of a float, and how many they are.
    Bits(u64, u32),
    Real(f64),
}

pub fn number(text: &str) -> Option<Number> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits.trim_start()));
    let integer = |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok();
    let signed = |digits, radix| Some(Number::Integer(sign * i128::from(integer(digits, radix)?)));
    match digits.split_at_checked(2) {
        _ if text == "WARP_SZ" => Some(Number::Integer(32)),
        _ if !digits.starts_with(|letter: char| letter.is_ascii_digit()) => None,
        Some(("0f" | "0F", bits)) if sign == 1 => Some(Number::Bits(integer(bits, 16)?, 32)),
        Some(("0d" | "0D", bits)) if sign == 1 => Some(Number::Bits(integer(bits, 16)?, 64)),
        Some(("0x" | "0X", digits)) => signed(digits, 16),
        Some(("0b" | "0B", digits)) => signed(digits, 2),
        _ if digits.contains(['.', 'e', 'E']) => text.parse().ok().map(Number::Real),
        _ => signed(digits, if digits.starts_with('0') { 8 } else { 10 }),
    }
}
