//! Rules for calls: who is called, how, and whether the device has it.

use super::{Finding, error, refuse, warning};
use crate::{
    dialect,
    ir::{Function, Map, Space, Value},
    options::{Options, matches_any},
    target::{
        builtins::{self, Builtin, Refusal, is_printf},
        genisa::{self, builtin::AtomicBuiltin, intrinsic::device_has},
        mangling::{base_name, demangle},
    },
};

/// The bits of SPIR-V's memory semantics that give an order, and those that name a memory.
const ORDER_BITS: u64 = 0x1e;
const MEMORY_BITS: u64 = 0x1fc0;

/// What the declarations of a module are, each looked up once.
pub type Builtins<'ir> = Map<Function<'ir>, Option<Result<Builtin<'ir>, Refusal>>>;

pub fn check<'ir>(call: Value<'ir>, builtins: &mut Builtins<'ir>, options: &Options) -> Option<Finding> {
    let called = call.is_call_site().then(|| call.called_value())?;
    if called.is_inline_asm() {
        return error("the device cannot run inline assembly", "use plain code or an OpenCL builtin in its place");
    }
    let Some(callee) = called.as_function() else {
        let help = "call the function directly, or choose among direct calls with a `switch`";
        return error("the device cannot make an indirect call, and the targets of this one are not known", help);
    };
    let name = || demangle(&callee.name());
    if callee.signature() != call.called_type() {
        let (called_as, declared) = (call.called_type(), callee.signature());
        let message = format!("`{}` is called as `{called_as}`, but its type is `{declared}`", name());
        return error(message, "make the call and the declaration agree");
    }
    if callee.convention() != call.convention() {
        let message =
            format!("this call and `{}` differ in calling convention, so an optimiser deletes the call", name());
        return error(message, "make both `spir_func`, or run `xe-kernel-abi`");
    }
    match callee.intrinsic_name().as_deref() {
        Some("llvm.trap" | "llvm.debugtrap" | "llvm.ubsantrap") => error(
            "the device cannot trap; IGC would assume that this place is never reached",
            "run `xe-retarget` first, which stops the work-item here, or return in its place",
        ),
        Some(name) if !name.starts_with("llvm.spv.") => None,
        _ if callee.is_declaration() => {
            let builtin = builtins.entry(callee).or_insert_with(|| builtins::resolve(callee));
            check_undefined(call, callee, builtin.as_ref(), options)
        }
        _ => None,
    }
}

fn check_undefined(
    call: Value<'_>,
    callee: Function<'_>,
    builtin: Option<&Result<Builtin<'_>, Refusal>>,
    options: &Options,
) -> Option<Finding> {
    let symbol = callee.name();
    let name = || demangle(&symbol);
    if is_printf(&symbol) {
        call.arguments().first().filter(|format| format.ty().space() != Some(Space::CONSTANT))?;
        return error("the format of `printf` must be in constant memory", "use a literal string, in address space 2");
    }
    if symbol == "llvm.genx.GenISA.memoryfence" || symbol == "__builtin_IB_memfence" {
        let message = format!("`{symbol}` in SPIR-V makes IGC abort, or drop its own fences");
        return error(message, "use an LLVM `fence`, or `__spirv_MemoryBarrier`");
    }
    let is_imported = || matches_any(&options.imports, &symbol);
    let not_portable = |problem: &str| {
        error(format!("`{}` {problem}, so it is not portable", name()), "use a standard builtin, or drop `--portable`")
    };
    match builtin {
        Some(Ok(builtin)) => match builtin.features.iter().find_map(|feature| feature.extension)? {
            extension if options.portable => not_portable(&format!("needs the extension {extension}")),
            "SPV_INTEL_subgroup_buffer_prefetch" if options.may_meet_igc_1() && !is_imported() => error(
                format!("IGC leaves the builtin `{}` unresolved before its version 2", name()),
                "do without it, or pass `--igc VERSION` if your driver is newer",
            ),
            _ => None,
        },
        Some(Err(Refusal::OtherOverload(_))) if is_imported() => None,
        Some(Err(Refusal::OtherOverload(obstacle) | Refusal::Wrong(obstacle))) => refuse(Some(obstacle.clone())),
        None if symbol.starts_with("llvm.spv.") => error(
            format!("`{symbol}` is for shaders, and no kernel has it"),
            "use plain code or an OpenCL builtin in its place",
        ),
        None if !builtins::is_igc_import(&symbol) => match is_imported() {
            false => error(format!("call to undefined function `{}`", name()), how_to_supply(&symbol)),
            true if callee.signature().is_variadic() => {
                error(format!("`{}` is variadic, which only `printf` can be", name()), "pass the arguments in an array")
            }
            true => None,
        },
        None if options.portable => not_portable("is Intel's own"),
        None => {
            let device = options.capabilities();
            let lacked = AtomicBuiltin::from_name(&symbol).filter(|&builtin| !device_has(builtin, &device));
            let lacked = lacked.map(|builtin| format!("the device has no atomic message for `{builtin}`"));
            let problem = lacked.or_else(|| genisa::unsupported_atomic(call, &device))?;
            let help = "write it as an `atomicrmw` or `cmpxchg`, which is lowered for any device and memory";
            error(format!("{problem} (on {})", options.target_name()), help)
        }
    }
}

fn how_to_supply(symbol: &str) -> String {
    const ANY: &str =
        "add the file that defines it as another input, or allow it with `--import GLOB` if a later link supplies it";
    let unmangled = "an OpenCL builtin needs its mangled name, as in `_Z13get_global_idj`";
    let hint = dialect::hint_for_undefined(symbol).or(builtins::is_opencl_name(symbol).then_some(unmangled));
    hint.map_or(ANY.to_owned(), |hint| format!("{hint}; or {ANY}"))
}

/// IGC writes a fence only for semantics that name both an order and a memory.
pub fn check_barrier(call: Value<'_>) -> Option<Finding> {
    let symbol = call.callee().filter(|callee| callee.is_declaration())?.name();
    let operand = |index: usize| call.arguments().get(index)?.as_unsigned();
    let orders_nothing = |semantics: u64| semantics & ORDER_BITS == 0 || semantics & MEMORY_BITS == 0;
    let semantics_help = "give its semantics an order and a memory, such as 0x310 for both local and global memory";
    let help = match base_name(&symbol) {
        "barrier" | "work_group_barrier" if operand(0)? == 0 => {
            "pass CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE or both in place of 0"
        }
        "__spirv_ControlBarrier" if orders_nothing(operand(2)?) => semantics_help,
        "__spirv_MemoryBarrier" if orders_nothing(operand(1)?) => semantics_help,
        _ => return None,
    };
    warning("this barrier orders no memory", help)
}
