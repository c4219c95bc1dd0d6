//! One instruction on new operands. [`plan`] derives the result type and changes nothing; [`apply`] rewrites.

use super::CannotRebuild;
use crate::ir::{Builder, Function, Opcode, Slot, Type, TypeKind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan<'ir> {
    /// The same operation, with this result type.
    Retype(Type<'ir>),
    /// A cast whose new operand has the result type already.
    UseOperand,
}

/// The operands that can be replaced: for a call its arguments, without the callee and the bundles.
pub fn replaceable_operands(instruction: Value<'_>) -> Vec<Value<'_>> {
    if instruction.is_call_site() { instruction.arguments() } else { instruction.operands().collect() }
}

/// What `instruction` becomes when operand `i` is `operands[i]` and has the type `types[i]`.
pub fn plan<'ir>(
    instruction: Value<'ir>,
    operands: &[Value<'ir>],
    types: &[Type<'ir>],
) -> Result<Plan<'ir>, CannotRebuild> {
    let refuse = |why: String| CannotRebuild(format!("cannot rebuild `{}`: {why}", instruction.opcode_name()));
    let old_types: Vec<_> = replaceable_operands(instruction).iter().map(|operand| operand.ty()).collect();
    if types.len() != old_types.len() {
        return Err(refuse(format!("it takes {} operands, not {}", old_types.len(), types.len())));
    }
    let opcode = instruction.opcode().expect("an instruction");
    let result = match opcode {
        _ if opcode.is_cast() && types == old_types => Some(instruction.ty()),
        _ if opcode.is_cast() => match cast_result(instruction, types[0]) {
            Some(result) if result == types[0] && opcode != Opcode::BitCast => return Ok(Plan::UseOperand),
            result => result,
        },
        Opcode::Gep => gep_result(instruction, operands, types),
        Opcode::Call | Opcode::Invoke => match instruction.callee().filter(|callee| callee.is_intrinsic()) {
            Some(_) if instruction.parent().is_none() => {
                return Err(refuse("the intrinsic call is in no module".into()));
            }
            Some(intrinsic) => intrinsic_result(instruction, intrinsic, operands, &old_types, types),
            None => types.starts_with(&instruction.called_type().parameters()).then(|| instruction.ty()),
        },
        _ => plain_result(instruction, opcode, types).ok_or_else(|| refuse("this opcode is not supported".into()))?,
    };
    result.map(Plan::Retype).ok_or_else(|| refuse(format!("it has no form with operands of the types {types:?}")))
}

fn is_integer(ty: Type<'_>) -> bool {
    ty.scalar().int_bits().is_some()
}

fn is_float(ty: Type<'_>) -> bool {
    ty.scalar().float_bits().is_some()
}

fn can_be_atomic(ty: Type<'_>) -> bool {
    ty.is_pointer() || ty.primitive_bits().is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
}

/// The outer `None` is for an opcode that is not supported, the inner one for types that do not fit it.
fn plain_result<'ir>(instruction: Value<'ir>, opcode: Opcode, types: &[Type<'ir>]) -> Option<Option<Type<'ir>>> {
    use Opcode::*;
    let (old, boolean) = (instruction.ty(), instruction.ty().context().int(1));
    let member = |whole: Type<'ir>| {
        let step = |ty: Type<'ir>, &index: &u32| {
            (ty.is_aggregate() && u64::from(index) < ty.member_count()).then(|| ty.member(index.into()))
        };
        instruction.member_path().iter().try_fold(whole, step)
    };
    Some(match (opcode, types) {
        (_, &[left, right]) if opcode.is_integer_binary() => (left == right && is_integer(left)).then_some(left),
        (_, &[left, right]) if opcode.is_float_binary() => (left == right && is_float(left)).then_some(left),
        (FNeg, &[ty]) => is_float(ty).then_some(ty),
        (Freeze, &[ty]) => Some(ty),
        (ICmp, &[left, right]) => {
            (left == right && (is_integer(left) || left.space().is_some())).then(|| left.with_scalar(boolean))
        }
        (FCmp, &[left, right]) => (left == right && is_float(left)).then(|| left.with_scalar(boolean)),
        (Select, &[condition, left, right]) => {
            (left == right && [boolean, left.with_scalar(boolean)].contains(&condition)).then_some(left)
        }
        (Phi, _) => types.iter().all(|&ty| ty == types[0]).then(|| types.first().copied().unwrap_or(old)),
        (Alloca, &[count]) => count.int_bits().map(|_| old),
        (Load, &[address]) => address.is_pointer().then_some(old),
        (Store, &[value, address]) => {
            (address.is_pointer() && (instruction.ordering().is_none() || can_be_atomic(value))).then_some(old)
        }
        (Fence, _) => Some(old),
        (AtomicRmw, &[address, value]) => {
            let fits = match instruction.rmw_operation().as_str() {
                "xchg" => value.lanes().is_none(),
                name if name.starts_with('f') => is_float(value),
                _ => value.int_bits().is_some(),
            };
            (address.is_pointer() && fits && can_be_atomic(value)).then_some(value)
        }
        (CmpXchg, &[address, expected, new]) => {
            let fits = expected == new && can_be_atomic(new) && (new.is_pointer() || new.int_bits().is_some());
            (address.is_pointer() && fits).then(|| old.context().structure(&[new, boolean], false))
        }
        (ExtractElement, &[vector, lane]) => vector.lanes().and(lane.int_bits()).map(|_| vector.element()),
        (InsertElement, &[vector, element, lane]) => {
            vector.lanes().and(lane.int_bits()).map(|_| vector).filter(|vector| vector.element() == element)
        }
        // The mask counts lanes, so their number has to stay.
        (ShuffleVector, &[left, right]) => {
            let same_lanes = left.lanes().is_some() && left.lanes() == instruction.operand(0).ty().lanes();
            (left == right && same_lanes).then(|| old.with_scalar(left.element()))
        }
        (ExtractValue, &[whole]) => member(whole),
        (InsertValue, &[whole, part]) => (member(whole) == Some(part)).then_some(whole),
        (Ret, _) => instruction.operands().map(Value::ty).eq(types.iter().copied()).then_some(old),
        _ => return None,
    })
}

fn cast_result<'ir>(cast: Value<'ir>, operand: Type<'ir>) -> Option<Type<'ir>> {
    let (old_operand, old) = (cast.operand(0).ty(), cast.ty());
    let lane_for_lane = operand.with_scalar(old.scalar());
    let candidates = match (cast.opcode()?, operand.space(), old.space()) {
        (Opcode::AddrSpaceCast, from, to) => return (from == to || from?.can_cast_to(to?)).then_some(lane_for_lane),
        (Opcode::BitCast, Some(_), Some(_)) => vec![operand],
        (Opcode::BitCast, _, _) => {
            // The lanes grow as the operand's do. Where that cannot be, the old type may still have the right size.
            let lanes = |ty: Type<'_>| u64::from(ty.lanes().unwrap_or(1));
            let scaled = lanes(old) * lanes(operand);
            let new_lanes =
                (scaled % lanes(old_operand) == 0).then(|| (scaled / lanes(old_operand)).try_into().ok()).flatten();
            let shaped = |lanes| match lanes {
                1 if old.lanes().is_none() || operand.lanes().is_none() => old.scalar(),
                _ => old.scalar().vector(lanes),
            };
            new_lanes.map(shaped).into_iter().chain([old]).collect()
        }
        _ if lane_for_lane == operand => return Some(operand),
        _ => vec![lane_for_lane],
    };
    candidates.into_iter().find(|&result| cast.cast_is_valid(operand, result))
}

fn gep_result<'ir>(gep: Value<'ir>, operands: &[Value<'ir>], types: &[Type<'ir>]) -> Option<Type<'ir>> {
    let mut indexed = gep.element_type();
    for (index, ty) in operands.iter().zip(types).skip(2) {
        indexed = match indexed.kind() {
            TypeKind::Struct => {
                let field = index.constant_member(0).unwrap_or(*index).as_unsigned();
                indexed.member(
                    field.filter(|&field| field < indexed.member_count() && ty.scalar().int_bits() == Some(32))?,
                )
            }
            TypeKind::Array(_) | TypeKind::Vector(_) => indexed.element(),
            _ => return None,
        };
    }
    let shape = types.iter().copied().find(|ty| ty.lanes().is_some()).unwrap_or(types[0]);
    let lanes_agree = types.iter().all(|ty| ty.lanes().is_none() || ty.lanes() == shape.lanes());
    let fits = lanes_agree && types[0].space().is_some() && types[1..].iter().all(|&ty| is_integer(ty));
    fits.then(|| shape.with_scalar(types[0].scalar()))
}

