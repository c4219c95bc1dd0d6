//! Links the inputs into one module.

use inkwell::module::Module;

use crate::{
    diagnostic::{Diagnostic, last_words},
    dialect,
    emit::is_device_triple,
    ir,
    target::mangling::demangle,
};

/// Links modules, each with its name, into the first.
pub fn link<'ir>(inputs: Vec<(Module<'ir>, &str)>) -> Result<Module<'ir>, Diagnostic> {
    let handles: Vec<_> = inputs.iter().map(|(module, name)| (ir::Module::from_inkwell(module), *name)).collect();
    if handles.iter().all(|(module, _)| module.symbols().is_empty()) {
        return Err(Diagnostic::error(format!("`{}` is an empty module, with no function or variable", handles[0].1))
            .help(format!("front ends drop what nothing exports; {}", dialect::HOW_TO_EXPORT)));
    }
    if handles.len() > 1 {
        handles.iter().try_for_each(|&(module, name)| module.verify().map_err(|problems| invalid(name, &problems)))?;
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

pub fn invalid(name: &str, problems: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is not valid LLVM IR{}", last_words(problems)))
        .help("fix the front end that wrote it")
}

/// The part of a triple that gives address spaces and calls their meaning. Front ends differ in the rest.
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
