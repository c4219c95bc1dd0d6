//! Reads the instruction that a builtin's row names: its name in Khronos' grammar, and then its operands.
//!
//! A name that starts in lower case is one of `OpenCL.std`. In it, `$` is the builtin's own name, and `{f,s,u}`
//! chooses by whether the generic type is a float, a signed or an unsigned integer. A leading `@` stands
//! for `S`, `U` or `SU`, by the signs of the first two parameters.
//!
//! | Operand | Meaning |
//! |---|---|
//! | `0`; `..` | that argument; all of them, which is also what no operands mean |
//! | `=2`; `=1L`; `#1` | a constant `i32`; a constant `i64`; a literal |
//! | `%3` | that argument, a constant, as a literal |
//! | `@scope`, `@operation`, `@rounding` | what the builtin's name says |
//! | `@lanes`; `@bytes` | the lanes of the generic type, as a literal; the bytes of a block, as a constant |

use rspirv::{
    grammar::{INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE, OperandKind},
    spirv::{Capability, GroupOperation, Op, Scope},
};

use super::{Declared, signature::Fit};
use crate::{ir::Type, target::features::Feature};

/// One instruction on a call's arguments.
pub struct Instruction {
    pub opcode: Opcode,
    pub operands: Vec<Source>,
}

#[derive(Clone, Copy)]
pub enum Opcode {
    Core(&'static rspirv::grammar::Instruction<'static>),
    /// One of `OpenCL.std`.
    Extended(u32),
    /// One of Intel's that the grammar does not list.
    Unlisted {
        number: u32,
        has_result: bool,
        feature: Feature,
    },
}

/// Where an operand comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Argument(usize),
    /// The argument, which must be a constant, as a literal.
    LiteralArgument(usize),
    Literal(u32),
    Constant {
        bits: u32,
        value: u32,
    },
}

impl Opcode {
    pub fn core(name: &str) -> Option<Self> {
        INSTRUCTION_TABLE.iter().find(|instruction| instruction.opname == name).map(Self::Core)
    }

    pub fn extended(name: &str) -> Option<Self> {
        let found = OPENCL_STD_100_INSTRUCTION_TABLE.iter().find(|instruction| instruction.opname == name);
        found.map(|instruction| Self::Extended(instruction.opcode.into()))
    }

    pub fn has_result(self) -> bool {
        match self {
            Self::Core(grammar) => grammar.operands.first().is_some_and(|it| it.kind == OperandKind::IdResultType),
            Self::Extended(_) => true,
            Self::Unlisted { has_result, .. } => has_result,
        }
    }
}

pub fn feature_of(op: Op) -> Feature {
    Feature::any_of(INSTRUCTION_TABLE.get(op).capabilities).expect("an instruction that kernels have")
}

/// `class` is 0 for floats, 1 for signed and 2 for unsigned integers.
pub fn opcode(recipe: &str, builtin: &str, class: usize) -> Opcode {
    let pieces = recipe.split(' ').next().unwrap_or(recipe).split(['{', '}']);
    let chosen: String = pieces.map(|choices| choices.split(',').nth(class).unwrap_or(choices)).collect();
    let name = chosen.replace('$', builtin.rsplit('.').next().unwrap_or(builtin));
    Opcode::extended(&name).or_else(|| Opcode::core(&name)).unwrap_or_else(|| panic!("SPIR-V has no `{name}`"))
}

pub fn read(recipe: &str, declared: &Declared<'_, '_>, fit: &Fit<'_>) -> Instruction {
    let name = declared.name;
    if let Some(product) = recipe.strip_prefix('@') {
        return mixed_product(product, declared, fit.passing.len());
    }
    let is_float = fit.generic.is_some_and(|generic| generic.scalar().float_bits().is_some());
    let class = if is_float { 0 } else { 1 + usize::from(declared.is_unsigned(fit.leader)) };
    let number = |digits: &str| digits.parse::<u32>().expect("a number in a recipe");
    let word = |value| Source::Constant { bits: 32, value };
    let mut operands = Vec::new();
    for operand in recipe.split_once(' ').map_or("..", |(_, operands)| operands).split(' ') {
        operands.push(match (operand, operand.split_at(1)) {
            ("..", _) => {
                operands.extend((0..fit.passing.len()).map(Source::Argument));
                continue;
            }
            ("@scope", _) => word(scope_in(name) as u32),
            ("@operation", _) => Source::Literal(operation_in(name) as u32),
            ("@rounding", _) => Source::Literal(rounding_in(name).expect("a rounding mode")),
            ("@lanes", _) => Source::Literal(fit.generic.and_then(Type::lanes).unwrap_or(1)),
            ("@bytes", _) => word(block_bytes(name)),
            (_, ("=", digits)) if let Some(digits) = digits.strip_suffix('L') => {
                Source::Constant { bits: 64, value: number(digits) }
            }
            (_, ("=", digits)) => word(number(digits)),
            (_, ("#", digits)) => Source::Literal(number(digits)),
            (_, ("%", digits)) => Source::LiteralArgument(number(digits) as usize),
            (digits, _) => Source::Argument(number(digits) as usize),
        });
    }
    Instruction { opcode: opcode(recipe, name, class), operands }
}

