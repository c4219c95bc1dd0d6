//! Random kernels that are dense with barriers, all of which every work-item reaches in the source.
//!
//! Between them are tests of the id that imply each other, which invite an optimiser to thread and unswitch. Local
//! memory has two halves: a work-item writes its own word of one and reads any word of the other, and they change
//! places at each barrier. So no program has a race, whatever its control flow.

use std::fmt::Write;

use crate::{Rng, differential::Language};

/// The work-items of a group. Each half of local memory has a word for each.
pub const GROUP_SIZE: usize = 64;

const C_PRELUDE: &str = r#"
typedef unsigned long u64;
typedef unsigned u32;
#define BUILTIN(symbol) __asm__(symbol)
#define ALWAYS static inline __attribute__((always_inline))
u64 global_id(u32) BUILTIN("_Z13get_global_idj"), local_id(u32) BUILTIN("_Z12get_local_idj");
u64 group_id(u32) BUILTIN("_Z12get_group_idj");
void barrier(u32) BUILTIN("_Z7barrierj");
u32 group_add(u32) BUILTIN("_Z21work_group_reduce_addj"), lanes_add(u32) BUILTIN("_Z20sub_group_reduce_addj");
u32 lane_count(void) BUILTIN("_Z18get_sub_group_sizev");
__attribute__((section(".local"))) u64 shared[128];
ALWAYS u64 get(u64 half, u64 at) { return shared[(half ^ 1) * 64 + (at & 63)]; }
ALWAYS void put(u64 half, u64 me, u64 value) { shared[half * 64 + me] = value; }
ALWAYS void note(u64 *own, u64 value) { *own = *own * 5 + value; }
ALWAYS u64 group_sum(u64 value) { return group_add(value); }
ALWAYS u64 missing_lanes(void) { return lane_count() - lanes_add(1); }
"#;

const RUST_PRELUDE: &str = r#"#![no_std]
extern "C" {
    #[link_name = "_Z13get_global_idj"] fn global_id(axis: u32) -> u64;
    #[link_name = "_Z12get_local_idj"] fn local_id(axis: u32) -> u64;
    #[link_name = "_Z12get_group_idj"] fn group_id(axis: u32) -> u64;
    #[link_name = "_Z7barrierj"] fn barrier(fences: u32);
    #[link_name = "_Z21work_group_reduce_addj"] fn group_add(value: u32) -> u32;
    #[link_name = "_Z20sub_group_reduce_addj"] fn lanes_add(value: u32) -> u32;
    #[link_name = "_Z18get_sub_group_sizev"] fn lane_count() -> u32;
}
#[link_section = ".local"] static mut SHARED: core::mem::MaybeUninit<[u64; 128]> = core::mem::MaybeUninit::uninit();
#[inline(always)] unsafe fn word(at: u64) -> *mut u64 { (&raw mut SHARED).cast::<u64>().add(at as usize) }
#[inline(always)] unsafe fn get(half: u64, at: u64) -> u64 { *word((half ^ 1) * 64 + (at & 63)) }
#[inline(always)] unsafe fn put(half: u64, me: u64, value: u64) { *word(half * 64 + me) = value }
#[inline(always)] unsafe fn note(own: *mut u64, value: u64) { *own = *own * 5 + value }
#[inline(always)] unsafe fn group_sum(value: u64) -> u64 { group_add(value as u32).into() }
#[inline(always)] unsafe fn missing_lanes() -> u64 { (lane_count() - lanes_add(1)).into() }
"#;

/// What comes once, before the programs of a module.
pub fn prelude(language: Language) -> &'static str {
    if language == Language::Rust { RUST_PRELUDE } else { C_PRELUDE }
}

/// A kernel `name(input, out)` and its helpers. Rust has to be built without overflow checks.
pub fn program(random: &mut Rng, language: Language, name: &str) -> String {
    let (is_rust, has_group_operations) = (language == Language::Rust, random.u8(..4) == 0);
    let (text, helpers) = Default::default();
    let mut writer = Writer { random, is_rust, has_group_operations, text, helpers, loops: 0, exit: "" };
    for number in 0..writer.random.usize(..3) {
        writer.helper(format!("{name}_{number}"));
    }
    writer.kernel(name);
    writer.text
}

/// In the text, `n` and the counters of loops are uniform; `me`, `x`, `y` and `flag` are not.
struct Writer<'a> {
    random: &'a mut Rng,
    is_rust: bool,
    has_group_operations: bool,
    text: String,
    helpers: Vec<String>,
    /// How many uniform loops are open.
    loops: usize,
    /// The statement that leaves the function.
    exit: &'static str,
}

