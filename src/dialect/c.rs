//! C, and the functions of its library that other languages call too.

use super::{Dialect, Meaning, Position, Routine};
use crate::{
    analysis::literals::text_at,
    ir::{Space, Value},
};

/// Not every header says of these that they never return.
const STOPS: &[&str] = &["abort", "exit", "_Exit", "__stack_chk_fail"];

/// What `assert` calls, and which arguments are the condition, the file and the line.
const ASSERTIONS: &[(&str, [usize; 3])] = &[
    ("__assert_fail", [0, 1, 2]),
    ("__assertfail", [0, 1, 2]),
    ("__assert_rtn", [3, 1, 2]),
    ("_ZSt21__glibcxx_assert_failPKciS0_S0_", [3, 0, 1]),
];

pub const DIALECT: Dialect = Dialect {
    is_stop: |function| {
        let name = function.name();
        function.is_declaration() && (STOPS.contains(&name.as_str()) || ASSERTIONS.iter().any(|it| it.0 == name))
    },
    // clang turns a simple `printf` into these.
    routines: &[
        Routine::new("puts", |it| it.int(32).function(&[it.pointer(Space::PRIVATE)]), Meaning::Print("%s\n")),
        Routine::new("putchar", |it| it.int(32).function(&[it.int(32)]), Meaning::Print("%c")),
    ],
    // A kernel's program never exits.
    idle: &["atexit"],
    allocates: |name| ["malloc", "calloc", "realloc", "free"].contains(&name),
    ..Dialect::PLAIN
};

/// What a failed `assert` reports.
pub struct Assertion {
    pub condition: String,
    pub position: Position,
}

impl Assertion {
    pub fn at(call: Value<'_>) -> Option<Self> {
        let (name, arguments) = (call.called_value().name(), call.arguments());
        let [condition, file, line] = ASSERTIONS.iter().find(|it| it.0 == name)?.1.map(|index| arguments.get(index));
        Some(Self { condition: text_at(*condition?)?, position: (text_at(*file?)?, line?.as_unsigned()? as u32) })
    }
}
