//! Strict float expressions on edge values, in C.
//!
//! Half of the nodes of an expression are idioms that an optimiser is tempted to rewrite. Each operation, constant
//! and choice is spelled in one of several ways, so that an idiom often appears only once IGC has inlined calls,
//! promoted memory or unrolled a loop. Every result is defined to the bit, once all NaNs count as one.

use anyhow::Result;

use crate::differential::{Generator, Language, Shape};
use crate::{Rng, SIMULATED_DEVICES};

const RESULTS: usize = 8;
const WORK_ITEMS: usize = 256;

/// `half` and `float`. A word of the input holds one of each.
pub const FLOATS: Generator = Generator {
    name: "floats",
    language: Language::C,
    prelude: include_str!("floats.c"),
    program: |rng, kernel| program(rng, kernel, &["f32", "f32", "f32", "f16"]),
    input: |rng| u64::from((edge_value(rng) as f32).to_bits()) | u64::from(edge_half(rng)) << 32,
    levels: &[
        "-O2 -fno-math-errno",
        "-O1 -Xclang -disable-llvm-passes -fexcess-precision=16",
        "-O2 -mllvm -inline-threshold=-100000 -fexcess-precision=16",
        "-O1 -Xclang -disable-llvm-passes -fno-math-errno",
        "-O0",
    ],
    shape: Shape { work_items: WORK_ITEMS, group_size: 64, words: WORK_ITEMS * RESULTS },
    most_in_module: 12,
    devices: &SIMULATED_DEVICES,
};

/// Mostly `double`, which is what a word of the input is.
pub const DOUBLES: Generator = Generator {
    name: "doubles",
    program: |rng, kernel| program(rng, kernel, &["f64", "f64", "f64", "f64", "f32", "f16"]),
    input: |rng| edge_value(rng).to_bits(),
    devices: &["pvc", "bmg", "ptl"],
    ..FLOATS
};

/// In prefix notation. `a` to `c` are values, `k` and `m` are constants, and `?` takes a comparison and two arms.
const IDIOMS: &[&str] = &[
    "? > + a k m b c",
    "? <= - a k k 1 0",
    "? == + 1 a 1 b a",
    "- 0 a",
    "+ neg a 0",
    "+ 0 * a -1",
    "- - 0 a * b c",
    "fma a -1 0",
    "fma neg a b 0",
    "+ a ? < b c 1 0",
    "- a ? > b k -1 0",
    "? < a b c -0.0",
    "? >= a k -0.0 b",
    "neg ? < a b 1 0",
    "* ? != a b 1 0 k",
    "? < a 0 neg a a",
    "? > a 0 a neg a",
    "? >= a 0 neg a a",
    "? <= a 0 - 0 a a",
    "* a ? < a 0 -1 1",
    "at_most at_least a 0 1",
    "at_least at_most a 1 0",
    "at_most at_least a -0.0 1",
    "+ fmax fmin a 1 0 0",
    "+ fmin fmax a 0 1 0",
    "+ fmin at_least a 0 1 0",
    "+ at_least fmin a 1 0 0",
    "at_most a b",
    "at_least a b",
    "to_i8 fmin fmax a -128 127",
    "to_i16 fmax fmin a 32767 -32768",
    "to_u8 fmax fmin a 255 0",
    "to_u8 fmin fmax a 0 255",
    "? == a 0 b + b * a c",
    "? != a 0 + * c a b b",
    "? == a 1 b + * - b c a c",
    "* sqrt a sqrt a",
    "/ 1 sqrt a",
    "* / a b b",
    "* b / a b",
    "/ * a b b",
    "/ a a",
    "/ 1 / 1 a",
    "/ a k",
    "- + a b b",
    "- a a",
    "* a 0",
    "* * a k m",
    "+ + a k m",
    "+ * a b c",
    "- a floor a",
    "+ * a - 1 c * b c",
    "? < neg * a a * a a b c",
    "? > * a k - 0 * a k b c",
    "? == a b / 1 a c",
    "? <> a b c a",
    "? <> a k c + a a",
];
const UNARY: &[&str] = &[
    "neg", "fabs", "sqrt", "floor", "ceil", "trunc", "rint", "round", "ldexp", "frexp", "sat_i32", "sat_u32",
    "sat_i64", "sat_u64", "sat_u8", "sat_i16",
];
const BINARY: &[&str] = &["+", "+", "-", "-", "*", "*", "/", "minimum", "maximum", "at_most", "at_least"];
const COMPARISONS: &[&str] = &["<", "<=", ">", ">=", "==", "!=", "<>"];
const CONSTANTS: &[&str] =
    &["0", "-0.0", "1", "1", "-1", "0.5", "2", "3", "-2.5", "41", "0.1", "255", "1e-7", "65504", "1e30", "INF"];

