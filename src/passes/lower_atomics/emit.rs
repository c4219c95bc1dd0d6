//! Builds each strategy from relaxed messages. The caller adds the fences that the order asks for.

use super::{
    arithmetic::{new_value, same_bits},
    strategy::{Access, Request, Strategy, Target, choose},
};
use crate::{
    ir::{Builder, Opcode, Ordering, RmwOp, Space, Type, Value},
    target::{
        genisa::builtin::LOCAL_LOCK,
        scope::Scope,
        spirv::{self, Memories},
    },
};

#[derive(Clone)]
pub struct Atomic<'ir> {
    pub request: Request,
    pub ty: Type<'ir>,
    pub address: Value<'ir>,
    pub alignment: u64,
    /// None for a load; the expected and the new value for a compare-exchange; else one.
    pub operands: Vec<Value<'ir>>,
    pub is_volatile: bool,
}

/// Where a narrow value lies in the aligned 32-bit word around it. The device is little-endian.
struct Field<'ir> {
    word_address: Value<'ir>,
    shift: Value<'ir>,
    /// The bits of the word that belong to the value's neighbours.
    neighbours: Value<'ir>,
}

pub struct Emitter<'a, 'ir> {
    pub builder: &'a Builder<'ir>,
    pub target: Target,
}

impl<'ir> Emitter<'_, 'ir> {
    /// Does the atomic, and gives the old value, which a store need not have.
    pub fn atomic(&self, atomic: &Atomic<'ir>) -> Option<Value<'ir>> {
        let old = match choose(atomic.request, self.target).0 {
            Strategy::Plain => self.plain(atomic),
            Strategy::Native => self.native(atomic),
            Strategy::NativeOnWord => Some(self.native_on_word(atomic)),
            Strategy::Loop => Some(self.exchange_loop(atomic)),
            Strategy::LoopOnWord => Some(self.exchange_loop_on_word(atomic)),
            Strategy::Lock => self.under_lock(atomic),
            Strategy::Dispatch => self.dispatch(atomic),
        };
        old.filter(|_| atomic.request.access != Access::Store)
    }

    fn plain(&self, atomic: &Atomic<'ir>) -> Option<Value<'ir>> {
        let (builder, access) = (self.builder, atomic.request.access);
        let as_asked = |access: Value<'ir>| access.aligned(atomic.alignment).volatile(atomic.is_volatile);
        if access == Access::Store {
            as_asked(builder.store(atomic.operands[0], atomic.address));
            return None;
        }
        let old = as_asked(builder.load(atomic.ty, atomic.address));
        if access != Access::Load {
            as_asked(builder.store(new_value(builder, access, old, &atomic.operands), atomic.address));
        }
        Some(old)
    }

    fn native(&self, atomic: &Atomic<'ir>) -> Option<Value<'ir>> {
        let (builder, request) = (self.builder, atomic.request);
        let carrier = if request.computes_on_floats() { atomic.ty } else { builder.context().int(request.bits) };
        let operands: Vec<_> = atomic.operands.iter().map(|&operand| builder.reinterpret(operand, carrier)).collect();
        let old = self.message(request, atomic.address, &operands);
        (request.access != Access::Store).then(|| builder.reinterpret(old, atomic.ty))
    }

    /// One message that the target has. The operands are integers unless it computes on floats.
    fn message(&self, request: Request, address: Value<'ir>, operands: &[Value<'ir>]) -> Value<'ir> {
        let builder = self.builder;
        if self.target.portable {
            let name = match request.access {
                Access::Load => "Load",
                Access::Store => "Store",
                Access::CompareExchange => "CompareExchange",
                Access::Update(op) => {
                    spirv::ATOMIC_OPERATIONS.iter().find(|row| row.0 == op).expect("a standard one").1
                }
            };
            let new_value_first: Vec<_> = operands.iter().rev().copied().collect();
            return spirv::relaxed_atomic(builder, name, request.bits, address, &new_value_first);
        }
        let builtin = request.builtin().expect("a message that the device has");
        let ty = builtin.value_type(builder.context());
        let mut arguments = vec![address];
        match request.access {
            Access::Load => arguments.push(ty.zero()),
            Access::Update(RmwOp::FSub) => arguments.push(builder.float_negate(operands[0])),
            _ => arguments.extend(operands),
        }
        builder.call_builtin(&builtin.to_string(), ty, &arguments, &[])
    }

    fn integer_message(&self, access: Access, bits: u32, address: Value<'ir>, operands: &[Value<'ir>]) -> Value<'ir> {
        let space = address.ty().space().expect("an address");
        self.message(Request { access, bits, is_plain_float: false, has_lanes: false, space }, address, operands)
    }

    /// Replaces the integer at `address` with `change` of it, and gives the one that was replaced.
    /// The loop compares bits, so it ends on NaN and tells -0.0 from 0.0.
    fn retry(&self, bits: u32, address: Value<'ir>, change: impl FnOnce(Value<'ir>) -> Value<'ir>) -> Value<'ir> {
        let builder = self.builder;
        // A stale guess costs one more trip. Volatile keeps optimisers from reasoning about the race.
        let guess = builder.load(builder.context().int(bits), address).aligned(u64::from(bits / 8)).volatile(true);
        builder.repeat_until(&[guess], |state| {
            let seen = self.integer_message(Access::CompareExchange, bits, address, &[state[0], change(state[0])]);
            (vec![seen], same_bits(builder, seen, state[0]))
        })[0]
    }

    /// The bits that `atomic` leaves where `old` were.
    fn new_bits(&self, atomic: &Atomic<'ir>, old: Value<'ir>) -> Value<'ir> {
        let typed = self.builder.reinterpret(old, atomic.ty);
        self.builder.reinterpret(new_value(self.builder, atomic.request.access, typed, &atomic.operands), old.ty())
    }

    fn exchange_loop(&self, atomic: &Atomic<'ir>) -> Value<'ir> {
        let bits = atomic.request.bits;
        let old = match atomic.request.access {
            // Exchanging 0 for 0 changes nothing, and always gives the value.
            Access::Load => {
                self.integer_message(Access::CompareExchange, bits, atomic.address, &[self.builder.int(bits, 0); 2])
            }
            _ => self.retry(bits, atomic.address, |old| self.new_bits(atomic, old)),
        };
        self.builder.reinterpret(old, atomic.ty)
    }

    fn field(&self, atomic: &Atomic<'ir>) -> Field<'ir> {
        let builder = self.builder;
        let (word, size) = (builder.context().int(32), builder.context().int(64));
        let (word_address, shift) = match atomic.alignment >= 4 {
            true => (atomic.address, word.zero()),
            false => {
                let offset = builder.and(builder.cast(Opcode::PtrToInt, atomic.address, size), size.constant(3));
                let shift = builder.shl(builder.resize(offset, word, false), word.constant(3));
                (builder.byte_offset(atomic.address, builder.negate(offset)), shift)
            }
        };
        let neighbours = builder.not(builder.shl(word.constant((1 << atomic.request.bits) - 1), shift));
        Field { word_address, shift, neighbours }
    }

    fn out_of_word(&self, field: &Field<'ir>, word: Value<'ir>, bits: u32) -> Value<'ir> {
        self.builder.resize(self.builder.lshr(word, field.shift), self.builder.context().int(bits), false)
    }

    /// The value's bits in their place, with zeros for the neighbours.
    fn placed_in_word(&self, field: &Field<'ir>, bits: Value<'ir>) -> Value<'ir> {
        self.builder.shl(self.builder.resize(bits, field.shift.ty(), false), field.shift)
    }

    fn native_on_word(&self, atomic: &Atomic<'ir>) -> Value<'ir> {
        let (builder, Request { access, bits, .. }, field) = (self.builder, atomic.request, self.field(atomic));
        let spare_neighbours = |&operand| match (access, self.placed_in_word(&field, operand)) {
            (Access::Update(RmwOp::And), placed) => builder.or(placed, field.neighbours),
            (_, placed) => placed,
        };
        let operands: Vec<_> = atomic.operands.iter().map(spare_neighbours).collect();
        let word = self.integer_message(access, 32, field.word_address, &operands);
        builder.reinterpret(self.out_of_word(&field, word, bits), atomic.ty)
    }

    fn exchange_loop_on_word(&self, atomic: &Atomic<'ir>) -> Value<'ir> {
        let (builder, bits, field) = (self.builder, atomic.request.bits, self.field(atomic));
        let word = self.retry(32, field.word_address, |word| {
            let new = self.new_bits(atomic, self.out_of_word(&field, word, bits));
            builder.or(builder.and(word, field.neighbours), self.placed_in_word(&field, new))
        });
        builder.reinterpret(self.out_of_word(&field, word, bits), atomic.ty)
    }

    /// The lanes of a hardware thread run in lockstep: a winner that left the loop to do its work would wait there
    /// for the losers, who wait for it. So work and release are inside the loop, and the exit test reads a volatile
    /// flag, which keeps optimisers from moving them out.
    fn under_lock(&self, atomic: &Atomic<'ir>) -> Option<Value<'ir>> {
        let builder = self.builder;
        let (zero, one) = (builder.int(32, 0), builder.int(32, 1));
        let fence = |order| spirv::fence(builder, spirv::semantics(order, Memories::LOCAL), Scope::WorkGroup);
        let lock = builder.call_builtin(LOCAL_LOCK, builder.context().pointer(Space::LOCAL), &[], &[]);
        let done = builder.entry_alloca(zero.ty(), 4).named("lock.done");
        builder.store(zero, done).volatile(true);

        let guarded = || {
            fence(Ordering::Acquire);
            let old = self.plain(&Atomic { is_volatile: true, ..atomic.clone() });
            builder.store(one, done).volatile(true);
            fence(Ordering::Release);
            self.integer_message(Access::Store, 32, lock, &[zero]);
            Vec::from_iter(old)
        };
        let unknown = Vec::from_iter((atomic.request.access != Access::Store).then(|| atomic.ty.zero()));
        let mut old = builder.repeat_until(&[], |_| {
            let won = builder.is_zero(self.integer_message(Access::CompareExchange, 32, lock, &[zero, one]));
            let old = builder.if_else(won, guarded, || unknown);
            (old, builder.is_not_zero(builder.load(zero.ty(), done).volatile(true)))
        });
        old.pop()
    }

    /// A local object may sit at address 0, where a cast to local looks as if it failed. So local is the last arm.
    fn dispatch(&self, atomic: &Atomic<'ir>) -> Option<Value<'ir>> {
        let builder = self.builder;
        let points_into = |space| {
            let cast = spirv::try_cast(builder, atomic.address, space);
            builder.is_not_zero(builder.cast(Opcode::PtrToInt, cast, builder.context().int(64)))
        };
        let arm = |space| {
            let (request, address) =
                (Request { space, ..atomic.request }, builder.cast_to_space(atomic.address, space));
            Vec::from_iter(self.atomic(&Atomic { request, address, ..atomic.clone() }))
        };
        let not_global = || builder.if_else(points_into(Space::PRIVATE), || arm(Space::PRIVATE), || arm(Space::LOCAL));
        builder.if_else(points_into(Space::GLOBAL), || arm(Space::GLOBAL), not_global).pop()
    }
}
