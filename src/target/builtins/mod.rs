//! The functions that a device provides, and the SPIR-V that each stands for.
//!
//! A builtin is a [`Row`] in one of three tables: OpenCL C's functions, SPIR-V's instructions as `__spirv_*`, and
//! LLVM's intrinsics. [`resolve`] looks a declaration up, holds its types against its mangled name and the row's
//! signature, and gives a plain description. `xe-check` and the SPIR-V writer both read that one answer.

mod intrinsics;
mod opencl;
mod recipe;
mod signature;
mod spirv;
mod variables;

use std::sync::LazyLock;

use self::signature::{Fit, Mismatch};
pub use self::{
    recipe::{Instruction, Opcode, Source},
    signature::Passing,
    variables::{Layout, Variable},
};
use super::{
    features::Feature,
    legal::Obstacle,
    mangling::{self, Leaf, Parameter, base_name, demangle},
};
use crate::ir::{Function, Map, Type};

/// What a call of a builtin becomes.
pub struct Builtin<'ir> {
    pub operation: Operation,
    /// How each argument is handed over. Those past the end, of a variadic call, go as they are.
    pub passing: Vec<Passing<'ir>>,
    /// If SPIR-V gives a truth value where the builtin gives an integer, the integer for "true".
    pub truth: Option<i8>,
    pub features: Vec<Feature>,
}

pub enum Operation {
    Instruction(Instruction),
    /// Reads a variable, or the lane of it that is given, or that the argument names.
    Variable(Variable, Option<u32>),
    Convert(Conversion),
    Special(Special),
}

/// A conversion between numbers.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub from_signed: bool,
    pub to_signed: bool,
    pub saturates: bool,
    /// SPIR-V's number for the rounding mode, if one is named.
    pub rounding: Option<u32>,
}

impl Conversion {
    /// What an integer has to be raised to, and lowered to, before its width changes.
    pub fn limits(self, from_bits: u32, to_bits: u32) -> [Option<i128>; 2] {
        let range =
            |bits: u32, signed: bool| (-i128::from(signed) << (bits - 1), (1i128 << (bits - u32::from(signed))) - 1);
        let ((least, most), (floor, ceiling)) = (range(from_bits, self.from_signed), range(to_bits, self.to_signed));
        [(floor, least < floor), (ceiling, most > ceiling)]
            .map(|(limit, is_passed)| (self.saturates && is_passed).then_some(limit))
    }
}

/// The builtins that are more than one instruction on their arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// Has no effect on the device, and gives its first argument if it gives anything.
    Hint,
    /// One of OpenCL C's atomics, which `xe-expand-builtins` takes apart.
    Atomic,
    /// Launches a kernel from a kernel, or asks about such a launch.
    Enqueue,
    /// `(flags[, memory scope])`: a barrier instruction for this execution scope, with these order bits.
    Barrier(rspirv::spirv::Op, rspirv::spirv::Scope, u32),
    /// `(flags)`, with these order bits.
    Fence(u32),
    FenceFlags,
    /// Whether the sign bit is set in all lanes, or else in any.
    Signs {
        all: bool,
    },
    /// `OpAll`, or else `OpAny`, of a vector or a scalar.
    Truths {
        all: bool,
    },
    Dot,
    /// Clamps a float to between 0 and 1.
    Saturate,
    /// Broadcasts from the work-item with two or three coordinates.
    BroadcastAt,
    /// A sub-group's broadcast, from a lane that need not be a constant.
    BroadcastLane,
    CountTrue,
    Printf,
    CopyMemory,
    Lifetime(rspirv::spirv::Op),
    /// Casts a generic pointer to the space of the result, or gives null.
    TryCast,
    NdRange(u32),
    Sampler,
    SampledImage,
    ReadImage,
    WriteImage,
    ImageSize(Extent),
    /// A query whose result OpenCL numbers from here, and SPIR-V from 0.
    ImageFormat(rspirv::spirv::Op, u32),
    SpecConstant,
    SpecComposite,
    MatrixElement,
    MatrixLength,
}

/// What is asked of an image's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Along(u32),
    All,
    Layers,
}

/// Why a declaration with a builtin's name is not that builtin.
pub enum Refusal {
    /// The builtin takes other parameters, so this may be a function of the user's that a later link supplies.
    OtherOverload(Obstacle),
    Wrong(Obstacle),
}

