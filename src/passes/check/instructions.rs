//! Rules for instructions other than calls of functions, and for the constants in them.

use super::{Finding, error, refuse};
use crate::{
    analysis::control_flow::Loops,
    ir::{Map, Opcode, Set, Space, Type, TypeKind, Value},
    options::Options,
    target::{legal, mangling::demangle},
};

/// SPIR-V's Input storage class, in which front ends put the `__spirv_BuiltIn` variables.
const INPUT: Space = Space(7);

/// Intrinsics that `xe-legalize` rewrites, but that are no fault in a module that has not been through it.
const STOCK_INTRINSICS: &str = "assume expect experimental.noalias.scope.decl \
    memset fshl fshr bswap scmp ucmp vector.reduce.add sin cos exp exp2 log log2 log10 pow";

pub fn check<'ir>(instruction: Value<'ir>, loops: &Loops<'ir>, options: &Options) -> Option<Finding> {
    check_alloca(instruction, loops)
        .or_else(|| check_atomic(instruction))
        .or_else(|| check_legal(instruction))
        .or_else(|| check_double(instruction, options))
        .or_else(|| check_spaces(instruction))
        .or_else(|| check_write(instruction))
}

/// The operands, without the function that a call calls.
pub fn data_operands(instruction: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    instruction.operands().take(instruction.operand_count() - usize::from(instruction.is_call_site()))
}

fn check_legal(instruction: Value<'_>) -> Option<Finding> {
    let obstacle = legal::obstacle(instruction);
    let intrinsic = obstacle.as_ref().and_then(|_| instruction.called_intrinsic());
    let is_stock = |name: String| STOCK_INTRINSICS.split(' ').any(|stock| name.strip_prefix("llvm.") == Some(stock));
    refuse(if intrinsic.is_some_and(is_stock) { legal::type_obstacle(instruction.called_type()) } else { obstacle })
}

fn check_alloca<'ir>(alloca: Value<'ir>, loops: &Loops<'ir>) -> Option<Finding> {
    const DYNAMIC: &str = "the device has no dynamic alloca";
    alloca.is(Opcode::Alloca).then_some(())?;
    match alloca.operand(0).as_unsigned() {
        None => error(
            format!("{DYNAMIC}, and the size of this one is known only at run time"),
            "use an array of the largest size that is needed",
        ),
        Some(1) if alloca.ty().space() != Some(Space::PRIVATE) => {
            error("an alloca must be in private memory", "allocate in address space 0, or use a global variable")
        }
        // The writer moves it to the entry, which is right unless a slot outlives its trip.
        Some(1) if !alloca.is_static_alloca() && loops.contains(alloca.block()) && address_is_kept(alloca) => error(
            format!("{DYNAMIC}, so every trip of this loop would get the same slot"),
            "allocate in the entry block",
        ),
        Some(1) => None,
        Some(_) => error("the back end cannot take an alloca with a count", "allocate one array, or run `xe-legalize`"),
    }
}

/// Whether a pointer, or one derived from it, goes into memory or a phi.
fn address_is_kept(pointer: Value<'_>) -> bool {
    let (mut pending, mut seen) = (vec![pointer], Set::default());
    while let Some(pointer) = pending.pop() {
        for slot in pointer.uses() {
            match slot.user.opcode() {
                Some(Opcode::Phi) => return true,
                Some(Opcode::Store) if slot.index == 0 => return true,
                Some(Opcode::Gep | Opcode::AddrSpaceCast | Opcode::Select) if seen.insert(slot.user) => {
                    pending.push(slot.user)
                }
                _ => {}
            }
        }
    }
    false
}

