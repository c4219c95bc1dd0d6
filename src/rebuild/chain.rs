//! Replaces values with ones of another type, and rebuilds all that depends on them.
//!
//! A replacement stands for the same value in another form: a pointer in another address space, the same bits as
//! another type, or an integer with spare high bits. Three kinds of user follow from that:
//! - *Carriers* (phis, selects, GEPs, …) pass the value on, and take the new form if all their inputs have it.
//! - *Sinks* (addresses, pointer comparisons, casts) take the new form and keep their result.
//! - All others could tell the forms apart, and get the value cast back.
//!
//! A cycle of phis can change only as a whole. So every carrier that a replacement reaches is first assumed to
//! change, and the ones with an input that does not are then struck off, along with what depended on them.

use super::{
    CannotRebuild,
    instruction::{self, Plan, replaceable_operands},
};
use crate::{
    analysis::accesses::{Address, addresses},
    ir::{Builder, Map, Opcode, Space, Type, Use, Value},
};

/// Replaces each `(old, new)`. `old` is an instruction or an argument, and stays for the caller to erase.
/// Gives whether anything changed. After `Err`, nothing has.
pub fn replace<'ir>(replacements: &[(Value<'ir>, Value<'ir>)]) -> Result<bool, CannotRebuild> {
    let mut chain = Chain {
        roots: replacements.iter().copied().collect(),
        new_types: replacements.iter().map(|&(old, new)| (old, new.ty())).collect(),
        values: replacements.iter().map(|&(old, _)| old).collect(),
    };
    chain.assume_carriers_change();
    chain.strike_off_mixed_carriers();
    chain.rewrite()
}

struct Chain<'ir> {
    roots: Map<Value<'ir>, Value<'ir>>,
    new_types: Map<Value<'ir>, Type<'ir>>,
    /// The keys of `new_types` in a fixed order.
    values: Vec<Value<'ir>>,
}

/// An instruction to rebuild: which operands take the new form, and what comes of that.
struct Rebuild<'ir> {
    user: Value<'ir>,
    old_types: Vec<Type<'ir>>,
    types: Vec<Type<'ir>>,
    plan: Plan<'ir>,
}

/// The operands that an instruction passes on, or compares. They change together or not at all.
fn carried_operands(user: Value<'_>, form: Type<'_>) -> std::ops::Range<usize> {
    use Opcode::*;
    match (user.opcode(), form.space().is_some()) {
        (Some(Phi), _) => 0..user.operand_count(),
        (Some(Select), _) => 1..3,
        (Some(Freeze), _) | (Some(Gep | BitCast | ExtractElement), true) => 0..1,
        (Some(InsertElement | ShuffleVector | ICmp), true) => 0..2,
        (Some(Call), true) if user.called_intrinsic().is_some_and(|name| name == "llvm.ptrmask") => 0..1,
        _ => 0..0,
    }
}

/// `ty` in the form that another value has taken.
fn in_form<'ir>(ty: Type<'ir>, form: Type<'ir>) -> Type<'ir> {
    form.space().filter(|_| ty.space().is_some()).map_or(form, |space| ty.in_space(space))
}

/// Whether a constant operand of `user` exists in the type `to`.
fn adapts(constant: Value<'_>, to: Type<'_>, user: Value<'_>) -> bool {
    // IGC tags a null local or private pointer on its way back to generic, and it is then no longer null.
    let null_survives = !matches!(to.space(), Some(Space::LOCAL | Space::PRIVATE)) || user.is(Opcode::ICmp);
    constant.is_undefined()
        || (constant.is_zero() && null_survives)
        || (constant.is_constant_expression() && constant.is(Opcode::AddrSpaceCast) && constant.operand(0).ty() == to)
        || (constant.constant_words().is_some() && can_convert(to, constant.ty()))
}

fn adapted<'ir>(builder: &Builder<'ir>, constant: Value<'ir>, to: Type<'ir>) -> Value<'ir> {
    match constant {
        _ if constant.is_undefined() => to.undef(),
        _ if constant.is_zero() => to.zero(),
        _ if constant.is_constant_expression() => constant.operand(0),
        _ => convert(builder, constant, to),
    }
}

