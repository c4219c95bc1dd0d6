//! What an instruction is to IGC, which inlines its builtins, and the shape that each operation gives.

use super::shape::*;
use crate::{
    ir::{FloatPredicate, Function, Opcode, Value},
    target::{builtins::maths_name, mangling::base_name},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    MultiplyAdd,
    Divide,
    Negate,
    Absolute,
    Root,
    Floor,
    Minimum,
    Maximum,
    Clamp,
    Compare(FloatPredicate),
    /// Between numbers of two types.
    Convert,
    /// Hands on the values of its operands, or their bits.
    Move,
    /// Gives one of several operands.
    Choose,
    /// The addresses are the operands at these positions.
    Load(usize),
    Store(usize),
    Copy,
    Fill,
    /// Of a function of the module.
    Call,
    Return,
    Branch,
    /// The source of the zero that the shields hide behind.
    GroupCount,
    /// A size that the kernel's attributes may fix.
    RequiredSize,
    /// A constant that the host chooses before IGC runs.
    Specialised,
    Shuffle,
    /// Anything else that IGC can fold if its operands are constant.
    Pure,
    Unknown,
}

use Operation::*;

/// How the names end of the builtins that read any lane of the sub-group.
const SHUFFLES: &[&str] =
    &["group_shuffle", "group_shuffle_xor", "Shuffle", "ShuffleXor", "ShuffleINTEL", "ShuffleXorINTEL"];

impl Operation {
    /// Of an instruction that is no call.
    pub fn of_opcode(instruction: Value<'_>) -> Self {
        use Opcode as O;
        match instruction.opcode() {
            Some(O::FAdd) => Add,
            Some(O::FSub) => Subtract,
            Some(O::FMul) => Multiply,
            Some(O::FDiv) => Divide,
            Some(O::FNeg) => Negate,
            Some(O::FCmp) => Compare(instruction.float_predicate()),
            Some(O::FpExt | O::FpTrunc | O::FpToSi | O::FpToUi | O::SiToFp | O::UiToFp) => Convert,
            Some(O::ExtractElement | O::InsertElement | O::ShuffleVector | O::ExtractValue | O::InsertValue) => Move,
            Some(opcode) if opcode.is_cast() => Move,
            Some(O::Phi | O::Select) => Choose,
            Some(O::Load) => Load(0),
            Some(O::Store) => Store(1),
            Some(O::Ret) => Return,
            Some(O::Br | O::Switch) => Branch,
            Some(opcode) if opcode.is_integer_binary() || matches!(opcode, O::Gep | O::Freeze | O::ICmp) => Pure,
            _ => Unknown,
        }
    }

    pub fn of_callee(callee: Function<'_>) -> Self {
        use FloatPredicate::*;
        let symbol = callee.name();
        let name = match base_name(&symbol) {
            _ if !callee.is_declaration() => return Call,
            "__spirv_SpecConstant" => return Specialised,
            name if SHUFFLES.iter().any(|shuffle| name.ends_with(shuffle)) => return Shuffle,
            _ => maths_name(&symbol),
        };
        let Some(name) = name else { return Unknown };
        let parameters = callee.signature().parameters();
        let on_floats = !parameters.is_empty() && parameters.iter().all(|&ty| is_float(ty));
        let address = parameters.iter().position(|ty| ty.is_pointer());
        match (name, if on_floats { parameters.len() } else { 0 }) {
            ("fma" | "fmuladd" | "mad", 3) => MultiplyAdd,
            ("fabs", 1) => Absolute,
            ("sqrt", 1) => Root,
            ("floor", 1) => Floor,
            ("minnum" | "fmin" | "min" | "fmin_common", 2) => Minimum,
            ("maxnum" | "fmax" | "max" | "fmax_common", 2) => Maximum,
            ("clamp" | "fclamp", 3) => Clamp,
            ("isequal", 2) => Compare(Oeq),
            ("isnotequal", 2) => Compare(Une),
            ("islessgreater", 2) => Compare(One),
            ("isless", 2) => Compare(Olt),
            ("islessequal", 2) => Compare(Ole),
            ("isgreater", 2) => Compare(Ogt),
            ("isgreaterequal", 2) => Compare(Oge),
            ("select", _) if parameters.len() == 3 => Choose,
            ("shuffle" | "shuffle2", _) => Move,
            ("memcpy" | "memmove", _) if parameters.len() > 2 => Copy,
            ("memset", _) if parameters.len() > 2 => Fill,
            ("get_num_groups", _) => GroupCount,
            ("get_local_size" | "get_enqueued_local_size" | "get_max_sub_group_size", _) => RequiredSize,
            _ if name.starts_with("convert_") && parameters.len() == 1 => Convert,
            _ if name.starts_with("vload") => address.map_or(Unknown, Load),
            _ if name.starts_with("vstore") => address.map_or(Unknown, Store),
            _ if parameters.is_empty() || name == "spv" || name.starts_with("get_") => Unknown,
            _ => Pure,
        }
    }

