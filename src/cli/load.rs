//! Turns the bytes of the inputs into one module.

use inkwell::{context::Context, module::Module};

use super::sniff;
use crate::{
    Diagnostic, Options, Severity,
    analysis::{call_graph::Reachable, roots::roots},
    emit::{is_device_triple, last_words},
    ir, limits,
    mangling::demangle,
};

/// Parses one input. With `prune_for`, bodies that the pipeline would drop at once are left in the bitcode.
pub fn read<'ir>(
    context: &'ir Context,
    name: &str,
    bytes: &[u8],
    prune_for: Option<&Options>,
    warn: impl FnOnce(Diagnostic),
) -> Result<Module<'ir>, Diagnostic> {
    let bytes = sniff::prepare(name, bytes)?;
    let module = ir::read_lazily(context, &bytes).map_err(|error| sniff::explain(name, &bytes, error))?;
    // A module that failed to load may not be safe to free.
    let module = std::mem::ManuallyDrop::new(module);
    let handle = ir::Module::from_inkwell(&module);
    let loaded = prune_for.map_or(Ok(()), |options| load_reached(handle, options)).and_then(|()| handle.load_all());
    loaded.map_err(|message| sniff::explain(name, &bytes, ir::ReadError { message, position: None }))?;

    if handle.nests_deeper_than(limits::NESTING) {
        return Err(sniff::too_deep(&format!("a type or constant of `{name}`")));
    }
    if handle.drop_bad_debug_info() {
        let message = format!("the debug info of `{name}` is invalid or of another version, and is ignored");
        warn(Diagnostic::new(Severity::Warning, message));
    }
    Ok(std::mem::ManuallyDrop::into_inner(module))
}

fn load_reached(module: ir::Module<'_>, options: &Options) -> Result<(), String> {
    let mut outcome = Ok(());
    Reachable::visiting(&roots(module, options), |function| {
        if outcome.is_ok() {
            outcome = function.load_body();
        }
    });
    outcome.map(|()| module.stub_unloaded_bodies())
}

/// Links modules, each with its name, into the first.
pub fn link(inputs: Vec<(Module<'_>, String)>) -> Result<Module<'_>, Diagnostic> {
    let handles: Vec<_> = inputs.iter().map(|(module, name)| (ir::Module::from_inkwell(module), &**name)).collect();
    if handles.iter().all(|(module, _)| module.symbols().is_empty()) {
        return Err(Diagnostic::error(format!("`{}` is an empty module, with no function or variable", handles[0].1))
            .help("front ends drop what nothing exports; in Rust, make the kernel `#[no_mangle] pub`"));
    }
    if handles.len() > 1 {
        handles.iter().try_for_each(|&(module, name)| verify(module, name))?;
        agree_on_target(&handles)?;
        refuse_duplicates(&handles)?;
    }
    let mut inputs = inputs.into_iter();
    let (linked, _) = inputs.next().expect("an input is required");
    for (module, name) in inputs {
        let outcome = ir::Module::from_inkwell(&linked).link(module);
        outcome.map_err(|cause| {
            Diagnostic::error(format!("cannot link `{name}`: {cause}")).help("compile all inputs with the same options")
        })?;
    }
    Ok(linked)
}

fn verify(module: ir::Module<'_>, name: &str) -> Result<(), Diagnostic> {
    module.verify().map_err(|problems| {
        Diagnostic::error(format!("`{name}` is not valid LLVM IR{}", last_words(&problems)))
            .help("fix the front end that wrote it")
    })
}

/// The part of a triple that gives address spaces and calls their meaning. rustc and clang differ in the rest.
fn architecture(triple: &str) -> String {
    if is_device_triple(triple) { "spirv64" } else { triple.split('-').next().unwrap_or_default() }.into()
}

/// The parts of a data layout that decide where a field lies. Little-endian is the default, and goes unsaid.
fn placement(layout: &str) -> String {
    layout.split('-').filter(|part| part.starts_with(['E', 'p', 'i', 'f', 'v', 'a'])).collect()
}

/// LLVM's linker only warns of different targets, and then lays one module's types out by the other's rules.
fn agree_on_target(inputs: &[(ir::Module<'_>, &str)]) -> Result<(), Diagnostic> {
    agree(inputs, "target triples", |module| module.triple(), architecture)?;
    agree(inputs, "data layouts", |module| module.data_layout(), placement)
}

/// Checks that the inputs that state a property agree on its essence.
fn agree(
    inputs: &[(ir::Module<'_>, &str)],
    what: &str,
    property: fn(ir::Module<'_>) -> String,
    essence: fn(&str) -> String,
) -> Result<(), Diagnostic> {
    let properties = inputs.iter().map(|&(module, name)| (property(module), name));
    let mut stated = properties.filter(|(it, _)| !essence(it).is_empty());
    let Some((first, first_name)) = stated.next() else { return Ok(()) };
    let Some((other, other_name)) = stated.find(|(other, _)| essence(other) != essence(&first)) else { return Ok(()) };
    let message = format!("the inputs have different {what}: `{first}` in `{first_name}`, `{other}` in `{other_name}`");
    Err(Diagnostic::error(message).help("compile all inputs for the same target"))
}

/// The linker would refuse these too, but without saying where the first definition is.
fn refuse_duplicates(inputs: &[(ir::Module<'_>, &str)]) -> Result<(), Diagnostic> {
    let mut owners = ir::Map::default();
    for &(module, name) in inputs {
        for symbol in module.symbols().into_iter().filter(|symbol| symbol.is_strong_definition()) {
            if let Some(owner) = owners.insert(symbol.name(), name) {
                let symbol = demangle(&symbol.name());
                return Err(Diagnostic::error(format!(
                    "duplicate symbol: `{symbol}` is defined in both `{owner}` and `{name}`"
                ))
                .help("give each input once, and rename one of the two or make it internal"));
            }
        }
    }
    Ok(())
}
