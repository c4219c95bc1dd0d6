//! Turns the call of an atomic builtin, of any family, into an LLVM atomic.

use crate::{
    ir::{Builder, Ordering, RmwOp, Type, Value},
    target::{
        scope::Scope,
        spirv::{self, Memories},
    },
};

/// What a builtin's name says about it.
pub struct Form {
    pub action: Action,
    pub convention: Convention,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Initialise,
    Load,
    Store,
    Update(RmwOp),
    /// Adds or subtracts 1.
    Step(RmwOp),
    /// Gives the old value.
    CompareExchange {
        expected_first: bool,
    },
    /// Takes the address of the expected value, updates it on failure, and gives whether it succeeded.
    CompareExchangeInMemory,
    TestAndSet,
    Clear,
    Fence,
}

/// How a family passes the order and the scope.
#[derive(Clone, Copy)]
pub enum Convention {
    /// It has none: `(pointer, values…)`.
    Relaxed,
    /// `(pointer, values…, orders…, scope)`. Missing ones mean sequential consistency on the device.
    OpenCl,
    /// `(pointer, scope, semantics…, values…)`.
    SpirV,
}

/// A call's arguments, sorted out. An order or scope that is not a constant becomes the strongest.
struct Operands<'ir> {
    /// The address, or a fence's flags.
    first: Value<'ir>,
    values: Vec<Value<'ir>>,
    order: Ordering,
    scope: Scope,
    memories: Memories,
}

impl Action {
    /// How many values, and how many orders, it takes.
    fn arity(self) -> (usize, usize) {
        match self {
            Self::Initialise | Self::Store | Self::Update(_) => (1, 1),
            Self::CompareExchange { .. } | Self::CompareExchangeInMemory => (2, 2),
            Self::Load | Self::Step(_) | Self::TestAndSet | Self::Clear | Self::Fence => (0, 1),
        }
    }
}

fn operands<'ir>(call: Value<'ir>, form: &Form) -> Option<Operands<'ir>> {
    let (value_count, order_count) = form.action.arity();
    let arguments = call.arguments();
    let (&first, rest) = arguments.split_first()?;
    let strongest = |orders: &[Value<'ir>], read: fn(u64) -> Ordering| {
        orders.iter().map(|order| order.as_unsigned().map_or(Ordering::SeqCst, read)).reduce(Ordering::union)
    };
    let (values, order, scope, memories) = match form.convention {
        Convention::Relaxed => (rest, Ordering::Relaxed, Scope::Device, Memories::BOTH),
        Convention::OpenCl => {
            let (values, modes) = rest.split_at_checked(value_count)?;
            let (orders, scope) = modes.split_at(order_count.min(modes.len()));
            let scope = scope.first().map(|scope| scope.as_unsigned().map_or(Scope::System, Scope::from_opencl));
            let order = strongest(orders, opencl_order).unwrap_or(Ordering::SeqCst);
            (values, order, scope.unwrap_or(Scope::Device), Memories::BOTH)
        }
        Convention::SpirV => {
            let (scope, rest) = rest.split_first()?;
            let (semantics, values) = rest.split_at_checked(order_count)?;
            let named = semantics.iter().map(|bits| Memories::from_semantics(bits.as_unsigned().unwrap_or(u64::MAX)));
            let memories = match named.fold(Memories::NONE, Memories::with) {
                // Front ends often leave the storage bits out and still expect the order to hold.
                Memories::NONE => Memories::BOTH,
                named => named.with(Memories::of_space(first.ty().space()?)),
            };
            let scope = scope.as_unsigned().map_or(Scope::System, Scope::from_spirv);
            (values, strongest(semantics, spirv::ordering_of)?, scope, memories)
        }
    };
    (values.len() == value_count).then(|| Operands { first, values: values.to_vec(), order, scope, memories })
}

fn opencl_order(number: u64) -> Ordering {
    match number {
        0 => Ordering::Relaxed,
        1 | 2 => Ordering::Acquire,
        3 => Ordering::Release,
        4 => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    }
}

/// What is left of an order for an access that only reads.
fn for_reading(order: Ordering) -> Ordering {
    match order {
        Ordering::Release => Ordering::Relaxed,
        Ordering::AcqRel => Ordering::Acquire,
        _ => order,
    }
}

/// What is left of an order for an access that only writes.
fn for_writing(order: Ordering) -> Ordering {
    match order {
        Ordering::Acquire => Ordering::Relaxed,
        Ordering::AcqRel => Ordering::Release,
        _ => order,
    }
}

