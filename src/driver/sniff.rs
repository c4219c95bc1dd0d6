//! Says what an input is when it is not LLVM IR, and readies text for LLVM's parser.

use std::borrow::Cow;

use super::{limits, versions::how_to_build_for};
use crate::{
    diagnostic::{Diagnostic, last_words},
    ir,
};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// How bitcode begins, bare and in its wrapper.
const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

const EMIT_IR: &str = "have the front end write IR: `clang -emit-llvm -c`, `rustc --emit=llvm-bc`";
/// Files that get mistaken for IR: how they begin, what they are, and what to do.
const OTHER_FILES: &[(&[&[u8]], &str, &str)] = &[
    (
        &[b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"],
        "SPIR-V",
        "give the IR that it was made from; `llvm-spirv -r` recovers some",
    ),
    (&[b"\x7FELF"], "an ELF object file or executable", EMIT_IR),
    (&[b"\xCF\xFA\xED\xFE", b"\x64\x86", b"\0asm"], "an object file", EMIT_IR),
    (&[b"!<thin>\n"], "a thin archive", "give the files that it names"),
    (&[b"\x1F\x8B", b"\x28\xB5\x2F\xFD", b"\xFD7zXZ", b"PK\x03\x04"], "a compressed file", "unpack it first"),
    (&[b"\xFF\xFE", b"\xFE\xFF"], "UTF-16 text", "save it as UTF-8"),
];

pub fn is_bitcode(bytes: &[u8]) -> bool {
    BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic))
}

/// The bytes to give LLVM's reader, unless they are plainly not for it.
pub fn prepare<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>, Diagnostic> {
    if is_bitcode(bytes) {
        return Ok(bytes.into());
    }
    let is_one = |magics: &[&[u8]]| magics.iter().any(|magic| bytes.starts_with(magic));
    if let Some((_, kind, remedy)) = OTHER_FILES.iter().find(|(magics, ..)| is_one(magics)) {
        return Err(Diagnostic::error(format!("`{name}` is {kind}, not LLVM IR")).help(*remedy));
    }
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if text.trim_ascii().is_empty() {
        return Err(Diagnostic::error(format!("`{name}` is empty")).help("check that the front end succeeded"));
    }
    // LLVM's parser would skip these, and take a file of zeros for a module.
    if text.contains(&0) {
        return Err(Diagnostic::error(format!("`{name}` is neither LLVM bitcode nor text IR")).help(EMIT_IR));
    }
    if let Some(line) = line_nested_too_deep(text) {
        return Err(too_deep(&format!("{name}:{line}: the text")));
    }
    // LLVM takes CRLF too, but would keep the CR in a string that spans lines.
    if !text.contains(&b'\r') {
        return Ok(text.into());
    }
    let lines = text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    Ok(lines.collect::<Vec<_>>().join(&b'\n').into())
}

fn line_nested_too_deep(text: &[u8]) -> Option<usize> {
    let (mut depth, mut rest) = (0u32, text.iter());
    while let Some(byte) = rest.next() {
        match byte {
            b'"' => _ = rest.find(|&&byte| byte == b'"'),
            b';' => _ = rest.find(|&&byte| byte == b'\n' || byte == b'\r'),
            b'(' | b'[' | b'{' | b'<' if depth == limits::NESTING => {
                return Some(text[..text.len() - rest.len()].split(|&byte| byte == b'\n').count());
            }
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

pub fn too_deep(what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what} is nested too deeply: the limit is {} levels", limits::NESTING))
        .help("flatten the type, or compute the constant with instructions")
}

/// Puts the reader's complaint about `bytes` in the user's terms.
pub fn explain(name: &str, bytes: &[u8], ir::ReadError { message, position }: ir::ReadError) -> Diagnostic {
    let [major, ..] = ir::llvm_version();
    if let Some((line, column)) = position {
        let text = bytes.split(|&byte| byte == b'\n').nth(line - 1).unwrap_or_default();
        let excerpt = last_words(&String::from_utf8_lossy(text));
        let is_source = [".cl", ".c", ".cpp", ".rs"].iter().any(|extension| name.ends_with(extension));
        let help = match newer_clang(bytes, major) {
            _ if is_source => EMIT_IR.into(),
            Some(newer) => how_to_build_for(Some(&newer.to_string())),
            None => format!(
                "the input must be IR that LLVM {major} reads; that of a later LLVM needs a xelower built for it"
            ),
        };
        return Diagnostic::error(format!("{name}:{line}:{column}: not valid LLVM IR: {message}{excerpt}")).help(help);
    }
    // The reader adds "(Producer: 'LLVM23.0.0' Reader: 'LLVM 22.1.8')" to its message.
    let producer =
        message.split_once("Producer: 'LLVM").and_then(|(_, version)| version.split('.').next()?.parse().ok());
    if producer.is_some_and(|producer: u32| producer > major) || message.contains("Incompatible epoch") {
        return Diagnostic::error(format!(
            "`{name}` is bitcode of a newer LLVM than this xelower's, {major}: {message}"
        ))
        .help(how_to_build_for(producer.map(|producer| producer.to_string()).as_deref()));
    }
    Diagnostic::error(format!("`{name}` is truncated or damaged bitcode: {message}")).help("write it again")
}

/// The major version of the clang that wrote this text, if that is after `major`.
fn newer_clang(text: &[u8], major: u32) -> Option<u32> {
    let text = String::from_utf8_lossy(text);
    text.rsplit_once("clang version ")?.1.split('.').next()?.parse().ok().filter(|&version| version > major)
}