/// Some names, as patterns in which `{a,b}` stands for each choice; their [`signature`]; and what they do.
type Row = (&'static str, &'static str, Action);

#[derive(Clone, Copy)]
enum Action {
    /// One instruction; see [`recipe`].
    Op(&'static str),
    /// The instruction that the name spells, with the operands that the grammar gives it.
    Named,
    Read(&'static str),
    Convert,
    Do(Special),
}

/// A declaration that is being resolved.
struct Declared<'a, 'ir> {
    /// The name without mangling or type suffixes.
    name: &'a str,
    ty: Type<'ir>,
    /// What the mangling says of the parameters, if it can be read.
    parameters: Option<Vec<Parameter<'a>>>,
}

impl Declared<'_, '_> {
    fn is_unsigned(&self, index: usize) -> bool {
        self.parameters.as_ref().and_then(|all| all.get(index)).is_some_and(|it| it.unsigned)
    }
}

fn rows_named(name: &str) -> &'static [&'static Row] {
    static INDEX: LazyLock<Map<String, Vec<&Row>>> = LazyLock::new(|| {
        let mut index = Map::<_, Vec<_>>::default();
        for row in [opencl::ROWS, opencl::UNMANGLED, spirv::ROWS, intrinsics::ROWS].into_iter().flatten() {
            expand(row.0).for_each(|name| index.entry(name).or_default().push(row));
        }
        index
    });
    INDEX.get(name).map_or(&[], Vec::as_slice)
}

/// The names that a list of patterns stands for.
pub fn expand(patterns: &str) -> impl Iterator<Item = String> {
    patterns.split_whitespace().flat_map(|pattern| {
        // Text outside braces has no comma, so it is a choice of one.
        pattern.split(['{', '}']).fold(vec![String::new()], |starts, choices| {
            starts.iter().flat_map(|start| choices.split(',').map(move |choice| [start, choice].concat())).collect()
        })
    })
}

pub fn is_printf(symbol: &str) -> bool {
    matches!(base_name(symbol), "printf" | "__spirv_ocl_printf")
}

/// The plain name of an LLVM intrinsic, an OpenCL C builtin or its SPIR-V spelling, such as `sqrt`.
pub fn maths_name(symbol: &str) -> Option<&str> {
    let name = base_name(symbol);
    match symbol.strip_prefix("llvm.") {
        Some(intrinsic) => intrinsic.split('.').next(),
        None => name.strip_prefix("__spirv_ocl_").or((name != symbol && is_opencl_name(name)).then_some(name)),
    }
}

/// Whether OpenCL C has a builtin of this name, before mangling.
pub fn is_opencl_name(name: &str) -> bool {
    !name.starts_with("__") && !name.starts_with("llvm.") && !rows_named(name).is_empty()
}

/// Whether this symbol is a function that IGC defines, and that SPIR-V imports under its own name.
pub fn is_igc_import(symbol: &str) -> bool {
    const STARTS: &[&str] = &[
        "llvm.genx.GenISA.",
        "__builtin_IB_",
        "__builtin_spirv_",
        "__bindless_sampler_initializer",
        "intel_sub_group_avc_",
    ];
    STARTS.iter().any(|start| base_name(symbol).starts_with(start))
}

/// Whether the device provides this declared function, as a builtin or as one of IGC's own.
pub fn is_known(function: Function<'_>) -> bool {
    matches!(resolve(function), Some(Ok(_))) || is_igc_import(&function.name())
}

/// What a declared function does. `None` if its name is not that of a builtin.
pub fn resolve(function: Function<'_>) -> Option<Result<Builtin<'_>, Refusal>> {
    let symbol = function.name();
    let (name, parameters) = (base_name(&symbol), mangling::parameters(&symbol));
    let mut declared = Declared { name, ty: function.signature(), parameters };
    let rows = if name.starts_with("__spirv_") {
        return Some(fits_mangling(&symbol, &declared).and_then(|()| spirv::resolve(&symbol, &declared)));
    } else if name.starts_with("llvm.") {
        declared.name = intrinsics::without_suffixes(name)?;
        rows_named(declared.name)
    } else if name == symbol {
        Some(rows_named(name)).filter(|_| name.starts_with("__") || name == "printf")?
    } else {
        // A user's C++ overload or template may have the same name, as `max(Point, Point)` has.
        declared.parameters.as_ref().filter(|all| all.iter().all(is_builtin_type))?;
        rows_named(name)
    };
    (!rows.is_empty()).then(|| {
        fits_mangling(&symbol, &declared)?;
        let (row, fit) = choose(&symbol, &declared, rows)?;
        build(&declared, row.2, fit)
    })
}

fn is_builtin_type(parameter: &Parameter<'_>) -> bool {
    const STARTS: &[&str] = &["ocl_", "memory_order", "memory_scope", "ndrange_t", "intel_", "__spirv", "clk_", "cl_"];
    !matches!(parameter.leaf, Leaf::Named(name) if !STARTS.iter().any(|start| name.starts_with(start)))
}

fn fits_mangling(symbol: &str, declared: &Declared<'_, '_>) -> Result<(), Refusal> {
    match &declared.parameters {
        Some(parameters) if !signature::spells(parameters, declared.ty) => Err(Refusal::Wrong(Obstacle::of(
            format!("`{}` is declared as `{}`, which its mangled name does not spell", demangle(symbol), declared.ty),
            "declare it with the types in its name, or mangle the name for the types that you mean",
        ))),
        _ => Ok(()),
    }
}

/// The first of the rows whose signature the declaration has.
fn choose<'ir>(
    symbol: &str,
    declared: &Declared<'_, 'ir>,
    rows: &[&'static Row],
) -> Result<(&'static Row, Fit<'ir>), Refusal> {
    let mut nearest = Mismatch::Parameters;
    for &row in rows {
        match signature::fit(row.1, declared) {
            Ok(fit) => return Ok((row, fit)),
            Err(mismatch) => nearest = nearest.max(mismatch),
        }
    }
    let obstacle = Obstacle::of(
        format!("the builtin `{}` is called with the type `{}`, which it does not have", demangle(symbol), declared.ty),
        "declare it as its standard does, or give your own function another name",
    );
    let may_be_users = nearest == Mismatch::Parameters && is_opencl_name(declared.name);
    Err(if may_be_users { Refusal::OtherOverload(obstacle) } else { Refusal::Wrong(obstacle) })
}

fn build<'ir>(declared: &Declared<'_, 'ir>, action: Action, fit: Fit<'ir>) -> Result<Builtin<'ir>, Refusal> {
    let operation = match action {
        Action::Op(text) => Operation::Instruction(recipe::read(text, declared, &fit)),
        Action::Named => unreachable!("only `__spirv_` names spell an instruction"),
        Action::Read(name) => Operation::Variable(Variable::named(name).expect("a builtin variable"), None),
        Action::Convert => Operation::Convert(opencl::conversion(declared)),
        Action::Do(special) => Operation::Special(special),
    };
    Ok(Builtin::new(operation, declared, fit))
}

