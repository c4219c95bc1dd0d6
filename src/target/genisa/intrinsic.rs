//! Declarations of the GenISA intrinsics, and which of the atomic ones a device can run.

use super::builtin::{AtomicBuiltin, Number, Operation};
use crate::{
    ir::{Function, Module, RmwOp, Slot, Space, Type, Value},
    target::{device::Capabilities, igc::IgcVersion},
};

pub const PREFIX: &str = "llvm.genx.GenISA.";

/// LLVM's encodings of `memory(none)` and `memory(argmem: readwrite)`.
const NO_MEMORY: u64 = 0;
const ARGUMENT_MEMORY: u64 = 3;

fn declare<'ir>(
    module: Module<'ir>,
    name: &str,
    signature: Type<'ir>,
    attributes: &[&str],
    memory: Option<u64>,
) -> Function<'ir> {
    let name = format!("{PREFIX}{name}");
    module.function(&name).unwrap_or_else(|| {
        let function = module.add_function(&name, signature);
        ["nounwind"].iter().chain(attributes).for_each(|attribute| function.add_attribute(Slot::Function, attribute));
        memory.inspect(|&effects| function.set_int_attribute(Slot::Function, "memory", effects));
        function
    })
}

/// Whether the intrinsic for `builtin` takes a 64-bit address. Otherwise it takes an `i32` beside the pointer.
pub fn has_wide_address(module: Module<'_>, builtin: AtomicBuiltin) -> bool {
    builtin.space == Space::GLOBAL && module.pointer_bits(Space::GLOBAL) == 64
}

/// The intrinsic `(pointer, address, value, operation)`, or `(pointer, address, expected, new)`.
/// `Err` holds a declaration of that name and of another type.
pub fn atomic(module: Module<'_>, builtin: AtomicBuiltin) -> Result<Function<'_>, Function<'_>> {
    let context = module.context();
    let (ty, pointer, space) = (builtin.value_type(context), context.pointer(builtin.space), builtin.space.0);
    let (is_exchange, is_float) = (builtin.operation == Operation::CompareExchange, builtin.number == Number::Float);
    let family = match (is_exchange, is_float) {
        (true, true) => "fcmpxchg",
        (true, false) => "icmpxchg",
        (false, true) => "float",
        (false, false) => "int",
    };
    let value = format!("{}{}", if is_float { 'f' } else { 'i' }, builtin.bits);
    let is_wide = has_wide_address(module, builtin);
    let (name, address) = match is_wide {
        true => (format!("{family}atomicrawA64.{value}.p{space}.p{space}"), pointer),
        false => (format!("{family}atomicraw.{value}.p{space}.i32"), context.int(32)),
    };
    let signature = ty.function(&[pointer, address, ty, if is_exchange { ty } else { context.int(32) }]);
    // The local compare-exchange takes locks, so IGC lets it touch any memory.
    let memory = (is_wide || !is_exchange).then_some(ARGUMENT_MEMORY);
    let function = declare(module, &name, signature, &["willreturn"], memory);
    if function.signature() == signature { Ok(function) } else { Err(function) }
}

/// `memoryfence`, with the operands that `igc` has: seven flags, an eighth, and then a scope.
/// A declaration that the module already holds wins.
pub fn memory_fence(module: Module<'_>, igc: Option<IgcVersion>) -> Function<'_> {
    let has = |release| igc.is_none_or(|version| version >= IgcVersion(release));
    let context = module.context();
    let mut operands = vec![context.int(1); 7 + usize::from(has([1, 0, 12812]))];
    operands.extend(has([1, 0, 17657]).then(|| context.int(32)));
    declare(module, "memoryfence", context.void().function(&operands), &["convergent"], None)
}

pub fn thread_group_barrier(module: Module<'_>) -> Function<'_> {
    declare(module, "threadgroupbarrier", module.context().void().function(&[]), &["convergent"], None)
}

pub fn get_buffer_ptr(module: Module<'_>, space: Space) -> Function<'_> {
    let signature = module.context().pointer(space).function(&[module.context().int(32); 2]);
    declare(module, &format!("GetBufferPtr.p{}", space.0), signature, &["willreturn"], Some(NO_MEMORY))
}

/// Whether the device has the message for this builtin. IGC does not check, and sends another one if not.
pub fn device_has(builtin: AtomicBuiltin, device: &Capabilities) -> bool {
    use {Operation::*, RmwOp::*};
    let is_global = builtin.space == Space::GLOBAL;
    match (builtin.number, builtin.bits, builtin.operation) {
        (Number::Integer, 16, _) => device.atomics_16,
        (Number::Integer, 64, operation) => is_global || (operation == CompareExchange && device.local_cmpxchg_64),
        (Number::Integer, 32, _) | (Number::Float, 32, Rmw(FMin | FMax) | CompareExchange) => true,
        (Number::Float, 16, Rmw(FMin | FMax) | CompareExchange) => device.half_min_max,
        (Number::Float, 32, Rmw(FAdd | FSub)) if is_global => device.global_float_add,
        (Number::Float, 32, Rmw(FAdd)) => device.local_float_add,
        (Number::Float, 64, Rmw(FAdd)) => is_global && device.global_double_add,
        _ => false,
    }
}

/// Why the device cannot run this call, if it is one of GenISA's atomics and cannot.
pub fn unsupported_atomic(call: Value<'_>, device: &Capabilities) -> Option<String> {
    let name = call.callee()?.name();
    let family = name.strip_prefix(PREFIX)?.split('.').next()?.trim_end_matches("A64").strip_suffix("atomicraw")?;
    let [pointer, _, _, last] = call.arguments()[..] else { return Some("a GenISA atomic takes four operands".into()) };
    let (ty, space) = (call.ty(), pointer.ty().space()?);
    if ![Space::GLOBAL, Space::LOCAL].contains(&space) || (space == Space::LOCAL) == name.contains("A64") {
        return Some(format!("this GenISA atomic cannot address {space} memory"));
    }
    let is_exchange = family.ends_with("cmpxchg");
    let is_meant = |builtin: &AtomicBuiltin| {
        let same_operation = match builtin.operation {
            Operation::CompareExchange => is_exchange,
            _ => !is_exchange && last.as_unsigned() == Some(builtin.operation_number().into()),
        };
        same_operation && builtin.space == space && builtin.value_type(ty.context()) == ty
    };
    let mut meant = AtomicBuiltin::all().filter(is_meant).peekable();
    let what = match (meant.peek(), last.as_unsigned()) {
        (Some(builtin), _) => format!("`{builtin}`"),
        (None, Some(number)) if !is_exchange => format!("GenISA atomic operation {number} on {ty} in {space} memory"),
        (None, _) => format!("this GenISA atomic on {ty} in {space} memory"),
    };
    (!meant.any(|builtin| device_has(builtin, device))).then(|| format!("the device has no atomic message for {what}"))
}