/// LLVM can tell whether an intrinsic has a signature, but not derive one. So this tries the results that make
/// sense: the old one with as many lanes as the operands now have, and then with their new element types too.
fn intrinsic_result<'ir>(
    call: Value<'ir>,
    intrinsic: Function<'ir>,
    operands: &[Value<'ir>],
    old_types: &[Type<'ir>],
    types: &[Type<'ir>],
) -> Option<Type<'ir>> {
    let is_immediate = |index: usize| intrinsic.has_attribute(Slot::Parameter(index), "immarg");
    if operands.iter().enumerate().any(|(index, operand)| is_immediate(index) && !operand.is_constant()) {
        return None;
    }
    if types == old_types {
        return Some(call.ty());
    }
    let changes: Vec<_> = old_types.iter().zip(types).filter(|(old, new)| old != new).collect();
    let follow = |ty: Type<'ir>, elements_too: bool| {
        let element = changes.iter().find(|(old, _)| elements_too && old.scalar() == ty.scalar());
        let shape =
            changes.iter().find(|(old, new)| old.lanes() == ty.lanes() && new.lanes() != ty.lanes() && !ty.is_void());
        shape.map_or(ty, |(_, new)| **new).with_scalar(element.map_or(ty, |(_, new)| **new).scalar())
    };
    let candidate = |elements_too| match call.ty().kind() {
        TypeKind::Struct => {
            let fields: Vec<_> = call.ty().parts().into_iter().map(|field| follow(field, elements_too)).collect();
            call.ty().context().structure(&fields, false)
        }
        _ => follow(call.ty(), elements_too),
    };
    [candidate(false), candidate(true), call.ty()]
        .into_iter()
        .find(|result| intrinsic.has_overload(result.function(types)))
}

