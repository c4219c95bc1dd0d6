//! What xelower knows of each front end, as one [`Dialect`] for each. Passes ask the questions below, and name no
//! language. A module may be linked from several, so an answer comes from the first dialect that has one.

use crate::{
    ir::{Builder, Context, Function, Module, Slot, Type, Value},
    target::mangling::demangle,
};

pub mod c;
pub mod cpp;
pub mod gpu;
pub mod julia;
pub mod machine;
pub mod rust;
pub mod x86;
mod zig;

pub use self::rust::HOW_TO_EXPORT;

/// rustc copies calls in its own passes too, which `-Cno-prepopulate-passes` does not turn off.
pub const HOW_TO_KEEP_BARRIERS: &str =
    "keep the optimiser from copying it, with `-Copt-level=0` for rustc or `-fconvergent-functions` for clang";

const DIALECTS: &[Dialect] = &[rust::DIALECT, c::DIALECT, cpp::DIALECT, zig::DIALECT, julia::DIALECT];

/// A file and a line.
pub type Position = (String, u32);

/// Names are demangled, unless they are called symbols.
pub struct Dialect {
    /// Whether calling a function does nothing but report an error and end the program.
    is_stop: fn(Function<'_>) -> bool,
    /// How the names start of the functions that put a panic's message together.
    message_builders: &'static [&'static str],
    /// How the paths of the standard library's source files start.
    library_sources: &'static [&'static str],
    /// How the names of some recursive functions start, and how deep those nest at most.
    bounded_recursion: &'static [(&'static str, u64)],
    /// How the names start of library functions whose first parameter, if it is a pointer, is never null.
    taking_references: &'static [&'static str],
    /// How the names start of a maths library's functions, which end in C's name for each.
    maths_libraries: &'static [&'static str],
    /// How `!llvm.ident` starts, if this front end puts `!invariant.load` on the loads from vtables and on no others.
    marks_vtable_loads: Option<&'static str>,
    /// Whether these definitions show that the front end, and all after it, left them unoptimised.
    are_unoptimised: fn(&[Function<'_>]) -> bool,
    routines: &'static [Routine],
    /// The routines whose symbols differ from one module to the next.
    numbered_routine: fn(Function<'_>) -> Option<Meaning>,
    /// The library functions that have nothing to do on the device, with or without their parameter lists.
    idle: &'static [&'static str],
    /// Whether the function of this name manages the heap.
    allocates: fn(&str) -> bool,
    /// What to advise when this symbol is undefined.
    hint_for_undefined: fn(&str) -> Option<&'static str>,
}

impl Dialect {
    /// A front end with nothing to know about it.
    const PLAIN: Self = Self {
        is_stop: |_| false,
        message_builders: &[],
        library_sources: &[],
        bounded_recursion: &[],
        taking_references: &[],
        maths_libraries: &[],
        marks_vtable_loads: None,
        are_unoptimised: |functions| functions.iter().all(|it| it.has_attribute(Slot::Function, "optnone")),
        routines: &[],
        numbered_routine: |_| None,
        idle: &[],
        allocates: |_| false,
        hint_for_undefined: |_| None,
    };
}

/// A library function that the compiler calls on its own, and that xelower supplies.
pub struct Routine {
    name: &'static str,
    /// Its type in a flat module.
    signature: fn(Context<'_>) -> Type<'_>,
    meaning: Meaning,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// Builds the result from the parameters.
    Body(for<'ir> fn(&Builder<'ir>, &[Value<'ir>]) -> Value<'ir>),
    /// Prints its argument with this format.
    Print(&'static str),
    /// libm's function of this name, which stops the work-item if its first argument is outside `domain`.
    Maths { name: &'static str, domain: [f64; 2] },
}

impl Routine {
    const fn new(name: &'static str, signature: fn(Context<'_>) -> Type<'_>, meaning: Meaning) -> Self {
        Self { name, signature, meaning }
    }
}

pub fn is_stop(function: Function<'_>) -> bool {
    DIALECTS.iter().any(|dialect| (dialect.is_stop)(function))
}

pub fn builds_message(symbol: &str) -> bool {
    let name = demangle(symbol);
    DIALECTS.iter().flat_map(|dialect| dialect.message_builders).any(|start| name.starts_with(start))
}

pub fn takes_reference(symbol: &str) -> bool {
    let name = demangle(symbol);
    DIALECTS.iter().flat_map(|dialect| dialect.taking_references).any(|start| name.starts_with(start))
}

/// C's name for this function, if it is one of a maths library.
pub fn maths_routine(symbol: &str) -> Option<String> {
    let name = demangle(symbol);
    let rest =
        DIALECTS.iter().flat_map(|dialect| dialect.maths_libraries).find_map(|start| name.strip_prefix(start))?;
    // Each is in a module of its own. What lies deeper is a helper, which may take only some arguments.
    rest.split_once("::").map(|(_, name)| name.to_owned())
}

pub fn is_library_source(path: &str) -> bool {
    DIALECTS.iter().flat_map(|dialect| dialect.library_sources).any(|start| path.starts_with(start))
}

/// How deep the recursive function of this name nests at most, if that is known.
pub fn recursion_depth(name: &str) -> Option<u64> {
    let mut known = DIALECTS.iter().flat_map(|dialect| dialect.bounded_recursion);
    known.find(|(start, _)| name.starts_with(start)).map(|&(_, depth)| depth)
}

/// Whether every `!invariant.load` in the module is a load from a vtable.
pub fn marks_vtable_loads(module: Module<'_>) -> bool {
    is_all_from(module, |name| DIALECTS.iter().filter_map(|it| it.marks_vtable_loads).any(|it| name.starts_with(it)))
}

/// Whether `!llvm.ident` names only front ends that `is_wanted` accepts.
fn is_all_from(module: Module<'_>, is_wanted: impl Fn(&str) -> bool) -> bool {
    let name_of = |producer: &Value<'_>| producer.metadata_operands().first().and_then(|it| (*it)?.metadata_string());
    let producers = module.named_metadata("llvm.ident");
    !producers.is_empty() && producers.iter().all(|producer| is_wanted(&name_of(producer).unwrap_or_default()))
}

/// Whether these definitions show that no optimiser has run on them.
pub fn are_unoptimised(functions: &[Function<'_>]) -> bool {
    DIALECTS.iter().any(|dialect| (dialect.are_unoptimised)(functions))
}

/// The routine that a declaration stands for, by its name and its type.
pub fn routine(function: Function<'_>) -> Option<Meaning> {
    let name = demangle(&function.name());
    let mut routines = DIALECTS.iter().flat_map(|dialect| dialect.routines);
    let listed = routines.find(|it| it.name == name && (it.signature)(function.ty().context()) == function.signature());
    listed.map(|it| it.meaning).or_else(|| DIALECTS.iter().find_map(|dialect| (dialect.numbered_routine)(function)))
}

/// Whether a call of this undefined function may go, with zero as its result.
pub fn is_idle(symbol: &str) -> bool {
    let name = demangle(symbol);
    let is_named =
        |idle: &&str| name.strip_prefix(idle).is_some_and(|rest| rest.is_empty() || rest.starts_with(['(', '[']));
    DIALECTS.iter().flat_map(|dialect| dialect.idle).any(is_named)
}

/// What a language's own users should know when this symbol is undefined.
pub fn hint_for_undefined(symbol: &str) -> Option<&'static str> {
    let name = demangle(symbol);
    if DIALECTS.iter().any(|dialect| (dialect.allocates)(&name)) {
        return Some(
            "the device has no heap, so use arrays of fixed size or a buffer from the host, or in Rust `xelower_device::heap!`",
        );
    }
    DIALECTS.iter().find_map(|dialect| (dialect.hint_for_undefined)(symbol))
}