impl Writer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).expect("room in a string");
    }

    fn declare(&mut self, name: &str, value: &str) {
        self.line(if self.is_rust {
            format!("let mut {name}: u64 = {value};")
        } else {
            format!("u64 {name} = {value};")
        });
    }

    fn helper(&mut self, name: String) {
        let is_kept = self.random.u8(..3) == 0;
        self.line(match (self.is_rust, is_kept) {
            (true, true) => "#[inline(never)]",
            (false, true) => "__attribute__((noinline))",
            _ => "",
        });
        self.line(match self.is_rust {
            true => format!(
                "unsafe fn {name}(own: *mut u64, me: u64, n: u64, mut x: u64, mut flag: u64, mut half: u64) -> u64 {{"
            ),
            false => format!("static u64 {name}(u64 *own, u64 me, u64 n, u64 x, u64 flag, u64 half) {{"),
        });
        self.declare("y", "me");
        self.exit = "return (x + y) * 2 + half;";
        self.uniform_block(1, 2..5);
        self.line(self.exit);
        self.line("}");
        self.helpers.push(name);
    }

    fn kernel(&mut self, name: &str) {
        let (head, own_input) = match self.is_rust {
            true => (
                format!(
                    "#[no_mangle] pub unsafe extern \"C\" fn {name}(input: *const u64, out: *mut u64) {{\nlet own = out.add(global_id(0) as usize);"
                ),
                "*input.add(global_id(0) as usize)",
            ),
            false => (
                format!("void {name}(const u64 *input, u64 *out) {{\nu64 *own = out + global_id(0);"),
                "input[global_id(0)]",
            ),
        };
        self.line(head);
        self.declare("me", "local_id(0)");
        self.declare("n", "(*input + group_id(0)) % 3 + 1");
        for (variable, value) in [("x", own_input), ("y", "me"), ("flag", "x & 1"), ("half", "1")] {
            self.declare(variable, value);
        }
        self.line("put(0, me, x); put(1, me, y); barrier(1);");
        self.exit = "note(own, x + y); return;";
        self.uniform_block(2, 4..8);
        self.line(self.exit);
        self.line("}");
    }

    fn uniform_block(&mut self, depth: usize, length: std::ops::Range<usize>) {
        for _ in 0..self.random.usize(length) {
            self.uniform_statement(depth);
        }
    }

    /// One that the whole group runs.
    fn uniform_statement(&mut self, depth: usize) {
        match self.random.u8(..20) {
            0..=4 if depth > 0 => {
                let bound = self.pick(&["n", "n", "n + 2", "2", "3", "n - 1", "get(half, 5) % 3"]);
                let (counter, limit) = (format!("i{}", self.loops), format!("limit{}", self.text.len()));
                self.declare(&limit, bound);
                self.open_loop(&counter, &limit);
                self.loops += 1;
                self.uniform_block(depth - 1, 1..4);
                self.loops -= 1;
                self.line("}");
            }
            5..=7 if depth > 0 => {
                let condition = self.uniform_condition();
                self.choice(&condition, |writer| writer.uniform_block(depth - 1, 1..3));
            }
            8 | 9 => {
                let leave = if self.loops > 0 { self.pick(&["break;", "continue;", "continue;"]) } else { self.exit };
                let (condition, other) = (self.uniform_condition(), self.uniform_condition());
                self.line(format!("if ({condition} && {other}) {{ {leave} }}"));
            }
            10 | 11 if !self.helpers.is_empty() => {
                let helper = &self.helpers[self.random.usize(..self.helpers.len())];
                self.line(format!("x = {helper}(own, me, n, x, flag, half); half = x & 1;"));
            }
            12 => self.varying_statement(1),
            _ => {
                self.varying_statement(1);
                let wait = match self.random.u8(..if self.has_group_operations { 8 } else { 6 }) {
                    0..=4 => "barrier(1); half ^= 1;",
                    5 => "barrier(3); half ^= 1;",
                    6 => "y += group_sum(x);",
                    _ => "x += missing_lanes();",
                };
                self.line(wait);
                self.varying_statement(1);
            }
        }
    }

    /// One that waits for nobody.
    fn varying_statement(&mut self, depth: usize) {
        let (value, step) = (self.pick(&["x", "y", "x ^ y", "x + me"]), self.random.u64(1..40));
        match self.random.u8(..if depth > 0 { 20 } else { 7 }) {
            0 | 1 => self.line(format!("put(half, me, {value});")),
            2 | 3 => self.line(format!("x = x * 3 + get(half, me + {step});")),
            4 => self.line(format!("note(own, {value});")),
            5 => self.line(format!("y += get(half, {step}) >> 3;")),
            6 => self.line(format!("note(own, {step}); flag = {};", step % 2)),
            7 => {
                self.open_loop("trip", "(me & 3)");
                self.varying_statement(0);
                self.line("}");
            }
            _ => {
                let tests = [
                    "me < 8",
                    "me < 8",
                    "me < 20",
                    "me < 3",
                    "me >= 8",
                    "me == 0",
                    "(me & 1) == 0",
                    "flag != 0",
                    "flag != 0",
                    "(x & 4) != 0",
                ];
                let condition = self.pick(&tests);
                self.choice(condition, |writer| writer.varying_statement(0));
            }
        }
    }

    fn uniform_condition(&mut self) -> String {
        match self.random.u8(..if self.loops > 0 { 6 } else { 3 }) {
            0 | 1 => self.pick(&["n > 1", "n == 2", "n != 3", "group_id(0) == 0"]).into(),
            2 => format!("(get(half, {}) & 2) != 0", self.random.u8(..64)),
            _ => format!("i{} {}", self.random.usize(..self.loops), self.pick(&["== 0", "== 1", "> 0", "% 2 == 0"])),
        }
    }

    fn choice(&mut self, condition: &str, side: impl Fn(&mut Self)) {
        self.line(format!("if ({condition}) {{"));
        side(self);
        if self.random.u8(..3) == 0 {
            self.line("} else {");
            side(self);
        }
        self.line("}");
    }

    fn open_loop(&mut self, counter: &str, limit: &str) {
        self.line(match self.is_rust {
            true => format!("for {counter} in 0..{limit} {{"),
            false => format!("for (u64 {counter} = 0; {counter} < {limit}; {counter}++) {{"),
        });
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }
}
