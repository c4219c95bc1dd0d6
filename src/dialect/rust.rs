//! Rust, as rustc writes it for a host.

use super::{Dialect, Meaning, Position, Routine};
use crate::{
    analysis::literals::{bytes_of, text_at},
    ir::{Builder, Context, Function, IntPredicate, Opcode, Slot, Space, Type, Value},
    target::mangling::demangle,
};

const STANDARD_CRATES: [&str; 3] = ["core::", "alloc::", "std::"];

pub const DIALECT: Dialect = Dialect {
    is_stop,
    message_builders: &["core::fmt::rt::", "core::fmt::Arguments"],
    library_sources: &["/rustc/"],
    // The sorts nest twice the logarithm of the length.
    bounded_recursion: &[("core::slice::sort::", 64)],
    taking_references: &["core::slice::<impl [T]>::", "core::str::<impl str>::", "core::slice::raw::from_raw_parts"],
    maths_libraries: &["libm::math::"],
    marks_vtable_loads: Some("rustc"),
    are_unoptimised,
    // `bytes.contains(&b' ')`, `text.split(',')` and `text.chars().count()` end in loops that only `core` defines.
    routines: &[
        Routine::new(
            "core::slice::memchr::memchr_aligned",
            search_type,
            Meaning::Body(|at, it| find_byte(at, it, false)),
        ),
        Routine::new("core::slice::memchr::memrchr", search_type, Meaning::Body(|at, it| find_byte(at, it, true))),
        Routine::new("core::str::count::do_count_chars", count_type, Meaning::Body(count_chars)),
        Routine::new("core::str::count::char_count_general_case", count_type, Meaning::Body(count_chars)),
    ],
    // It only makes a linker fail if no allocator is chosen.
    idle: &["__rustc::__rust_no_alloc_shim_is_unstable_v2"],
    allocates: |name| ["__rust_alloc", "__rust_dealloc", "__rust_realloc"].iter().any(|it| name.contains(it)),
    hint_for_undefined,
    ..Dialect::PLAIN
};

pub const HOW_TO_EXPORT: &str = "in Rust, make the function `#[no_mangle] pub`";

/// Where `core::panic::Location` has its line, after the file's address and length.
pub const LOCATION_LINE_OFFSET: u64 = 16;

/// Whether this is the path of the `.rlib` of `core`, `alloc` or `std`.
pub fn is_standard_library(path: &str) -> bool {
    let name =
        path.rsplit('/').next().and_then(|file| file.strip_prefix("lib")?.strip_suffix(".rlib")?.split_once('-'));
    name.is_some_and(|(name, _)| STANDARD_CRATES.iter().any(|it| it.strip_suffix("::") == Some(name)))
}

/// Whether a symbol is neither mangled nor one of the runtime's, and so comes from `#[no_mangle]` or `#[export_name]`.
pub fn is_named_by_user(symbol: &str) -> bool {
    let of_runtime =
        ["rust_eh_personality", "rust_begin_unwind", "__rust_", "_Unwind_", "__rustc_", "anon.", "DW.ref."];
    rustc_demangle::try_demangle(symbol).is_err() && !of_runtime.iter().any(|start| symbol.starts_with(start))
}

/// The crate that a function's demangled path starts in. Empty for a name that is no path.
pub fn crate_of(path: &str) -> &str {
    let (start, _) = path.split_once("::").unwrap_or_default();
    start.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default()
}

/// Whether this crate executes `cpuid` only for its callers.
pub fn asks_cpuid_for_others(name: &str) -> bool {
    ["core", "std", "std_detect", "cpufeatures", "raw_cpuid"].contains(&name)
}

fn is_stop(function: Function<'_>) -> bool {
    if function.is_kernel() || !function.has_attribute(Slot::Function, "noreturn") {
        return false;
    }
    let name = demangle(&function.name());
    let is_standard = STANDARD_CRATES.iter().any(|it| name.trim_start_matches('<').starts_with(it));
    // The library's generic code may never return because of a closure, whose effects have to stay.
    let path = name.split('<').next().unwrap_or_default();
    let only_fails = ["panic", "fail", "_overflow", "alloc_error", "handle_error"].iter().any(|it| path.contains(it));
    name.ends_with("rust_begin_unwind") || (is_standard && (function.is_declaration() || only_fails))
}

/// rustc writes `noundef` at every opt-level but 0. LLVM's passes, if they run later, promote the stack slots and mark
/// the tail calls.
fn are_unoptimised(functions: &[Function<'_>]) -> bool {
    let instructions = || functions.iter().flat_map(|function| function.instructions());
    let shows_optimiser = |call: Value<'_>| {
        let mut slots = (0..call.argument_count()).map(Slot::Parameter).chain([Slot::Return]);
        call.is_tail_call() || slots.any(|slot| call.has_attribute(slot, "noundef"))
    };
    let could_be_promoted = |slot: Value<'_>| {
        slot.is(Opcode::Alloca)
            && slot.uses().iter().all(|it| it.user.address_index() == Some(it.index) && !it.user.is_volatile())
    };
    functions.first().is_some_and(|function| super::is_all_from(function.module(), |name| name.starts_with("rustc")))
        && !instructions().filter(|it| it.is_call_site()).any(shows_optimiser)
        && instructions().any(could_be_promoted)
}

