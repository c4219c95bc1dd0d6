//! Compares each function of libdevice and ocml that the manual lists with the host's libm, on edge values.
//!
//! The types come from clang's own declarations. The host computes in `long double`, or in the rounding mode of the
//! function's name.

mod references;

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use half::f16;

use self::references::{PRELUDE, ROWS};
use crate::{Launch, Rng, Route, Scratch, Tool, Xelower};

const MANUAL: &str = include_str!("../../../../../docs/front-ends.md");
const CASES: usize = 2048;
/// A function gives its result, and stores up to two more.
const OUTPUTS: usize = 3;

/// A type, as C and LLVM spell it. The order is that of the columns of [`inputs`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
struct Type(&'static str, &'static str);

const TYPES: [Type; 6] = [
    Type("_Float16", "half"),
    Type("float", "float"),
    Type("double", "double"),
    Type("short", "i16"),
    Type("int", "i32"),
    Type("long", "i64"),
];

/// One function of either library.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    result: Option<Type>,
    /// Each with whether it is a pointer to that type.
    parameters: Vec<(Type, bool)>,
}

/// The names that patterns with `{a,b}` stand for.
fn expand(patterns: &str) -> impl Iterator<Item = String> {
    patterns.split_whitespace().flat_map(|pattern| {
        pattern.split(['{', '}']).fold(vec![String::new()], |starts, choices| {
            starts.iter().flat_map(|start| choices.split(',').map(move |choice| format!("{start}{choice}"))).collect()
        })
    })
}

/// All that the manual's tables have, which are made from xelower's own.
pub fn functions() -> Result<Vec<Function>> {
    let folder = Tool::new("clang-22").arg("-print-resource-dir").run()?.text();
    let mut all = Vec::new();
    for (prefix, language) in [("__nv_", "cuda"), ("__ocml_", "hip")] {
        let header =
            std::fs::read_to_string(format!("{}/include/__clang_{language}_libdevice_declares.h", folder.trim()))?;
        let table = MANUAL.lines().skip_while(|line| *line != format!("| `{prefix}` | Names |")).skip(2);
        let patterns = table.take_while(|line| !line.is_empty()).flat_map(|line| line.split('`').skip(1).step_by(2));
        for name in patterns.flat_map(expand).map(|name| format!("{prefix}{name}")) {
            all.push(Function::declared_in(&header, &name).context(name)?);
        }
    }
    ensure!(all.len() > 500, "the manual lists only {} functions", all.len());
    Ok(all)
}

impl Function {
    fn declared_in(header: &str, name: &str) -> Option<Self> {
        // clang does not declare these two.
        let like = name.replace("tanpi", "tan").replace("native_exp2", "native_exp");
        let (before, after) = header.split_once(&format!("{like}("))?;
        let type_in = |text: &str| {
            let words = [
                ("16", 0),
                ("float", 1),
                ("double", 2),
                ("short", 3),
                ("char", 3),
                ("long", 5),
                ("int", 4),
                ("unsigned", 4),
            ];
            words.into_iter().find(|(word, _)| text.contains(word)).map(|(_, index)| TYPES[index])
        };
        let parameters = after.split_once(')')?.0.split(',').map(|text| Some((type_in(text)?, text.contains('*'))));
        let result = type_in(before.trim_end().rsplit(['\n', ')']).next()?);
        Some(Self { name: name.to_owned(), result, parameters: parameters.collect::<Option<_>>()? })
    }

    /// Whether it takes or gives a `double`.
    pub fn needs_fp64(&self) -> bool {
        self.result.iter().chain(self.parameters.iter().map(|(ty, _)| ty)).any(|&ty| ty == TYPES[2])
    }

    fn outputs(&self) -> Vec<Type> {
        let stored = self.parameters.iter().filter(|(ty, is_pointer)| *is_pointer && *ty != TYPES[3]);
        self.result.into_iter().chain(stored.map(|&(ty, _)| ty)).collect()
    }

