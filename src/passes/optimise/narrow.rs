//! Computes in 32 bits what only looks as if it needed 64, as nearly every `usize` does.
//!
//! The device has no 64-bit comparison, choice or product. Each takes five to eight instructions in place of one.
//!
//! The low half of a sum, a product or a phi follows from the low halves of its operands. So a value stays *wide* only
//! if some user needs its upper half, at a place where [`Bounds`] cannot tell what that is. All others are rebuilt.

use super::{bounds::Bounds, builtins, comparisons::Shifted, loops, range::Range};
use crate::{
    ir::{Builder, Function, Map, Module, Opcode, Optimiser, Slot, Type, Use, Value},
    options::Options,
    rebuild::memory::fill,
};

const UNSIGNED: Range = Range::all_unsigned(32);
const SIGNED: Range = Range::all_signed(32);

pub fn run(module: Module<'_>, optimiser: &Optimiser, options: &Options) {
    // No code can directly follow an `invoke`, which `xe-check` refuses anyway.
    let is_plain = |function: &Function<'_>| function.blocks().all(|block| block.terminator().ty().is_void());
    for function in module.definitions().into_iter().filter(is_plain) {
        // In a function that stays a call, IGC can get the size of a group wrong.
        if !options.portable && function.is_kernel() && !function.is_used() {
            builtins::split_global_ids(function, options);
            builtins::shorten_global_ids(function, optimiser, options);
        }
        function.instructions().into_iter().for_each(expand_fill);
        loops::order_exit_tests(function, optimiser);
        let bounds = Bounds::new(function, optimiser);
        let plan = Plan::new(&bounds);
        Rewriter { plan: &plan, function, low: Map::default() }.run();
        function.instructions().into_iter().for_each(expand_saturation);
        optimiser.run(function, "early-cse,adce");
    }
}

/// A `memset` of unknown length becomes a loop in any case. If it does so now, its counter is narrowed.
fn expand_fill(call: Value<'_>) {
    if call.called_intrinsic().is_some_and(|name| name == "llvm.memset") && !call.operand(2).is_constant() {
        let (builder, alignment) = (&Builder::before(call), call.int_attribute(Slot::Parameter(0), "align"));
        let length = builder.resize(call.operand(2), builder.context().int(64), false);
        fill(builder, (call.operand(0), alignment.unwrap_or(1)), call.operand(1), length, !call.operand(3).is_zero());
        call.erase();
    }
}

/// IGC's builtins for these compute in 64 bits.
fn expand_saturation(call: Value<'_>) {
    let name = call.called_intrinsic().filter(|_| call.ty().int_bits() == Some(32)).unwrap_or_default();
    if matches!(&*name, "llvm.uadd.sat" | "llvm.usub.sat") {
        let (builder, left, right) = (Builder::before(call), call.operand(0), call.operand(1));
        let with_left = |name, other| builder.call_intrinsic(name, &[call.ty()], &[left, other]);
        call.replace_with(match &*name {
            "llvm.uadd.sat" => builder.add(with_left("llvm.umin", builder.not(right)), right),
            _ => builder.sub(with_left("llvm.umax", right), right),
        });
    }
}

fn is_long(value: Value<'_>) -> bool {
    value.ty().int_bits() == Some(64)
}

fn operands_of(user: Value<'_>) -> impl Iterator<Item = Use<'_>> {
    (0..user.operand_count()).map(move |index| Use { user, index }).filter(|&slot| is_long(used(slot)))
}

fn used(slot: Use<'_>) -> Value<'_> {
    slot.user.operand(slot.index)
}

/// How an instruction is done in 32 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// On the low halves, with a result that is the low half.
    Low,
    /// On the low halves, which are read as unsigned whatever the instruction says.
    Unsigned,
    /// See [`Shifted`].
    Shifted,
}

struct Plan<'ir> {
    /// Each after its operands, but for phis.
    instructions: Vec<Value<'ir>>,
    ranges: Map<Use<'ir>, Range>,
    forms: Map<Value<'ir>, Form>,
    shifted: Map<Value<'ir>, Shifted<'ir>>,
}