/// Whether `std`'s `print!` or `eprint!` calls this. Its body would only add many errors about the operating system.
pub fn is_printer(symbol: &str) -> bool {
    ["std::io::stdio::_print", "std::io::stdio::_eprint"].contains(&demangle(symbol).as_str())
}

fn hint_for_undefined(symbol: &str) -> Option<&'static str> {
    if is_printer(symbol) {
        return Some("`std` prints through the operating system, so use `xelower_device::println!`");
    }
    let name = rustc_demangle::try_demangle(symbol).map(|_| demangle(symbol)).ok()?;
    STANDARD_CRATES.iter().any(|library| name.contains(library)).then_some(
        "for Rust's own libraries, build with `cargo xelower`, or add a `#[panic_handler]` and build with \
         `-Clto=fat --crate-type=staticlib --emit=llvm-bc,link`",
    )
}

/// rustc writes a `Location` as the file's address, then the bytes of its length, the line and the column.
pub fn read_location(pointer: Value<'_>) -> Option<Position> {
    let location = pointer.as_global()?.initializer().filter(|location| location.ty().member_count() == 2)?;
    let numbers = bytes_of(location.constant_member(1)?).filter(|numbers| numbers.len() == 16)?;
    Some((text_at(location.constant_member(0)?)?, u32::from_le_bytes(numbers[8..12].try_into().ok()?)))
}

/// The length that follows a text among the arguments of a call. `fmt::Arguments` keeps it shifted, in a pointer.
pub fn text_length(argument: Value<'_>) -> Option<u64> {
    if argument.is(Opcode::IntToPtr) { Some(argument.operand(0).as_unsigned()? >> 1) } else { argument.as_unsigned() }
}

/// The text of a template of `fmt::Arguments`, with `{}` for each placeholder.
pub fn read_template(mut bytes: &[u8]) -> Option<Vec<u8>> {
    /// The sizes of the options that the low bits of a placeholder announce.
    const OPTIONS: [usize; 4] = [4, 2, 2, 2];
    let (mut text, mut has_placeholder) = (Vec::new(), false);
    loop {
        match *bytes.split_off_first()? {
            0 => return (bytes.is_empty() && has_placeholder).then_some(text),
            length @ ..0x80 => text.extend(bytes.split_off(..usize::from(length))?),
            0x80 => {
                let length = u16::from_le_bytes(bytes.split_off(..2)?.try_into().ok()?);
                text.extend(bytes.split_off(..usize::from(length))?);
            }
            placeholder @ 0xc0.. => {
                bytes.split_off(..(0..4).filter(|bit| placeholder >> bit & 1 == 1).map(|bit| OPTIONS[bit]).sum())?;
                text.extend(b"{}");
                has_placeholder = true;
            }
            _ => return None,
        }
    }
}

fn search_type(context: Context<'_>) -> Type<'_> {
    let size = context.int(64);
    context.structure(&[size, size], false).function(&[context.int(8), context.pointer(Space::PRIVATE), size])
}

fn count_type(context: Context<'_>) -> Type<'_> {
    context.int(64).function(&[context.pointer(Space::PRIVATE), context.int(64)])
}

/// Gives an `Option<usize>`: 1 for `Some`, and the index.
fn find_byte<'ir>(builder: &Builder<'ir>, arguments: &[Value<'ir>], from_end: bool) -> Value<'ir> {
    let (wanted, start, length, one) = (arguments[0], arguments[1], arguments[2], builder.int(64, 1));
    let scan = || {
        let last = builder.repeat_until(&[length.ty().zero(); 3], |state| {
            let looked_at = builder.add(state[0], one);
            let index = if from_end { builder.sub(length, looked_at) } else { state[0] };
            let found =
                builder.is_zero(builder.xor(builder.load(wanted.ty(), builder.byte_offset(start, index)), wanted));
            let is_done = builder.or(found, builder.compare(IntPredicate::Eq, looked_at, length));
            (vec![looked_at, builder.resize(found, length.ty(), false), index], is_done)
        });
        last[1..].to_vec()
    };
    let option = builder.if_else(builder.is_not_zero(length), scan, || vec![length.ty().zero(); 2]);
    builder.assemble(builder.function().signature().result(), &option)
}

/// Counts the bytes that do not continue a UTF-8 sequence.
fn count_chars<'ir>(builder: &Builder<'ir>, arguments: &[Value<'ir>]) -> Value<'ir> {
    let (start, length) = (arguments[0], arguments[1]);
    let scan = || {
        builder.repeat_until(&[length.ty().zero(); 2], |state| {
            let byte = builder.load(builder.context().int(8), builder.byte_offset(start, state[0]));
            let leads =
                builder.resize(builder.compare(IntPredicate::Sge, byte, builder.int(8, -0x40)), length.ty(), false);
            let next = builder.add(state[0], builder.int(64, 1));
            (vec![next, builder.add(state[1], leads)], builder.compare(IntPredicate::Eq, next, length))
        })
    };
    builder.if_else(builder.is_not_zero(length), scan, || vec![length.ty().zero(); 2])[1]
}