    /// C's rounding mode, its expression for each output, and the error that is allowed in units in the last place.
    fn reference(&self) -> Result<(&'static str, Vec<String>, u64)> {
        let modes = [
            ("rn rte", "TONEAREST"),
            ("rz rtz cvtrtz", "TOWARDZERO"),
            ("rd rtn cvtrtn", "DOWNWARD"),
            ("ru rtp cvtrtp", "UPWARD"),
        ];
        let mode_of = |word: &str| modes.iter().find(|(words, _)| words.split(' ').any(|it| it == word)).map(|it| it.1);
        let words = || self.name.split('_').skip(3);
        let kept: Vec<_> =
            words().filter(|word| mode_of(word).is_none() && !["f16", "2f16", "f32", "f64"].contains(word)).collect();
        let whole = if kept.is_empty() { "cvt".to_owned() } else { kept.join("_") };
        let row =
            |name: &str| ROWS.iter().find(|row| expand(row.0).any(|own| own == name)).map(|row| (name.to_owned(), row));
        let Some((name, &(_, text, error))) = row(&whole).or_else(|| row(whole.strip_suffix('f')?)) else {
            bail!("`{}` has no reference", self.name);
        };
        let name = name.trim_start_matches("fast_").trim_start_matches("native_");
        let text = text.replace('$', name).replace("IS_NVIDIA", if self.name.starts_with("__nv_") { "1" } else { "0" });
        Ok((words().find_map(mode_of).unwrap_or("TONEAREST"), text.split(';').map(str::to_owned).collect(), error))
    }

    /// Code that leaves the outputs of each case at `%out`.
    fn device_code(&self, number: usize, declarations: &mut String) -> Result<String> {
        let is_pair = self.name.ends_with("2f16");
        let passed = |ty: Type| if is_pair { "<2 x half>" } else { ty.1 };
        let (mut code, mut types, mut arguments) = (String::new(), Vec::new(), Vec::new());
        let mut output = usize::from(self.result.is_some());
        for slot in 0..OUTPUTS {
            writeln!(code, "%o{number}.{slot} = getelementptr i64, ptr %out, i32 {}", number * CASES * OUTPUTS + slot)?;
        }
        for (index, &(ty, is_pointer)) in self.parameters.iter().enumerate() {
            let (mut name, column) = (format!("%a{number}.{index}"), column(ty, index));
            if is_pointer {
                (name, output) = (format!("%o{number}.{output}"), output + 1);
            } else {
                writeln!(
                    code,
                    "{name}.at = getelementptr i64, ptr %in, i32 {column}\n{name} = load {}, ptr {name}.at",
                    ty.1
                )?;
            }
            if is_pair {
                writeln!(code, "{name}.pair = insertelement <2 x half> zeroinitializer, half {name}, i32 1")?;
                name += ".pair";
            }
            types.push(if is_pointer { "ptr" } else { passed(ty) });
            arguments.push(format!("{} {name}", types[index]));
        }
        let callee = format!("{} @{}", self.result.map_or("void", passed), self.name);
        writeln!(declarations, "declare {callee}({})", types.join(", "))?;
        let call = format!("call {callee}({})", arguments.join(", "));
        let Some(ty) = self.result else { return Ok(format!("{code}{call}\n")) };
        let value = if is_pair {
            format!("%p{number} = {call}\n%r{number} = extractelement <2 x half> %p{number}, i32 1")
        } else {
            format!("%r{number} = {call}")
        };
        Ok(format!("{code}{value}\nstore {} %r{number}, ptr %o{number}.0\n", ty.1))
    }

    fn host_code(&self) -> Result<String> {
        let (mode, expressions, _) = self.reference()?;
        let mut code = format!("for (int at = 0; at < {CASES}; at++) {{\nlong out[{OUTPUTS}] = {{0}};\n");
        for (index, &(ty, _)) in self.parameters.iter().enumerate() {
            let (name, column) = (char::from(b'a' + index as u8), column(ty, index));
            writeln!(
                code,
                "volatile {0} {name} = *({0} *)&in[at][{column}]; long double {1} = {name};",
                ty.0,
                name.to_ascii_uppercase()
            )?;
        }
        writeln!(code, "fesetround(FE_{mode});")?;
        ensure!(expressions.len() == self.outputs().len(), "`{}` has other outputs than its reference", self.name);
        for (index, (expression, ty)) in expressions.iter().zip(self.outputs()).enumerate() {
            writeln!(code, "*(volatile {} *)&out[{index}] = {expression};", ty.0)?;
        }
        Ok(code + "fesetround(FE_TONEAREST);\nfwrite(out, sizeof out, 1, stdout);\n}\n")
    }