/// LLVM's back end and IGC get only these right: the classic operations on 32 and 64 bits of integer.
fn check_atomic(atomic: Value<'_>) -> Option<Finding> {
    const RIGHT: &[&str] = &["xchg", "add", "sub", "and", "or", "xor", "min", "max", "umin", "umax"];
    atomic.ordering()?;
    let problem = match atomic.opcode()? {
        Opcode::Fence => "this fence would be dropped".to_owned(),
        Opcode::Load | Opcode::Store => format!("this atomic {} would become a plain one", atomic.opcode_name()),
        opcode => {
            let operation = if opcode == Opcode::CmpXchg { "cmpxchg".to_owned() } else { atomic.rmw_operation() };
            let is_right = match atomic.accessed_type().kind() {
                TypeKind::Int(32 | 64) => opcode == Opcode::CmpXchg || RIGHT.contains(&operation.as_str()),
                kind => kind == TypeKind::Float && operation == "xchg",
            };
            (!is_right).then(|| format!("the device has no atomic `{operation}` on `{}`", atomic.accessed_type()))?
        }
    };
    error(problem, "run `xe-lower-atomics` first, or the whole pipeline")
}

/// IGC refuses even a copy of a `double`.
fn check_double(instruction: Value<'_>, options: &Options) -> Option<Finding> {
    (!options.capabilities().fp64).then_some(())?;
    let mut values = [instruction].into_iter().chain(instruction.operands());
    values.find(|value| value.ty().scalar().kind() == TypeKind::Double)?;
    let emulation = match options.capabilities().emulates_fp64 {
        true => "pass `--emulate-fp64`, which is slow",
        false => "`--emulate-fp64` works only on Arc A-series",
    };
    error(
        format!("`double` needs fp64, which {} does not have", options.target_name()),
        format!(
            "compute in `float` (in C, write literals as `1.0f`), or choose a device that has it, such as pvc; {emulation}"
        ),
    )
}

pub fn check_spaces_in(ty: Type<'_>) -> Option<Finding> {
    let space = ty.space().filter(|&space| space.0 > Space::GENERIC.0 && space != INPUT)?;
    error(
        format!("the device has no address space {}", space.0),
        "use 0 (private), 1 (global), 2 (constant), 3 (local) or 4 (generic)",
    )
}

/// For an instruction or a constant expression.
fn check_spaces(value: Value<'_>) -> Option<Finding> {
    let mut types = [value.ty()].into_iter().chain(value.operands().map(Value::ty));
    types.find_map(check_spaces_in).or_else(|| {
        let source = value.is(Opcode::AddrSpaceCast).then(|| value.operand(0)).filter(|source| !source.is_zero())?;
        let (from, to) = (source.ty().space()?, value.ty().space()?);
        (!from.can_cast_to(to) && from != INPUT).then_some(())?;
        error(
            format!("illegal address space cast from {from} to {to} memory"),
            "a pointer can only be cast between generic and private, global or local; copy the data instead",
        )
    })
}

fn check_write(instruction: Value<'_>) -> Option<Finding> {
    let target = match instruction.opcode()? {
        Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg => instruction.address()?,
        Opcode::Call if instruction.called_intrinsic()?.starts_with("llvm.mem") => instruction.operand(0),
        _ => return None,
    };
    (target.ty().space()? == Space::CONSTANT).then_some(())?;
    error("this writes to constant memory", "put the data in global memory")
}

/// Checks constants, each part of them once however many instructions share it.
#[derive(Default)]
pub struct Constants<'ir> {
    /// The part that is at fault, in each constant that has been seen.
    faults: Map<Value<'ir>, Value<'ir>>,
}

impl<'ir> Constants<'ir> {
    pub fn check(&mut self, constant: Value<'ir>) -> Option<Finding> {
        (constant.is_compound_constant() || constant.is_global_symbol()).then_some(())?;
        let sound = constant.ty().context().int(1).zero();
        let fault = constant.rewrite_constant(&mut self.faults, |part, inner| {
            let own = check_constant(part).map(|_| part);
            inner.iter().copied().find(|&fault| fault != sound).or(own).unwrap_or(sound)
        });
        check_constant(fault)
    }
}

fn check_constant(constant: Value<'_>) -> Option<Finding> {
    let Some(function) = constant.as_function() else {
        return constant.is_constant_expression().then(|| check_spaces(constant))?;
    };
    // A block of OpenCL C holds the address of its code, which is written as null.
    let name = Some(function.name()).filter(|name| !name.contains("_block_invoke"))?;
    error(
        format!("the address of the function `{}` is used, and the device has no function pointers", demangle(&name)),
        "pass a number that stands for the function, and call it directly",
    )
}