    /// The two terms of the sum that IGC may see in this operation, each with its sign.
    pub fn terms(self, operands: &[Shape]) -> Option<[Shape; 2]> {
        match (self, operands) {
            (Add, &[left, right]) => Some([left, right]),
            (Subtract, &[left, right]) => Some([left, right.negated()]),
            (MultiplyAdd, &[left, right, addend]) => {
                Some([folded_product(left, right), addend]).filter(|terms| terms[0] != NOTHING)
            }
            _ => None,
        }
    }

    /// The shape of the result, for an operation that touches no memory.
    pub fn result(self, instruction: Value<'_>, operands: &[Shape]) -> Shape {
        let is_exact = || instruction.allowed_error() == 0.0;
        match (self, operands) {
            (Add | Subtract | MultiplyAdd, _) => UNKNOWN | self.terms(operands).map_or(NOTHING, sum),
            (Multiply, &[left, right]) => product(left, right),
            (Divide, &[left, right]) => {
                // A division by a power of two becomes a product.
                let scaled = product(left, right & CONSTANT).when(right.may_be(CONSTANT));
                let folded = fold_tamely(operands) | OTHER_POSITIVE.when(fold(operands).may_be(CONSTANT));
                UNKNOWN | scaled | folded | ((left | right) & NEGATION) | QUOTIENT.when(is_exact())
            }
            (Negate, &[value]) => value.negated(),
            // `fabs(x) == 0` is `x == 0` to IGC, and likewise for a root.
            (Absolute, &[value]) => UNKNOWN | (fold(operands) - NEGATIVE.or_arm()) | (value & (OFFSET | NARROWED)),
            (Root, &[value]) => ROOT | fold_tamely(operands) | (value & OFFSET),
            (Floor, _) => FLOOR | fold_tamely(operands),
            (Minimum, &[left, right]) => minimum(left, right),
            (Maximum, &[left, right]) => maximum(left, right),
            (Clamp, &[value, least, most]) => minimum(maximum(value, least), most),
            (Convert, &[value]) => convert(instruction, value),
            (Move, _) => moved(instruction, operands),
            (GroupCount, _) => HIDDEN,
            (Specialised, _) => CONSTANT,
            (Shuffle, _) => SHUFFLED,
            (RequiredSize, _) => UNKNOWN | FOLDED,
            (Pure, _) if instruction.opcode().is_some_and(Opcode::is_integer_binary) => integer(instruction, operands),
            (Pure, _) if instruction.is(Opcode::Gep) => {
                UNKNOWN | (operands[0] & CONSTANT).when(fold(operands).may_be(CONSTANT))
            }
            // A routine of the library is too long to be folded into a choice.
            (Pure, _) if is_float(instruction.ty()) => {
                let is_routine = instruction.callee().is_some_and(|callee| !callee.is_intrinsic());
                UNKNOWN | (fold(operands) - (CHOICE | ANY_ARM).when(is_routine))
            }
            (Pure | Compare(_), _) => UNKNOWN | (fold(operands) - MINUS_ZERO.or_arm()),
            _ => UNKNOWN,
        }
    }
}

/// The constants that an operation gives if all its operands are constant. If one is a choice instead, IGC folds its
/// constant arms. `on_all` gets the constants of all the operands together.
fn fold_with(operands: &[Shape], on_all: impl Fn(Shape) -> Shape) -> Shape {
    let all = Shape::union(operands.iter().copied());
    let count = |test: &dyn Fn(&&Shape) -> bool| operands.iter().filter(test).count();
    let whole = on_all(all & CONSTANT).when(count(&|it| !it.may_be(CONSTANT)) == 0);
    let has_one_choice = count(&|it| it.may_be(ANY_ARM)) == 1 && count(&|it| !it.may_be(CONSTANT.or_arm())) == 0;
    whole | (on_all((all & CONSTANT) | all.arms()).as_arm() | CHOICE).when(has_one_choice)
}

/// For an operation that can give any number.
fn fold(operands: &[Shape]) -> Shape {
    fold_with(operands, |all| FOLDED | MINUS_ZERO.when(all.may_be(NEGATIVE)))
}

/// For one that makes no negative number from positive ones, and nothing but zeros from zeros.
fn fold_tamely(operands: &[Shape]) -> Shape {
    fold_with(operands, |all| match all {
        _ if !all.may_be(CONSTANT - ANY_ZERO) => all | ZERO,
        _ if !all.may_be(NEGATIVE) => CONSTANT - NEGATIVE,
        _ => CONSTANT,
    })
}

/// Bits that are not all zero can be any number of another type.
pub fn reinterpreted(bits: Shape) -> Shape {
    let numbers = |constants: Shape| FOLDED.when(constants.may_be(CONSTANT - ZERO));
    bits | numbers(bits) | numbers(bits.arms()).as_arm()
}