    /// The first case that is wrong, and how many are.
    fn compare(&self, inputs: &[[u64; 24]], found: &[u64], expected: &[u64]) -> Result<()> {
        let ((_, _, allowed), outputs) = (self.reference()?, self.outputs());
        let is_right = |at: usize| {
            let Some(&ty) = outputs.get(at % OUTPUTS) else { return true };
            let (Some(one), Some(other)) = (real(ty, found[at]), real(ty, expected[at])) else {
                // C defines only the sign and three bits of a quotient, and none where the remainder is a NaN.
                let quotient = |bits: u64| bits as i32 % 8;
                let is_open = || real(outputs[0], expected[at - 1]).is_some_and(f64::is_nan);
                let is_quotient = self.name.contains("remquo");
                return found[at] == expected[at]
                    || (is_quotient && (is_open() || quotient(found[at]) == quotient(expected[at])));
            };
            // These are exact only away from their zeros. C leaves open which of two zeros is the lesser.
            let absolute = if ["lgamma", "fast_", "native_"].iter().any(|it| self.name.contains(it)) {
                2f64.powi(if ty == TYPES[2] { -48 } else { -20 })
            } else {
                0.0
            };
            let ignores_sign = absolute > 0.0 || self.name.contains("fmin") || self.name.contains("fmax");
            let is_close = !one.is_nan() && found[at].abs_diff(expected[at]) <= allowed;
            if other.is_nan() { one.is_nan() } else { is_close || (ignores_sign && (one - other).abs() <= absolute) }
        };
        let wrong: Vec<_> = (0..found.len()).filter(|&at| !is_right(at)).collect();
        let Some(&at) = wrong.first() else { return Ok(()) };
        let show = |ty, bits| real(ty, bits).map_or(format!("{bits:#x}"), |value| format!("{value:e}"));
        let given = self.parameters.iter().enumerate().filter(|(_, it)| !it.1);
        let given: Vec<_> = given.map(|(index, &(ty, _))| show(ty, inputs[at / OUTPUTS][column(ty, index)])).collect();
        let [found, expected] = [found, expected].map(|all| show(outputs[at % OUTPUTS], all[at]));
        bail!("{}({}) gives {found} for {expected}; {} values are wrong", self.name, given.join(", "), wrong.len())
    }
}

fn real(ty: Type, bits: u64) -> Option<f64> {
    match ty.1 {
        "half" => Some(f16::from_bits(bits as u16).into()),
        "float" => Some(f32::from_bits(bits as u32).into()),
        "double" => Some(f64::from_bits(bits)),
        _ => None,
    }
}

fn column(ty: Type, parameter: usize) -> usize {
    4 * TYPES.iter().position(|&own| own == ty).expect("a type") + parameter
}