fn edge_value(rng: &mut Rng) -> f64 {
    const COMMON: &[f64] = &[0.0, 0.0, 0.0, 1.0, 1.0, f64::INFINITY, f64::NAN, 1e-12, 1e-30, 0.5, 41.0, 3.0];
    const RARE: &[f64] = &[
        f32::MAX as f64,
        f32::MIN_POSITIVE as f64,
        1.5e-45,
        3e-40,
        f64::MAX,
        f64::MIN_POSITIVE,
        5e-324,
        0.499_999_970_197_677_6,
        0.499_999_999_999_999_94,
        2.5,
        255.5,
        65520.0,
        8_388_609.0,
        2_147_483_648.0,
        4_294_967_296.0,
        4_503_599_627_370_497.0,
        9.223_372_036_854_776e18,
        1.844_674_407_370_955_2e19,
    ];
    let magnitude = match rng.u8(..8) {
        0..5 => COMMON[rng.usize(..COMMON.len())],
        5 => RARE[rng.usize(..RARE.len())],
        6 => (1.0 + rng.f64()) * 2f64.powi(rng.i32(-150..128)),
        _ => rng.f64() * 4.0,
    };
    if rng.bool() { magnitude } else { -magnitude }
}

fn edge_half(rng: &mut Rng) -> u16 {
    let any_finite = rng.u16(..0x7c00) | rng.u16(..2) << 15;
    if rng.u8(..4) == 0 { any_finite } else { half::f16::from_f64(edge_value(rng)).to_bits() }
}

fn program(rng: &mut Rng, kernel: &str, types: &[&'static str]) -> Result<String> {
    let inputs = if types.contains(&"f64") { "DOUBLE_INPUTS" } else { "FLOAT_INPUTS" };
    let mut text = format!("void {kernel}(const u64 *input, u64 *out) {{\n  {inputs}({RESULTS})\n");
    for result in 0..RESULTS {
        let (ty, depth) = (types[rng.usize(..types.len())], rng.u32(1..3));
        let value = Writer { rng, types, ty, names: 0 }.value(depth);
        text += &format!("  own[{result}] = bits_{ty}({value});\n");
    }
    Ok(text + "}\n")
}

struct Writer<'a> {
    rng: &'a mut Rng,
    types: &'a [&'static str],
    /// Of the expression that is being written.
    ty: &'static str,
    names: usize,
}

