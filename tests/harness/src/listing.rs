//! Answers questions about IR from the text that LLVM prints, one instruction to a line.
//!
//! Reading text keeps the harness independent of the code that it judges.

use std::collections::{BTreeMap, BTreeSet};

/// A module as printed by LLVM.
pub struct Listing<'a> {
    pub(crate) functions: BTreeMap<&'a str, Function<'a>>,
    globals: BTreeMap<&'a str, &'a str>,
}

pub(crate) struct Function<'a> {
    pub header: &'a str,
    pub body: Vec<&'a str>,
}

impl<'a> Listing<'a> {
    /// Takes the output of [`opt`](crate::opt) or [`Xelower::text`](crate::Xelower::text).
    pub fn new(text: &'a str) -> Self {
        let mut listing = Self { functions: BTreeMap::new(), globals: BTreeMap::new() };
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let Some(name) = symbols(line).next() else {
                continue;
            };
            if line.starts_with("define ") {
                let body = lines.by_ref().take_while(|line| *line != "}").collect();
                listing.functions.insert(name, Function { header: line, body });
            } else if line.starts_with('@') {
                listing.globals.insert(name, line);
            }
        }
        listing
    }

    /// The names of its kernels, sorted.
    pub fn kernels(&self) -> Vec<&'a str> {
        let functions = self.functions.iter();
        functions.filter(|(_, f)| f.header.contains(" spir_kernel ")).map(|(name, _)| *name).collect()
    }

    /// The loads, stores, atomics and memory intrinsics on generic pointers that a kernel reaches,
    /// each with its function.
    pub fn generic_accesses(&self) -> Vec<(&'a str, &'a str)> {
        let reached = self.reachable();
        self.functions
            .iter()
            .filter(|(name, _)| reached.contains(*name))
            .flat_map(|(name, function)| function.body.iter().map(|line| (*name, line.trim())))
            .filter(|(_, line)| is_generic_access(line))
            .collect()
    }

    fn reachable(&self) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::new();
        let mut pending = self.kernels();
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                let body = self.functions.get(name).into_iter().flat_map(|f| &f.body);
                pending.extend(body.chain(self.globals.get(name)).flat_map(|line| symbols(line)));
            }
        }
        reached
    }
}

fn is_generic_access(line: &str) -> bool {
    const GENERIC: &str = "ptr addrspace(4)";
    let instruction = match line.split_once(" = ") {
        Some((result, instruction)) if result.starts_with('%') => instruction,
        _ => line,
    };
    // The operand's type comes before any constant expression, which may name other spaces.
    let is_generic = |operand: &str| {
        let pointer = operand.find("ptr ").map(|start| &operand[start..]);
        pointer.is_some_and(|pointer| pointer.starts_with(GENERIC))
    };
    match instruction.split(' ').next() {
        Some("load" | "store") => operands(instruction).get(1).copied().is_some_and(is_generic),
        Some("atomicrmw" | "cmpxchg") => is_generic(instruction),
        _ => call(instruction).is_some_and(|call| {
            ["llvm.mem", "llvm.masked."].iter().any(|family| call.callee.starts_with(family))
                && call.args.into_iter().any(is_generic)
        }),
    }
}

/// Splits off the name that `text` starts with, which may be quoted.
pub(crate) fn split_name(text: &str) -> (&str, &str) {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split_once('"').unwrap_or((quoted, ""));
    }
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c));
    text.split_at(end.unwrap_or(text.len()))
}

/// The functions and globals that a line names, without their `@`.
pub(crate) fn symbols(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices('@').map(|(at, _)| split_name(&line[at + 1..]).0)
}

pub(crate) struct Call<'a> {
    pub callee: &'a str,
    pub args: Vec<&'a str>,
}

/// The direct call on this line.
pub(crate) fn call(line: &str) -> Option<Call<'_>> {
    let (before, after) = line.split_once('@')?;
    let (callee, rest) = split_name(after);
    let args = rest.strip_prefix('(')?;
    before.split(' ').any(|word| word == "call").then(|| Call { callee, args: operands(args) })
}

/// Splits at commas outside brackets, up to the first bracket that closes without having opened.
fn operands(text: &str) -> Vec<&str> {
    let (mut found, mut start, mut end, mut depth) = (Vec::new(), 0, text.len(), 0);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' if depth > 0 => depth -= 1,
            b')' => {
                end = index;
                break;
            }
            b',' if depth == 0 => {
                found.push(text[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
    }
    found.push(text[start..end].trim());
    found
}

#[cfg(test)]
mod tests {
    use super::Listing;

    #[test]
    fn counts_generic_addresses_that_a_kernel_reaches() {
        let listing = Listing::new(
            "@table = global ptr @through_table
define spir_kernel void @k() {
  %a = load ptr addrspace(4), ptr @table, align 8
  store ptr addrspace(4) %a, ptr addrspace(1) %b, align 8
  store <2 x i32> <i32 1, i32 2>, ptr addrspace(4) %a, align 8
  call void @llvm.memcpy.p0.p4.i64(ptr %b, ptr addrspace(4) align 4 %a, i64 4, i1 false)
}
define void @through_table() {
  %x = atomicrmw add ptr addrspace(4) %a, i32 1 monotonic, align 4
  %y = atomicrmw xchg ptr addrspace(1) %b, ptr addrspace(4) %a monotonic, align 8
}
define void @dead() {
  %x = load i32, ptr addrspace(4) %a, align 4
}",
        );
        let functions: Vec<_> = listing.generic_accesses().iter().map(|access| access.0).collect();
        assert_eq!(functions, ["k", "k", "through_table"]);
    }
}
