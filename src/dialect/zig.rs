//! Zig, as its compiler writes it for a host.

use super::Dialect;
use crate::ir::Slot;

/// How the names start of the standard library's ways to fail.
const FAILURES: &[&str] = &["debug.", "posix.abort", "posix.exit", "process.abort", "process.exit", "process.fatal"];

pub const DIALECT: Dialect = Dialect {
    is_stop: |function| {
        let name = function.name();
        FAILURES.iter().any(|start| name.starts_with(start)) && function.has_attribute(Slot::Function, "noreturn")
    },
    ..Dialect::PLAIN
};