/// Whether a value in the form `from` can be cast back to `to`.
fn can_convert(from: Type<'_>, to: Type<'_>) -> bool {
    match (from.space(), to.space()) {
        (Some(own), Some(other)) => {
            from.lanes() == to.lanes() && (own.can_cast_to(other) || (own, other) == (Space::CONSTANT, Space::GENERIC))
        }
        _ if from.int_bits().is_some() && to.int_bits().is_some() => from.int_bits() > to.int_bits(),
        _ => from.primitive_bits().is_some() && from.primitive_bits() == to.primitive_bits(),
    }
}

fn convert<'ir>(builder: &Builder<'ir>, value: Value<'ir>, to: Type<'ir>) -> Value<'ir> {
    match to.space() {
        Some(Space::GENERIC) => to_generic(builder, value),
        Some(space) => builder.cast_to_space(value, space),
        None if value.ty().int_bits().is_some() && to.int_bits().is_some() => builder.resize(value, to, false),
        None => builder.reinterpret(value, to),
    }
}

/// SPIR-V has no cast from constant to generic. On Intel's devices constant memory is global memory, so such a
/// pointer goes there through an integer.
pub fn to_generic<'ir>(builder: &Builder<'ir>, mut pointer: Value<'ir>) -> Value<'ir> {
    if pointer.ty().space() == Some(Space::CONSTANT) {
        pointer = builder.reinterpret(pointer, pointer.ty().in_space(Space::GLOBAL));
    }
    builder.cast_to_space(pointer, Space::GENERIC)
}

impl<'ir> Chain<'ir> {
    /// The uses that the replacement concerns. The new value may itself be a cast of the old one.
    fn uses_of(&self, value: Value<'ir>) -> Vec<Use<'ir>> {
        let mut uses = value.uses();
        uses.retain(|slot| self.roots.get(&value) != Some(&slot.user));
        uses
    }

    fn assume_carriers_change(&mut self) {
        let mut next = 0;
        while let Some(&value) = self.values.get(next) {
            next += 1;
            let form = self.new_types[&value];
            for Use { user, index } in self.uses_of(value) {
                if carried_operands(user, form).contains(&index)
                    && !user.is(Opcode::ICmp)
                    && !self.new_types.contains_key(&user)
                {
                    self.new_types.insert(user, in_form(user.ty(), form));
                    self.values.push(user);
                }
            }
        }
    }

    fn strike_off_mixed_carriers(&mut self) {
        let is_mixed = |value: &Value<'ir>| {
            !self.roots.contains_key(value) && self.carrier(*value, self.new_types[value]).is_none()
        };
        let mut mixed: Vec<_> = self.values.iter().copied().filter(is_mixed).collect();
        while let Some(value) = mixed.pop() {
            if let Some(form) = self.new_types.remove(&value) {
                let carries = |slot: &Use<'ir>| carried_operands(slot.user, form).contains(&slot.index);
                let users = value.uses().into_iter().filter(carries).map(|slot| slot.user);
                mixed.extend(users.filter(|user| !self.roots.contains_key(user)));
            }
        }
        self.values.retain(|value| self.new_types.contains_key(value));
    }

    /// How `user` is rebuilt when `new_type` gives the types of the operands that change.
    fn rebuild(user: Value<'ir>, new_type: impl Fn(usize, Value<'ir>) -> Option<Type<'ir>>) -> Option<Rebuild<'ir>> {
        let operands = replaceable_operands(user);
        let old_types: Vec<_> = operands.iter().map(|operand| operand.ty()).collect();
        let types: Vec<_> =
            operands.iter().enumerate().map(|(at, &operand)| new_type(at, operand).unwrap_or(operand.ty())).collect();
        let plan = instruction::plan(user, &operands, &types).ok().filter(|_| types != old_types)?;
        Some(Rebuild { user, old_types, types, plan })
    }

