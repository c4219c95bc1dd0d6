//! Statements. Each loop counts its trips, and so ends.

use super::Writer;

/// One operation for each shared word, so that the order of the lanes does not matter.
const SHARED: [(&str, &str, &str); 8] = [
    ("AtomicI16", "i16", "fetch_min"),
    ("AtomicI16", "i16", "fetch_max"),
    ("AtomicU16", "u16", "fetch_sub"),
    ("AtomicU8", "u8", "fetch_xor"),
    ("AtomicI8", "i8", "fetch_max"),
    ("AtomicI32", "i32", "fetch_min"),
    ("AtomicU32", "u32", "fetch_or"),
    ("AtomicU64", "u64", "fetch_add"),
];

impl Writer<'_> {
    /// At least half of `most`, nested to at most `depth`.
    pub(super) fn statements(&mut self, most: usize, depth: usize) {
        for _ in 0..self.rng.usize(most.div_ceil(2)..=most) {
            match (self.rng.u8(..10), depth.checked_sub(1)) {
                (0..=2, Some(depth)) => self.repetition(depth),
                (3 | 4, Some(depth)) => self.choice(depth),
                _ => {
                    let statement = self.simple();
                    self.line(statement);
                }
            }
        }
    }

    fn simple(&mut self) -> String {
        let (name, ty) = self.variable();
        match self.rng.u8(..25) {
            0 => format!("bytes[{}] = {};", self.index(self.bytes), self.expression("u8", 1)),
            1 => format!("longs[{}] ^= {};", self.index(3), self.expression("u64", 1)),
            2 | 3 => format!("p = {};", self.optional()),
            4 => format!("q = {};", self.reference()),
            5 => format!("if let Some(word) = {} {{ word.set({}) }}", self.optional(), self.expression("u32", 1)),
            6 => {
                let method = self.one_of(&["fetch_add", "swap", "fetch_max"]);
                format!("{name} ^= atomic({}).{method}(e, Relaxed) as {ty};", self.reference())
            }
            7 | 8 => format!("{name} ^= {} as {ty};", self.on_the_stack()),
            9 | 10 if self.helpers > 0 => {
                let (helper, number) = (self.rng.usize(..self.helpers), self.expression("u64", 1));
                let (optional, reference) = (self.optional(), self.reference());
                format!("{name} ^= help{helper}({number}, u, {optional}, {reference}, &mut bytes) as {ty};")
            }
            11 if self.is_kernel => {
                let at = self.rng.usize(..SHARED.len());
                let (atomic, ty, method) = SHARED[at];
                let operand = format!("{} {}", self.expression(ty, 1), self.one_of(&["", "& 63", "| !63"]));
                format!("(*shared.wrapping_add({at}).cast::<{atomic}>()).{method}({operand}, Relaxed);")
            }
            12 | 13 => format!("if {} {{ {} }}", self.condition(1), self.exit()),
            // It may panic.
            14 => format!("g = (g >> 1) + ({} >> {});", self.expression("u64", 1), self.rng.u8(..3)),
            15 => match self.rng.u8(..3) {
                0 => format!("bytes.swap(e as usize % 5, {name} as usize & 3);"),
                1 => format!("{{ let at = {name} as usize & 1; bytes[at..at + 4].copy_from_slice(&e.to_le_bytes()) }}"),
                _ => format!("{name} ^= bytes.iter().position(|&byte| byte < a).unwrap_or(20) as {ty};"),
            },
            16..=18 => format!("{name} ^= {} as {ty};", self.through_an_array()),
            19 | 20 => format!("{name} ^= {} as {ty};", self.overlapping_words()),
            _ => format!("{name} = {};", self.expression(ty, 2)),
        }
    }

    /// A number from a private array that is written in one way and read in another.
    fn through_an_array(&mut self) -> String {
        let (ty, length) = (self.one_of(&["u8", "u8", "u16", "u32", "u64"]), self.rng.usize(5..12));
        let (seed, to, from) = (self.expression(ty, 1), self.index(length - 3), self.index(length - 3));
        let entries: Vec<_> = (0..length).map(|at| format!("s.wrapping_mul({}) ^ {at}", at + 2)).collect();
        let write = match self.rng.u8(..5) {
            0 => format!("all[{to}] = 9"),
            1 => format!("let at = {to}; all[at..at + {0}].copy_from_slice(&[s, !s, 1][..{0}])", self.rng.u8(2..4)),
            2 => format!("let at = {to}; all[at..at + 3].fill(0)"),
            3 => format!("let at = {to}; all[at] ^= 5; all[at + 1] ^= 6"),
            _ => String::new(),
        };
        let read = match self.rng.u8(..4) {
            0 if ty == "u8" => "u32::from_le_bytes([all[at], all[at + 1], all[at + 2], all[at + 3]])".into(),
            1 => {
                format!("[[all[0], all[1]], [all[2], all[3]], [all[4], s]][at % 3][{} as usize & 1]", self.variable().0)
            }
            2 => "all[at].wrapping_sub(all[at + 1])".into(),
            _ => "all[at]".to_owned(),
        };
        format!("({{ let s = {seed}; let mut all = [{}]; {write}; let at = {from}; {read} }})", entries.join(", "))
    }

    /// A number from words at any byte of the input, or of a private array that some of them overwrite.
    fn overlapping_words(&mut self) -> String {
        let (ty, is_input) = (self.one_of(&["u16", "u32", "u32", "u64"]), self.is_kernel && self.rng.bool());
        let mut text = match is_input {
            true => format!("let all = input.cast::<[u8; 64]>().wrapping_add({});", self.one_of(&["id", "1"])),
            false => "let mut all = [g, !g, g >> 3]; let all = &raw mut all;".to_owned(),
        };
        for _ in 0..if is_input { 0 } else { self.rng.usize(1..4) } {
            let (written, at) = (self.one_of(&["u8", "u16", "u32"]), self.rng.usize(..12));
            let (condition, value) = (self.condition(0), self.variable().0);
            text += &format!("if {condition} {{ put(all, {at}, {value} as {written}) }}");
        }
        let words =
            (0..self.rng.u8(2..5)).map(|turn| format!("get::<{ty}, _>(all, {}) >> {turn}", self.rng.usize(..12)));
        format!("({{ {text} {} }})", Vec::from_iter(words).join(" ^ "))
    }

    /// A number that is reached through pointers between short-lived stack slots.
    fn on_the_stack(&mut self) -> String {
        let (first, second, condition) = (self.expression("u32", 1), self.variable().0, self.condition(0));
        match self.rng.u8(..4) {
            0 => format!(
                "({{ let x = Node {{ value: {first}, next: None }}; let y = Node {{ value: e, next: Some(&x) }}; \
                 let z = Node {{ value: 3, next: Some(if {condition} {{ &x }} else {{ &y }}) }}; walk(Some(&z)) }})"
            ),
            1 => format!("pick(&[&Word::new({first}), &Word::new(!e)], {second} as usize).get()"),
            2 => format!(
                "open([Held::Nothing, Held::Byte(a), Held::One({}), Held::Two({}, d)][{second} as usize & 3])",
                self.reference(),
                self.optional()
            ),
            _ => format!(
                "({{ let mut all = [None; 3]; all[{second} as usize % 3] = {}; or_else(all[e as usize % 3], {first}) }})",
                self.optional()
            ),
        }
    }

    fn exit(&mut self) -> String {
        match self.loops {
            0 => "break 'body".into(),
            _ if self.rng.u8(..6) == 0 => "break 'body".into(),
            loops => format!("{} 'l{}", self.one_of(&["break", "break", "continue"]), self.rng.usize(..loops)),
        }
    }

    fn choice(&mut self, depth: usize) {
        let condition = self.condition(1);
        self.line(format!("if {condition} {{"));
        self.statements(2, depth);
        if self.rng.bool() {
            self.line("} else {");
            self.statements(1, depth);
        }
        self.line("}");
    }

    fn repetition(&mut self, depth: usize) {
        let (n, trips) = (self.loops, format!("({} as u32 & 3) + 1", self.variable().0));
        let (opening, closing) = match self.rng.u8(..4) {
            0 => (format!("'l{n}: for i{n} in 0..{}u8 {{", self.rng.u8(2..6)), "}".into()),
            1 => (format!("'l{n}: for i{n} in 0..{trips} {{"), "}".into()),
            2 => (
                format!("{{ let mut rest = 0..{trips}; 'l{n}: while let Some(i{n}) = rest.next() {{"),
                "} c ^= rest.start as u16; }".into(),
            ),
            _ => (
                format!("{{ let mut i{n} = 0u16; 'l{n}: loop {{ i{n} += 1; if i{n} > 5 {{ break }}"),
                format!("}} d ^= i{n} as i16; }}"),
            ),
        };
        self.line(opening);
        self.loops += 1;
        self.statements(2, depth);
        if self.rng.u8(..3) == 0 {
            self.choice_on_an_exit_condition();
        }
        self.loops -= 1;
        self.line(closing);
    }

    fn choice_on_an_exit_condition(&mut self) {
        let ((name, ty), done, other) = (self.variable(), self.condition(1), self.condition(0));
        let (last, next, exits) = (self.expression(ty, 0), self.expression(ty, 1), [self.exit(), self.exit()]);
        self.line(format!("let done = {done}; {name} = if done {{ {last} }} else {{ {next} }};"));
        self.line(format!("if {other} {{ {} }}", exits[0]));
        self.line(format!("if done {{ {} }}", exits[1]));
    }
}