impl Writer<'_> {
    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.rng.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("t{}", self.names)
    }

    fn value(&mut self, depth: u32) -> String {
        let Some(deeper) = depth.checked_sub(1) else { return self.leaf() };
        let prefix = match self.rng.u8(..16) {
            0..8 => self.pick(IDIOMS).to_owned(),
            8 | 9 => format!("{} a", self.pick(UNARY)),
            10 | 11 => format!("{} a {}", self.pick(BINARY), self.pick(&["b", "b", "k"])),
            12 => {
                format!("? {} a {} b {}", self.pick(COMPARISONS), self.pick(&["b", "k"]), self.pick(&["a", "c", "m"]))
            }
            13 => return self.converted(depth),
            14 => return self.in_loop(deeper),
            _ => self.pick(&["fma a b c", "fmod a b", "copysign a k", "+ fmin a b 0", "+ fmax a k 0"]).to_owned(),
        };
        // An operand is either computed once, or written out at each use for the compiler to find again.
        let (mut definitions, mut operands) = (String::new(), Vec::new());
        for letter in ["a", "b", "c"].into_iter().filter(|letter| prefix.split(' ').any(|word| word == *letter)) {
            let own_depth = if self.rng.bool() { deeper } else { 0 };
            let (value, name) = (self.value(own_depth), self.name());
            if value.len() < 40 && self.rng.bool() {
                operands.push((letter, value));
            } else {
                definitions += &format!("{} {name} = {value}; ", self.ty);
                operands.push((letter, name));
            }
        }
        let constants = [("k", self.pick(CONSTANTS)), ("m", self.pick(CONSTANTS))];
        let words = prefix.split(' ').map(|word| constants.iter().find(|it| it.0 == word).map_or(word, |it| it.1));
        let body = self.spell(&mut words.collect::<Vec<_>>().into_iter(), &operands);
        format!("({{ {definitions}{body}; }})")
    }

    fn leaf(&mut self) -> String {
        let ty = self.ty;
        match self.rng.u8(..16) {
            0 => format!("UNIFORM({ty}, {})", self.rng.u8(..8)),
            1 => format!(
                "({ty})({})input[i]",
                self.pick(&["signed char", "unsigned short", "int", "u32", "long", "u64"])
            ),
            _ => format!("INPUT({ty}, {})", self.rng.u8(..4)),
        }
    }

    /// Computed in another type, from operands that may come from this one.
    fn converted(&mut self, depth: u32) -> String {
        let (outer, inner) = (self.ty, self.pick(self.types));
        let [left, right] = [(); 2].map(|()| self.value(depth - 1));
        self.ty = inner;
        let value = match self.rng.u8(..4) {
            0 => self.value(depth),
            1 => format!("({inner}){left}"),
            _ => {
                let operator = self.pick(&["+", "-", "*", "/"]);
                self.operate(operator, &[format!("({inner}){left}"), format!("({inner}){right}")])
            }
        };
        self.ty = outer;
        format!("({outer}){value}")
    }

    /// An accumulator, in a loop that is short enough to be unrolled.
    fn in_loop(&mut self, depth: u32) -> String {
        let (ty, total, counter, term) = (self.ty, self.name(), self.name(), self.value(depth));
        let start = self.pick(&["0", "0", "-0.0", "1"]);
        let step = self.pick(&["- a b", "+ a neg b", "* a b", "at_most a b", "+ a * c b", "- c b", "? < b c a b"]);
        let operands = [("a", total.clone()), ("b", term), ("c", format!("({ty}){counter}"))];
        let (start, step) = (self.constant(start), self.spell(&mut step.split(' '), &operands));
        let count = self.pick(&["1", "2", "3", "(int)(i & 3)"]);
        format!("({{ {ty} {total} = {start}; REPEAT({counter}, {count}) {total} = {step}; {total}; }})")
    }

    fn spell<'t>(&mut self, words: &mut impl Iterator<Item = &'t str>, operands: &[(&str, String)]) -> String {
        let word = words.next().expect("a whole idiom");
        if let Some((_, operand)) = operands.iter().find(|operand| operand.0 == word) {
            return operand.clone();
        }
        if word == "INF" || word.parse::<f64>().is_ok() {
            return self.constant(word);
        }
        let comparison = (word == "?").then(|| words.next().expect("a comparison"));
        let count = match word {
            "?" => 4,
            "fma" => 3,
            _ if UNARY.contains(&word) || word.starts_with("to_") => 1,
            _ => 2,
        };
        let arguments: Vec<_> = (0..count).map(|_| self.spell(words, operands)).collect();
        let value = match comparison {
            Some(comparison) => self.choose(comparison, &arguments),
            None => self.operate(word, &arguments),
        };
        self.detour(value)
    }

    fn operate(&mut self, operator: &str, arguments: &[String]) -> String {
        let (ty, list) = (self.ty, arguments.join(", "));
        if let Some(symbol) = ["+", "-", "*", "/"].iter().position(|&symbol| symbol == operator) {
            return match self.rng.u8(..8) {
                0 => format!("{}_{ty}({list})", ["add", "subtract", "multiply", "divide"][symbol]),
                1 => format!("IN_LANES({ty}, {operator}, {list})"),
                _ => format!("({ty})({} {operator} {})", arguments[0], arguments[1]),
            };
        }
        match operator {
            "neg" => format!("({ty})(- {list})"),
            "at_most" | "at_least" => {
                let (value, bound) = (self.name(), self.name());
                let is_flipped = self.rng.bool();
                let comparison = if (operator == "at_most") == is_flipped { [">", ">="] } else { ["<", "<="] };
                let (comparison, arms) = (self.pick(&comparison), [value.clone(), bound.clone()]);
                let [first, second] = if is_flipped { [1, 0] } else { [0, 1] }.map(|arm| arms[arm].clone());
                let choice = self.choose(comparison, &[value.clone(), bound.clone(), first, second]);
                format!("({{ {ty} {value} = {}, {bound} = {}; {choice}; }})", arguments[0], arguments[1])
            }
            _ => format!("{}({ty}, {list})", operator.to_uppercase()),
        }
    }

    fn choose(&mut self, comparison: &str, arguments: &[String]) -> String {
        let ([left, right, first, second], ty) = (arguments, self.ty) else { panic!("a choice of four parts") };
        let test = match comparison {
            "<>" => format!("__builtin_islessgreater({left}, {right})"),
            "<" if self.rng.u8(..4) == 0 => format!("less_{ty}({left}, {right})"),
            "==" if self.rng.u8(..4) == 0 => format!("equal_{ty}({left}, {right})"),
            _ => format!("{left} {comparison} {right}"),
        };
        let name = self.name();
        match self.rng.u8(..8) {
            0 => format!("choose_{ty}({test}, {first}, {second})"),
            1 => format!("({{ {ty} {name} = {second}; if ({test}) {name} = {first}; {name}; }})"),
            2 => format!(
                "({{ {ty} {name}[2]; if ({test}) {name}[1] = {first}; else {name}[1] = {second}; {name}[1]; }})"
            ),
            // The branch stays one.
            3 => format!("({ty})({test} ? (KEEP_BRANCH, {first}) : {second})"),
            4 => format!("({ty})(!({test}) ? {second} : {first})"),
            _ => format!("({ty})({test} ? {first} : {second})"),
        }
    }

    fn constant(&mut self, number: &str) -> String {
        let (ty, name) = (self.ty, self.name());
        match (self.rng.u8(..12), number.parse::<i32>()) {
            (0, _) => format!("({{ static const {ty} {name}[] = {{7, {number}}}; {name}[same_int(1)]; }})"),
            (1, Ok(integer)) => format!("({ty})same_int({integer})"),
            (2, Ok(0)) => format!("({{ {ty} {name}[6] = {{0}}; {name}[same_int(3)]; }})"),
            (2, Ok(integer)) => format!("add_{ty}({}, 2)", integer - 2),
            _ => self.detour(format!("({ty}){number}")),
        }
    }

    /// The same value, after a way that hides where it came from.
    fn detour(&mut self, value: String) -> String {
        let ty = self.ty;
        match self.rng.u8(..24) {
            0 | 1 => format!("same_{ty}({value})"),
            2 => format!("THROUGH_POINTER({ty}, {value})"),
            3 => format!("THROUGH_PAIR({ty}, {value})"),
            4 => format!("THROUGH_BUFFER({ty}, {value})"),
            5 => format!("multiply_{ty}({value}, 1)"),
            _ => value,
        }
    }
}