impl<'ir> Plan<'ir> {
    fn new(bounds: &Bounds<'ir>) -> Self {
        let mut instructions: Vec<_> = bounds.blocks().iter().flat_map(|block| block.instructions()).collect();
        instructions.retain(|&instruction| is_long(instruction) || operands_of(instruction).next().is_some());
        let slots = instructions.iter().copied().flat_map(operands_of);
        let ranges = slots.map(|slot| (slot, bounds.at(slot).signed(64))).collect();
        let tests = instructions.iter().copied().filter(|instruction| instruction.is(Opcode::ICmp));
        let shifted =
            tests.filter_map(|test| Some((test, Shifted::of(test, |value| bounds.before(value, test).signed(64))?)));
        let mut plan = Self { shifted: shifted.collect(), instructions, ranges, forms: Map::default() };
        plan.forms = plan.instructions.iter().filter_map(|&it| Some((it, plan.form_of(it)?))).collect();

        let mut pending = plan.instructions.clone();
        pending.retain(|instruction| !plan.forms.contains_key(instruction));
        while let Some(user) = pending.pop() {
            let needed = operands_of(user).filter(|&slot| plan.extension(slot).is_none() || is_neighbour(slot));
            for wide in needed.map(used).collect::<Vec<_>>() {
                pending.extend(plan.forms.remove(&wide).map(|_| wide));
            }
        }
        plan
    }

    fn fits(&self, slot: Use<'ir>, range: Range) -> bool {
        self.ranges[&slot].is_within(range)
    }

    /// If the low half tells the whole operand: whether that is by its sign.
    fn extension(&self, slot: Use<'ir>) -> Option<bool> {
        [UNSIGNED, SIGNED].into_iter().position(|range| self.fits(slot, range)).map(|at| at == 1)
    }

    fn form_of(&self, user: Value<'ir>) -> Option<Form> {
        use Opcode::*;
        let all_fit = |range| operands_of(user).all(|slot| self.fits(slot, range));
        let shifts_little = || self.fits(Use { user, index: 1 }, Range::all_unsigned(5));
        let is_short = |ty: Type<'_>| ty.int_bits().is_some_and(|bits| bits <= 32);
        let is_possible = match user.opcode()? {
            ICmp | SiToFp if all_fit(UNSIGNED) => return Some(Form::Unsigned),
            ICmp if !all_fit(SIGNED) => return self.shifted.contains_key(&user).then_some(Form::Shifted),
            ICmp => true,
            SiToFp => all_fit(SIGNED),
            UiToFp => all_fit(UNSIGNED),
            Trunc => is_short(user.ty()),
            Switch => {
                let is_small = |case: Value<'_>| case.as_unsigned().is_some_and(|it| it <= u32::MAX.into());
                all_fit(UNSIGNED) && user.switch_cases().into_iter().all(|(case, _)| is_small(case))
            }
            _ if !is_long(user) => false,
            ZExt | SExt => is_short(user.operand(0).ty()),
            Add | Sub | Mul | And | Or | Xor | Select | Phi => true,
            Shl => shifts_little(),
            LShr => all_fit(UNSIGNED) && shifts_little(),
            AShr => all_fit(SIGNED) && shifts_little(),
            UDiv | URem => all_fit(UNSIGNED),
            // The least number divided by -1 would overflow.
            SDiv | SRem => all_fit(Range { least: SIGNED.least + 1, ..SIGNED }),
            _ => match &*user.called_intrinsic()? {
                "llvm.umin" | "llvm.umax" | "llvm.usub.sat" => all_fit(UNSIGNED),
                "llvm.smin" | "llvm.smax" => all_fit(SIGNED),
                _ => false,
            },
        };
        is_possible.then_some(Form::Low)
    }
}

/// Whether this indexes memory with a sum of a constant. IGC merges such accesses, if it sees that the sum cannot wrap.
fn is_neighbour(slot: Use<'_>) -> bool {
    slot.user.is(Opcode::Gep) && used(slot).is(Opcode::Add) && used(slot).operand(1).is_constant()
}

/// Builds the narrow code beside the wide, and makes the users take it. What is then dead is left for LLVM.
struct Rewriter<'a, 'ir> {
    plan: &'a Plan<'ir>,
    function: Function<'ir>,
    low: Map<Value<'ir>, Value<'ir>>,
}