/// SPIR-V's products of mixed signs take the signed operand first.
fn mixed_product(product: &str, declared: &Declared<'_, '_>, count: usize) -> Instruction {
    let mut operands: Vec<_> = (0..count).map(Source::Argument).collect();
    let signs = match [0, 1].map(|index| declared.is_unsigned(index)) {
        [false, false] => "S",
        [true, true] => "U",
        [first_is_unsigned, _] => {
            operands.swap(0, usize::from(first_is_unsigned));
            "SU"
        }
    };
    Instruction { opcode: opcode(&format!("{signs}{product}"), "", 0), operands }
}

fn scope_in(name: &str) -> Scope {
    match () {
        () if name.contains("work_group") => Scope::Workgroup,
        () if name.contains("device") => Scope::Device,
        () => Scope::Subgroup,
    }
}

fn operation_in(name: &str) -> GroupOperation {
    match () {
        () if name.contains("inclusive") => GroupOperation::InclusiveScan,
        () if name.contains("exclusive") => GroupOperation::ExclusiveScan,
        () if name.contains("clustered") => GroupOperation::ClusteredReduce,
        () => GroupOperation::Reduce,
    }
}

pub fn rounding_in(name: &str) -> Option<u32> {
    name.split('_')
        .find_map(|part| ["rte", "rtz", "rtp", "rtn"].into_iter().zip(0..).find(|it| it.0 == part))
        .map(|it| it.1)
}

/// What each work-item gets of a block whose name ends as `_us4` does.
fn block_bytes(name: &str) -> u32 {
    let (element, lanes) = name.rsplit('_').next().expect("a suffix").split_at(2);
    let size = 1 << ["uc", "us", "ui", "ul"].iter().position(|&it| it == element).expect("an element type");
    size * lanes.parse().unwrap_or(1)
}

impl Instruction {
    /// What a module needs to hold this instruction, for a builtin of this type.
    pub(super) fn features(&self, function: Type<'_>) -> Vec<Feature> {
        use Capability::*;
        let grammar = match self.opcode {
            Opcode::Core(grammar) => grammar,
            Opcode::Extended(_) => return Vec::new(),
            Opcode::Unlisted { feature, .. } => return vec![feature],
        };
        let parameters = function.parameters();
        let value = if function.result().is_void() { parameters.last().copied() } else { Some(function.result()) };
        let by_width = |choices: [Capability; 3]| match value.and_then(Type::float_bits) {
            Some(16) => choices[0],
            Some(64) => choices[2],
            _ => choices[1],
        };
        let capabilities = match (grammar.opcode, grammar.capabilities) {
            (Op::AtomicFAddEXT, _) => vec![by_width([AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT])],
            (Op::AtomicFMinEXT | Op::AtomicFMaxEXT, _) => {
                vec![by_width([AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT])]
            }
            _ if grammar.opname.starts_with("Atomic") && value.and_then(Type::int_bits) == Some(64) => {
                vec![Int64Atomics]
            }
            // A fourth operand is the size of a cluster.
            (_, [GroupNonUniformArithmetic, ..]) if self.operands.len() == 4 => vec![GroupNonUniformClustered],
            (_, [DotProduct]) => match parameters.first().map(|ty| (ty.lanes(), ty.scalar().int_bits())) {
                Some((None, _)) => vec![DotProduct, DotProductInput4x8BitPacked],
                Some((Some(4), Some(8))) => vec![DotProduct, DotProductInput4x8Bit],
                _ => vec![DotProduct, DotProductInputAll],
            },
            (_, all @ [SubgroupAvcMotionEstimationINTEL, ..]) => all.to_vec(),
            (_, any) => return Feature::any_of(any).into_iter().collect(),
        };
        capabilities.into_iter().map(Feature::of).collect()
    }
}