fn sum([left, right]: [Shape; 2]) -> Shape {
    let both = left | right;
    // Only two negative zeros add up to one.
    let are_minus_zero = left.may_be(MINUS_ZERO.or_arm()) && right.may_be(MINUS_ZERO.or_arm());
    let unchanged = left.when(right.may_be(ANY_ZERO)) | right.when(left.may_be(ANY_ZERO));
    (fold_tamely(&[left, right]) - MINUS_ZERO.or_arm().when(!are_minus_zero))
        | (unchanged - CONSTANT - ANY_ARM - SIMPLE)
        | OFFSET.when(both.may_be(CONSTANT - ANY_ZERO))
        | COMPLEMENT.when(both.may_be(UNIT))
        | SUM_OF_PRODUCT.when(both.may_be(PRODUCT))
}

/// What is left of a product if IGC can do without the multiplication.
fn folded_product(left: Shape, right: Shape) -> Shape {
    let times = |value: Shape, factor: Shape| {
        let kept = value.when(factor.may_be(ONE)) | value.negated().when(factor.may_be(MINUS_ONE));
        // `x * (c ? 1 : -1)` becomes `c ? x : -x`.
        kept | (CHOICE | NEGATION).when(factor.arms().may_be(MINUS_ONE))
    };
    fold_tamely(&[left, right]) | times(left, right) | times(right, left)
}

fn product(left: Shape, right: Shape) -> Shape {
    let both = left | right;
    PRODUCT
        | folded_product(left, right)
        | (both & NEGATION)
        | WEIGHTED.when(both.may_be(COMPLEMENT))
        | NARROWED_PRODUCT.when(both.may_be(NARROWED))
}

fn minimum(left: Shape, right: Shape) -> Shape {
    let both = left | right;
    extremum(left, right) | AT_MOST_ONE.when(both.may_be(ONE | AT_MOST_ONE)) | CAPPED.when(both.may_be(LIMIT | CAPPED))
}

fn maximum(left: Shape, right: Shape) -> Shape {
    let both = left | right;
    extremum(left, right)
        | AT_LEAST_ZERO.when(both.may_be(ANY_ZERO | AT_LEAST_ZERO))
        | (CAPPED | CAPPED_FIRST).when(both.may_be(CAPPED))
}

fn extremum(left: Shape, right: Shape) -> Shape {
    UNKNOWN | ((left | right) & CONSTANT).when(left.may_be(CONSTANT) && right.may_be(CONSTANT))
}

fn convert(instruction: Value<'_>, value: Shape) -> Shape {
    let (from, to) = (instruction.operand(0).ty().scalar(), instruction.ty().scalar());
    let folded = fold_tamely(&[reinterpreted(value)]) - MINUS_ZERO.or_arm();
    SIMPLE
        | match (from.float_bits(), to.float_bits()) {
            (Some(from), Some(to)) if from <= to => value,
            (Some(_), Some(to)) => value | fold_tamely(&[value]) | NARROWED.when(to == 16),
            _ if from.int_bits() == Some(1) => {
                let numbers = ZERO | if instruction.is(Opcode::SiToFp) { MINUS_ONE } else { ONE };
                CHOICE | numbers.as_arm() | numbers.when(value.may_be(CONSTANT))
            }
            _ if instruction.is(Opcode::UiToFp) => folded - NEGATIVE.or_arm(),
            _ => folded,
        }
}

fn moved(instruction: Value<'_>, operands: &[Shape]) -> Shape {
    let (from, to) = (instruction.operand(0).ty().scalar(), instruction.ty().scalar());
    match instruction.opcode() {
        Some(Opcode::ZExt | Opcode::SExt) if from.int_bits() == Some(1) => {
            CHOICE | FOLDED.as_arm() | FOLDED.when(operands[0].may_be(CONSTANT))
        }
        Some(Opcode::ExtractElement) => operands[0],
        Some(Opcode::InsertElement) => operands[0] | operands[1],
        Some(Opcode::BitCast) if from != to && operands[0] != HIDDEN => reinterpreted(operands[0]) | SIMPLE,
        _ => Shape::union(operands.iter().copied()),
    }
}

fn integer(instruction: Value<'_>, operands: &[Shape]) -> Shape {
    use Opcode::*;
    let (both, opcode) = (operands[0] | operands[1], instruction.opcode());
    if matches!(opcode, Some(Add | Or | Xor)) && operands.contains(&HIDDEN) {
        return HIDDEN;
    }
    // A counter that starts at zero makes a product zero, whatever the other factor is.
    let absorbs = |index: usize| operands[index].may_be(CONSTANT) && !instruction.operand(index).is_constant();
    let is_logic = instruction.ty().scalar().int_bits() == Some(1);
    let is_absorbed = (opcode == Some(Mul) || is_logic) && (absorbs(0) || absorbs(1));
    let folded = reinterpreted(fold_tamely(operands)) - MINUS_ZERO.or_arm().when(!both.may_be(MINUS_ZERO.or_arm()));
    // Front ends pack floats into wider integers, and flip their sign bit.
    let is_packing = matches!(opcode, Some(Shl | LShr | And | Or | Xor));
    let carried = if is_packing { both - CONSTANT - ANY_ARM } else { UNKNOWN };
    folded | FOLDED.when(is_absorbed) | carried | NEGATION.when(opcode == Some(Xor) && both.may_be(MINUS_ZERO))
}