    /// A carrier or a comparison in the new form, if every value that it takes in has that form.
    fn carrier(&self, user: Value<'ir>, form: Type<'ir>) -> Option<Rebuild<'ir>> {
        let carried = carried_operands(user, form);
        let has_form = |operand: Value<'ir>| match (self.new_types.get(&operand), in_form(operand.ty(), form)) {
            (Some(&own), wanted) => own == wanted,
            (None, wanted) => adapts(operand, wanted, user),
        };
        carried.clone().all(|index| has_form(user.operand(index))).then_some(())?;
        Self::rebuild(user, |index, operand| carried.contains(&index).then(|| in_form(operand.ty(), form)))
    }

    /// A user that keeps its result type, with the operands that it can take in their new form.
    fn sink(&self, user: Value<'ir>, form: Type<'ir>) -> Option<Rebuild<'ir>> {
        let addresses = addresses(user);
        let takes = |index: usize, new: &Type<'ir>| match user.opcode() {
            Some(Opcode::AddrSpaceCast) => true,
            Some(Opcode::BitCast) => {
                new.primitive_bits().is_some() && new.primitive_bits() == user.ty().primitive_bits()
            }
            _ => addresses.iter().any(|address: &Address| address.index == index && address.can_be_in(new.space())),
        };
        let rebuild = match user.opcode()? {
            Opcode::ICmp if form.space().is_some() => self.carrier(user, form),
            _ if user.is_terminator() => None,
            _ => Self::rebuild(user, |index, operand| {
                self.new_types.get(&operand).copied().filter(|new| takes(index, new))
            }),
        };
        rebuild.filter(|rebuild| [Plan::UseOperand, Plan::Retype(user.ty())].contains(&rebuild.plan))
    }

    fn rewrite(self) -> Result<bool, CannotRebuild> {
        // Decide everything while the old types are still there to be read.
        let (mut rebuilds, mut decided, mut cast_backs) = (Vec::new(), Map::default(), Vec::new());
        for &value in &self.values {
            let form = self.new_types[&value];
            let mut unchanged = self.uses_of(value);
            unchanged.retain(|&Use { user, index }| {
                let position = *decided.entry(user).or_insert_with(|| {
                    let own_form = self.new_types.get(&user).filter(|_| !self.roots.contains_key(&user));
                    rebuilds.push(own_form.map_or_else(|| self.sink(user, form), |&own| self.carrier(user, own))?);
                    Some(rebuilds.len() - 1)
                });
                position.is_none_or(|position| rebuilds[position].types.get(index) != Some(&form))
            });
            let new = self.roots.get(&value).copied().unwrap_or(value);
            let is_its_own_cast_back =
                value != new && value.opcode().is_some_and(Opcode::is_cast) && value.operand(0) == new;
            if unchanged.is_empty() || is_its_own_cast_back {
                continue;
            }
            if !can_convert(form, value.ty()) || new.is_terminator() {
                let (user, old) = (unchanged[0].user.opcode_name(), value.ty());
                return Err(CannotRebuild(format!(
                    "a `{user}` needs the type `{old}`, and `{form}` cannot be cast to that"
                )));
            }
            cast_backs.push((new, value.ty(), unchanged));
        }

        let changed = !rebuilds.is_empty() || !cast_backs.is_empty();
        self.apply(rebuilds, cast_backs);
        Ok(changed)
    }

    fn apply(&self, rebuilds: Vec<Rebuild<'ir>>, cast_backs: Vec<(Value<'ir>, Type<'ir>, Vec<Use<'ir>>)>) {
        for (value, &ty) in
            self.values.iter().filter(|value| !self.roots.contains_key(value)).map(|it| (it, &self.new_types[it]))
        {
            value.set_type(ty);
        }
        for (value, old_type, uses) in cast_backs {
            let builder = if value.is_constant() { Builder::for_use(uses[0]) } else { Builder::after(value) };
            let cast = convert(&builder, value, old_type);
            uses.iter().for_each(|slot| slot.user.set_operand(slot.index, cast));
        }
        let mut needless_casts = Vec::new();
        for Rebuild { user, old_types, types, plan } in rebuilds {
            let builder = Builder::before(user);
            let in_new_form = |(operand, ty): (Value<'ir>, Type<'ir>)| match self.roots.get(&operand) {
                _ if operand.ty() == ty => operand,
                Some(&new) => new,
                None => adapted(&builder, operand, ty),
            };
            let operands: Vec<_> = replaceable_operands(user).into_iter().zip(types).map(in_new_form).collect();
            match plan {
                Plan::Retype(result) => instruction::apply(user, &old_types, &operands, result),
                Plan::UseOperand => {
                    user.set_operand(0, operands[0]);
                    needless_casts.push(user);
                }
            }
        }
        // A root's replacement may be one of these, so they go last. Only unreachable code makes a cycle of them.
        for cast in needless_casts {
            cast.replace_uses_with(if cast.operand(0) == cast { cast.ty().poison() } else { cast.operand(0) });
            cast.erase();
        }
    }
}