/// For each case, four arguments of each type. The first two go through all pairs of edge values; then come ordinary
/// numbers, of which the third may cancel the product of the first two.
fn inputs() -> Vec<[u64; 24]> {
    let mut rng = Rng::with_seed(15);
    let edges = |least: f64, normal: f64, epsilon: f64, greatest: f64| {
        let own = [
            least,
            normal - least,
            normal,
            normal.sqrt(),
            1.0 - epsilon / 2.0,
            1.0 + epsilon,
            1.0 / epsilon + 1.0,
            greatest,
        ];
        let shared = [0.0, 0.3, 0.5, 1.0, 1.5, 2.0, 2.5, 9.5, 88.5, 2f64.powi(31), 2f64.powi(63), f64::INFINITY];
        let mut all: Vec<_> = own.into_iter().chain(shared).flat_map(|edge| [edge, -edge]).collect();
        all.push(f64::NAN);
        all
    };
    let reals = [
        edges(2f64.powi(-24), 2f64.powi(-14), 2f64.powi(-10), 65504.0),
        edges(f32::from_bits(1).into(), f32::MIN_POSITIVE.into(), f32::EPSILON.into(), f32::MAX.into()),
        edges(f64::from_bits(1), f64::MIN_POSITIVE, f64::EPSILON, f64::MAX),
    ];
    let powers = [0, 1, 2, 7, 10, 23, 24, 31, 32, 53, 63].into_iter().map(|power| 1u64 << power);
    let integers: Vec<_> = powers.flat_map(|it| [it, it - 1, it + 1, it.wrapping_neg()]).collect();
    let count = reals[0].len();
    let case = |case: usize| {
        let (picks, is_edge) =
            ([case % count, case / count, rng.usize(..count), rng.usize(..count)], case < count * count);
        let mut ordinary = [(); 4].map(|()| (rng.f64() * 2.0 - 1.0) * 2f64.powi(rng.i32(-4..6)));
        ordinary[2] = if rng.bool() { -ordinary[0] * ordinary[1] } else { ordinary[2] };
        std::array::from_fn(|at| {
            let real = || if is_edge { reals[at / 4][picks[at % 4]] } else { ordinary[at % 4] };
            match at / 4 {
                0 => f16::from_f64(real()).to_bits().into(),
                1 => (real() as f32).to_bits().into(),
                2 => real().to_bits(),
                _ if is_edge => integers[picks[at % 4] + integers.len() - count],
                _ => (rng.i64(..) >> rng.u32(..64)) as u64,
            }
        })
    };
    (0..CASES).map(case).collect()
}

/// What is wrong with each of some functions, which become one kernel for the device.
pub fn failures(xelower: &Xelower, functions: &[Function], device: &str) -> Result<Vec<String>> {
    let (inputs, mut declarations, mut body, mut host) = (inputs(), String::new(), String::new(), String::new());
    for (number, function) in functions.iter().enumerate() {
        body += &function.device_code(number, &mut declarations)?;
        host += &function.host_code()?;
    }
    let module = format!(
        "target triple = \"nvptx64-nvidia-cuda\"
        {declarations}
        declare i64 @_Z13get_global_idj(i32)
        define ptx_kernel void @k(ptr %inputs, ptr %outputs) {{
          %case = call i64 @_Z13get_global_idj(i32 0)
          %in = getelementptr [24 x i64], ptr %inputs, i64 %case
          %out = getelementptr [{OUTPUTS} x i64], ptr %outputs, i64 %case
          {body}
          ret void
        }}"
    );
    let launch =
        Launch::new("k").buffer(&inputs).buffer(&vec![0u64; functions.len() * CASES * OUTPUTS]).global_size([CASES]);
    let found = xelower.program(module, Route::Gpu(device), &[])?.run(&launch)?.buffer::<u64>(1);

    let scratch = Scratch::new();
    let source = format!("{PRELUDE}\nlong in[{CASES}][24];\nint main() {{\nfread(in, sizeof in, 1, stdin);\n{host}}}");
    let compiler = Tool::new("clang-22").args(["-w", "-frounding-math", "-fwrapv", "-fno-builtin"]);
    compiler.arg(scratch.write("host.c", source)).args(["-lm", "-o"]).arg(scratch.path("host")).run()?;
    let expected = Tool::new(scratch.path("host")).stdin(bytemuck::cast_slice::<_, u8>(&inputs)).run()?.stdout;
    let expected: Vec<u64> = bytemuck::pod_collect_to_vec(&expected);
    ensure!(expected.len() == found.len());

    let outputs = found.chunks(CASES * OUTPUTS).zip(expected.chunks(CASES * OUTPUTS));
    let outcomes =
        functions.iter().zip(outputs).map(|(function, (found, expected))| function.compare(&inputs, found, expected));
    Ok(outcomes.filter_map(|outcome| Some(outcome.err()?.to_string())).collect())
}
