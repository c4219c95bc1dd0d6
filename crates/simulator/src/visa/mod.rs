//! Decodes vISA's text, once, into a form that is quick to execute.

mod instruction;
mod operand;
mod parse_instruction;
mod parse_message;
mod parse_operand;
mod variables;

use rustc_hash::FxHashMap;

pub use instruction::*;
pub use operand::*;
pub use variables::{Input, predefined};

use variables::Variables;

/// Why a line cannot be decoded.
type Parsed<T> = Result<T, String>;

/// A kernel or a function that is called through the stack, with its subroutines.
pub struct Function {
    pub instructions: Vec<Instruction>,
    /// The size of a hardware register. It is 32 or 64.
    pub register_bytes: usize,
    /// What all its variables take together. Each has a place of its own.
    pub frame_bytes: usize,
    pub inputs: Vec<Input>,
    file: String,
    text: String,
    /// For each instruction, the number of its line.
    lines: Vec<u32>,
}

/// What the names in an instruction can refer to.
struct Scope<'a> {
    variables: Variables<'a>,
    labels: FxHashMap<&'a str, u32>,
    address_of: &'a dyn Fn(&str) -> Option<u64>,
}

impl Function {
    /// An instruction that cannot be decoded is no error until it is executed.
    pub fn parse(file: &str, text: &str, address_of: &dyn Fn(&str) -> Option<u64>) -> Parsed<Self> {
        let mut scope = Scope { variables: Variables::new(text)?, labels: FxHashMap::default(), address_of };
        let (mut body, mut lines, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
        for (line, number) in text.lines().map(without_comment).zip(1..) {
            let located = |problem| format!("line {number}: {problem}");
            if let Some(declaration) = line.strip_prefix(".decl ") {
                scope.variables.declare(declaration).map_err(located)?;
            } else if let Some(input) = line.strip_prefix(".input ") {
                inputs.extend(scope.variables.input(input).map_err(located)?);
            } else if let Some(label) = line.strip_suffix(':') {
                scope.labels.insert(label, body.len() as u32);
            } else if !line.is_empty() && !line.starts_with('.') && !is_annotation(line) {
                body.push(line);
                lines.push(number);
            }
        }
        let mut instructions: Vec<_> = body.into_iter().map(|line| scope.instruction(line)).collect();
        parse_message::mark_guesses(&mut instructions);
        Ok(Self {
            instructions,
            register_bytes: scope.variables.register_bytes,
            frame_bytes: scope.variables.frame_bytes(),
            inputs,
            file: file.to_owned(),
            text: text.to_owned(),
            lines,
        })
    }

    /// Where an instruction stands, and its text.
    pub fn describe(&self, index: u32) -> String {
        let Some(&number) = self.lines.get(index as usize) else { return format!("the end of {}", self.file) };
        self.describe_line(number, self.text.lines().nth(number as usize - 1).unwrap_or_default())
    }

    fn describe_line(&self, number: u32, line: &str) -> String {
        format!("{}:{number}: {}", self.file, without_comment(line))
    }

    pub fn unsupported(&self) -> Vec<String> {
        let text: Vec<_> = self.text.lines().collect();
        let described = self.instructions.iter().zip(&self.lines).filter_map(|(instruction, &number)| {
            let Operation::Unsupported(reason) = &instruction.operation else { return None };
            Some(format!("{reason}, at {}", self.describe_line(number, text[number as usize - 1])))
        });
        described.collect()
    }
}

/// The name of the kernel or function in a dump.
pub fn symbol_of(text: &str) -> Option<String> {
    let quoted = |line| str::strip_prefix(line, ".kernel ").or_else(|| line.strip_prefix(".global_function "));
    Some(unquote(text.lines().find_map(quoted)?.trim()))
}

/// Undoes C's escapes, with which IGC writes names that are not ASCII.
fn unquote(name: &str) -> String {
    let mut rest = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = escaped.strip_prefix('x').and_then(|digits| u8::from_str_radix(digits.get(..2)?, 16).ok());
        let literal = escaped.chars().next().map_or(0, char::len_utf8);
        match code {
            Some(code) => bytes.push(code),
            None => bytes.extend(escaped[..literal].bytes()),
        }
        rest = &escaped[if code.is_some() { 3 } else { literal }..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

fn without_comment(line: &str) -> &str {
    line.split_once("//").map_or(line, |(code, _)| code).trim()
}

/// Source positions and hints to the register allocator become no machine code.
fn is_annotation(line: &str) -> bool {
    ["lifetime.", "loc ", "file ", "LOC ", "FILE "].iter().any(|prefix| line.starts_with(prefix))
}