/// The operation on values of this type: OpenCL C uses one name for integers and floats.
fn operation_for(op: RmwOp, ty: Type<'_>) -> Option<RmwOp> {
    match op {
        RmwOp::Xchg => Some(op),
        _ if ty.int_bits().is_some() => (!op.is_float()).then_some(op),
        _ if ty.float_bits().is_none() => None,
        RmwOp::Add | RmwOp::Sub | RmwOp::Min | RmwOp::Max => RmwOp::from_name(&format!("f{}", op.name())),
        _ => op.is_float().then_some(op),
    }
}

/// Replaces `call`. `None`, with nothing changed, if its type does not fit the form.
pub fn expand<'ir>(call: Value<'ir>, form: &Form) -> Option<()> {
    let operands = operands(call, form)?;
    let builder = Builder::before(call);
    if form.action == Action::Fence {
        call.ty().is_void().then(|| fence(&builder, &operands))?;
        call.erase();
        return Some(());
    }

    let Operands { first: address, ref values, order, scope, memories } = operands;
    let ty = accessed_type(call, form.action, &operands)?;
    let size = builder.module().store_size_of(ty);
    let finish = |atomic: Value<'ir>| {
        memories.mark(atomic);
        atomic.aligned(size).scoped(scope.llvm_name())
    };
    let update = |op, value| finish(builder.atomic_rmw(op, address, value, order));
    let store = |value| finish(builder.store(value, address).ordered(for_writing(order)));
    // LLVM's compare-exchange takes no floats. Like OpenCL's, it compares bits.
    let exchange = |expected, new| {
        let [expected, new] =
            [expected, new].map(|value| builder.reinterpret(value, builder.context().int(8 * size as u32)));
        let pair = finish(builder.cmpxchg(address, expected, new, [order, for_reading(order)]));
        (builder.reinterpret(builder.extract(pair, 0), ty), pair)
    };

    let result = match form.action {
        Action::Initialise => builder.store(values[0], address),
        Action::Store => store(values[0]),
        Action::Clear => store(ty.zero()),
        Action::Load => finish(builder.load(ty, address).ordered(for_reading(order))),
        Action::Update(op) => update(operation_for(op, ty)?, values[0]),
        Action::Step(op) => update(op, ty.int_bits().map(|_| ty.constant(1))?),
        Action::TestAndSet => {
            builder.resize(builder.is_not_zero(update(RmwOp::Xchg, ty.constant(1))), call.ty(), false)
        }
        Action::CompareExchange { expected_first: true } => exchange(values[0], values[1]).0,
        Action::CompareExchange { expected_first: false } => exchange(values[1], values[0]).0,
        Action::CompareExchangeInMemory => {
            let (old, pair) = exchange(builder.load(ty, values[0]), values[1]);
            let succeeded = builder.extract(pair, 1);
            builder.if_then(builder.not(succeeded), || {
                builder.store(old, values[0]);
            });
            builder.resize(succeeded, call.ty(), false)
        }
        Action::Fence => unreachable!("handled above"),
    };
    call.replace_with(result);
    Some(())
}

/// The type in memory, if the call's operands and result agree on one that an atomic can have.
fn accessed_type<'ir>(call: Value<'ir>, action: Action, operands: &Operands<'ir>) -> Option<Type<'ir>> {
    let (result, values) = (call.ty(), &operands.values);
    let flag = result.context().int(32);
    let (ty, fits) = match action {
        Action::Initialise | Action::Store => (values[0].ty(), result.is_void()),
        Action::Clear => (flag, result.is_void()),
        Action::TestAndSet => (flag, result.int_bits().is_some()),
        Action::CompareExchangeInMemory => (values[1].ty(), values[0].ty().is_pointer() && result.int_bits().is_some()),
        _ => (result, values.iter().all(|value| value.ty() == result)),
    };
    let bits = ty.int_bits().or(ty.float_bits());
    let is_atomic_type = ty.is_pointer() || bits.is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
    (fits && is_atomic_type && operands.first.ty().is_pointer()).then_some(ty)
}

fn fence(builder: &Builder<'_>, operands: &Operands<'_>) {
    let memories = Memories::from_fence_flags(operands.first.as_unsigned().unwrap_or(u64::MAX));
    if operands.order == Ordering::Relaxed || memories == Memories::NONE {
        return;
    }
    if memories.contains(Memories::IMAGE) {
        // An LLVM fence cannot name images.
        return spirv::fence(builder, spirv::semantics(operands.order, memories), operands.scope);
    }
    memories.mark(builder.fence(operands.order).scoped(operands.scope.llvm_name()));
}