/// Gives `instruction` new operands, and the result type that [`plan`] derived for them.
/// `old_types` are the operands' types before, which their definitions may have lost already.
pub fn apply<'ir>(instruction: Value<'ir>, old_types: &[Type<'ir>], operands: &[Value<'ir>], result: Type<'ir>) {
    let (old_result, types): (_, Vec<_>) = (instruction.ty(), operands.iter().map(|operand| operand.ty()).collect());
    let bits = |ty: &Type<'_>| ty.scalar().primitive_bits();
    // A promise about overflow or lost bits holds in another space or on more lanes, but not in fewer bits.
    let breaks_promise =
        |(old, new)| bits(new) < bits(old) || (instruction.is(Opcode::Trunc) && bits(new) != bits(old));
    if !instruction.is(Opcode::Gep) && old_types.iter().zip(&types).any(breaks_promise) {
        instruction.drop_poison_flags();
    }
    let element_changes = |(old, new): (&Type<'ir>, &Type<'ir>)| old.scalar() != new.scalar() && new.space().is_none();
    if old_types.iter().chain([&old_result]).zip(types.iter().chain([&result])).any(element_changes) {
        ["range", "nofpclass", "fpmath", "tbaa"].iter().for_each(|kind| instruction.drop_metadata(kind));
    }
    if !result.is_pointer() {
        ["nonnull", "align", "dereferenceable", "dereferenceable_or_null"]
            .iter()
            .for_each(|kind| instruction.drop_metadata(kind));
    }

    let intrinsic = instruction.callee().filter(|callee| callee.is_intrinsic() && types != old_types);
    operands.iter().enumerate().for_each(|(index, &operand)| instruction.set_operand(index, operand));
    instruction.set_type(result);
    if let Some(intrinsic) = intrinsic {
        let overload = intrinsic.overload(result.function(&types)).expect("the plan found this overload");
        instruction.set_callee(overload.signature(), *overload);
        instruction.refit_attributes();
    } else if instruction.is(Opcode::Gep) {
        // Another field index may lead to another type.
        instruction.set_element_type(instruction.element_type());
    }
}

/// Plans and applies one new operand, which must fit and leave the result type as it is.
pub fn replace_operand<'ir>(instruction: Value<'ir>, index: usize, operand: Value<'ir>) {
    let mut operands = replaceable_operands(instruction);
    let old_types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
    operands[index] = operand;
    apply(instruction, &old_types, &operands, instruction.ty());
}

/// Builds a copy of an instruction on other operands, with the flags and the metadata that still hold.
pub fn rebuilt<'ir>(builder: &Builder<'ir>, model: Value<'ir>, operands: &[Value<'ir>], ty: Type<'ir>) -> Value<'ir> {
    let copy = model.clone_instruction();
    apply(copy, &model.operands().map(Value::ty).collect::<Vec<_>>(), operands, ty);
    builder.insert(copy)
}