impl<'ir> Rewriter<'_, 'ir> {
    fn run(&mut self) {
        let plan = self.plan;
        let (rebuilt, kept): (Vec<_>, Vec<_>) = plan.instructions.iter().partition(|it| plan.forms.contains_key(it));
        for &old in rebuilt.iter().filter(|&&it| is_long(it)) {
            let builder = Builder::before(old);
            let new = if old.is(Opcode::Phi) { builder.phi(self.word()) } else { self.rebuild(&builder, old) };
            self.low.insert(old, new);
        }
        // The old operands have to stay in place for as long as anything is built from them.
        let results: Vec<_> = rebuilt.iter().filter(|&&it| !is_long(it)).map(|&old| (old, self.last(old))).collect();
        for &phi in rebuilt.iter().filter(|it| it.is(Opcode::Phi)) {
            let incoming: Vec<_> = operands_of(phi).map(|slot| self.low(used(slot))).collect();
            incoming.into_iter().zip(0..).for_each(|(it, at)| self.low[&phi].add_incoming(it, phi.incoming_block(at)));
        }
        let mut extended = Map::default();
        for slot in kept.into_iter().flat_map(operands_of) {
            let value = used(slot);
            let Some(is_signed) = plan.extension(slot).filter(|_| plan.forms.contains_key(&value)) else { continue };
            let low = self.low[&value];
            let block =
                if slot.user.is(Opcode::Phi) { slot.user.incoming_block(slot.index) } else { slot.user.block() };
            // A phi that lists a block twice must have the same value for it both times.
            let new = extended.entry((slot.user, block, value));
            let new = *new.or_insert_with(|| Builder::for_use(slot).resize(low, value.ty(), is_signed));
            slot.user.set_operand(slot.index, new);
        }
        // One result may be another's old instruction, so none is erased until all are replaced.
        let mut replaced: Map<_, Value<'ir>> = Map::default();
        for &(old, new) in results.iter().filter(|(old, _)| !old.is_terminator()) {
            let new = *replaced.get(&new).unwrap_or(&new);
            old.replace_uses_with(new);
            replaced.insert(old, new);
        }
        for (old, new) in results {
            // What a phi takes from this block was extended between the two.
            if old.is_terminator() {
                Builder::before(old).insert(new.detach());
            }
            old.erase();
        }
    }

    fn word(&self) -> Type<'ir> {
        self.function.ty().context().int(32)
    }

    fn after(&self, value: Value<'ir>) -> Builder<'ir> {
        if value.is_constant() { Builder::before(self.function.after_allocas()) } else { Builder::after(value) }
    }

    fn low(&mut self, value: Value<'ir>) -> Value<'ir> {
        let known = self.low.get(&value).copied();
        let low = known.unwrap_or_else(|| self.after(value).resize(value, self.word(), false));
        self.low.insert(value, low);
        low
    }

    /// For an instruction with a 64-bit result.
    fn rebuild(&mut self, builder: &Builder<'ir>, old: Value<'ir>) -> Value<'ir> {
        let operands: Vec<_> = operands_of(old).map(|slot| self.low(used(slot))).collect();
        match old.opcode().expect("an instruction") {
            opcode @ (Opcode::ZExt | Opcode::SExt) => {
                builder.resize(old.operand(0), self.word(), opcode == Opcode::SExt)
            }
            Opcode::Select => builder.select(old.operand(0), operands[0], operands[1]),
            Opcode::Call => builder.call_intrinsic(&old.called_intrinsic().expect("a name"), &[self.word()], &operands),
            opcode => builder.binary(opcode, operands[0], operands[1]),
        }
    }

    /// For one that only has 64-bit operands.
    fn last(&mut self, old: Value<'ir>) -> Value<'ir> {
        let (builder, form) = (Builder::before(old), self.plan.forms[&old]);
        if form == Form::Shifted {
            let shifted = &self.plan.shifted[&old];
            return shifted.build(&builder, self.low(shifted.own));
        }
        let operands: Vec<_> = operands_of(old).map(|slot| self.low(used(slot))).collect();
        match old.opcode().expect("an instruction") {
            Opcode::ICmp => {
                let predicate =
                    if form == Form::Unsigned { old.int_predicate().unsigned() } else { old.int_predicate() };
                builder.compare(predicate, operands[0], operands[1])
            }
            Opcode::Switch => {
                let cases: Vec<_> = old.switch_cases().into_iter().map(|(case, to)| (self.low(case), to)).collect();
                let new = builder.switch(operands[0], old.successors()[0], &cases);
                new.copy_flags_and_metadata(old);
                new
            }
            Opcode::Trunc => builder.resize(operands[0], old.ty(), false),
            Opcode::SiToFp if form == Form::Low => builder.cast(Opcode::SiToFp, operands[0], old.ty()),
            _ => builder.cast(Opcode::UiToFp, operands[0], old.ty()),
        }
    }
}