impl<'ir> Builtin<'ir> {
    fn new(operation: Operation, declared: &Declared<'_, 'ir>, fit: Fit<'ir>) -> Self {
        let features = match &operation {
            Operation::Instruction(instruction) => instruction.features(declared.ty),
            Operation::Variable(variable, _) => vec![variable.feature],
            Operation::Special(Special::Barrier(op, ..)) => vec![recipe::feature_of(*op)],
            _ => Vec::new(),
        };
        Self { operation, passing: fit.passing, truth: fit.truth, features }
    }

    /// The SPIR-V extensions that a call needs.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        self.features.into_iter().filter_map(|feature| feature.extension)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_recipe_names_instructions_and_variables_that_exist() {
        for &(names, _, action) in [opencl::ROWS, opencl::UNMANGLED, spirv::ROWS, intrinsics::ROWS].concat().iter() {
            for name in expand(names) {
                match action {
                    Action::Op(text) => {
                        (0..3).for_each(|class| _ = recipe::opcode(&text.replacen("@Dot", "SDot", 1), &name, class))
                    }
                    Action::Named => assert!(spirv::is_instruction(&name), "{name}"),
                    Action::Read(variable) => assert!(Variable::named(variable).is_some(), "{variable}"),
                    Action::Convert | Action::Do(_) => {}
                }
            }
        }
    }
}
