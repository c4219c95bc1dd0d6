//! C and C++, as clang writes them for a host.

use super::{Dialect, Meaning, Position, Routine};
use crate::{
    analysis::literals::text_at,
    ir::{Space, Value},
};

const STOPS: &[&str] = &[
    "abort",
    "exit",
    "_Exit",
    "__assert_fail",
    "__assert_rtn",
    "__assertfail",
    "__stack_chk_fail",
    "__cxa_pure_virtual",
    "_ZSt9terminatev",
];

pub const DIALECT: Dialect = Dialect {
    is_stop: |function| function.is_declaration() && STOPS.contains(&function.name().as_str()),
    // clang turns a simple `printf` into these.
    routines: &[
        Routine::new("puts", |it| it.int(32).function(&[it.pointer(Space::PRIVATE)]), Meaning::Print("%s\n")),
        Routine::new("putchar", |it| it.int(32).function(&[it.int(32)]), Meaning::Print("%c")),
    ],
    allocates: |name| {
        ["malloc", "calloc", "realloc", "free"].contains(&name)
            || ["operator new", "operator delete"].iter().any(|it| name.contains(it))
    },
    hint_for_undefined: |symbol| {
        let is_runtime = symbol.starts_with("__cxa_") || symbol.starts_with("_Unwind_");
        is_runtime.then_some("the device has no exceptions and no C++ runtime")
    },
    ..Dialect::PLAIN
};

/// C's `assert` passes its condition, file and line.
pub fn assertion_position(call: Value<'_>) -> Option<Position> {
    let is_assertion = call.called_value().name() == "__assert_fail" && call.argument_count() == 4;
    is_assertion.then(|| Some((text_at(call.operand(1))?, call.operand(2).as_unsigned()? as u32)))?
}
