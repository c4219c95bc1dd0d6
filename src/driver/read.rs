//! Turns the bytes of one input into a module.

use super::{limits, link, sniff, wide_constants};
use crate::{
    analysis::{call_graph::Reachable, roots::roots},
    diagnostic::{Diagnostic, Severity},
    ir,
    options::Options,
};

use std::mem::ManuallyDrop;

use inkwell::{context::Context, module::Module};

/// Parses one input. With `prune_for`, bodies that the pipeline would drop at once are left in the bitcode.
///
/// After an error the context may hold a module that is not safe to free.
pub fn read<'ir>(
    context: &'ir Context,
    name: &str,
    bytes: &[u8],
    prune_for: Option<&Options>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Module<'ir>, Diagnostic> {
    let bytes = sniff::prepare(name, bytes)?;
    let damaged = |message| sniff::explain(name, &bytes, ir::ReadError { message, position: None });
    let module = ir::read_lazily(context, &bytes).map_err(|error| sniff::explain(name, &bytes, error))?;
    let module = ManuallyDrop::new(module);
    let handle = ir::Module::from_inkwell(&module);
    match prune_for {
        Some(options) => load_reached(handle, options),
        None => handle.functions().into_iter().try_for_each(ir::Function::load_body),
    }
    .map_err(damaged)?;

    if handle.nests_deeper_than(limits::NESTING) {
        return Err(sniff::too_deep(&format!("a type or constant of `{name}`")));
    }
    if handle.drop_bad_debug_info().map_err(|problems| link::invalid(name, &problems))? {
        let message = format!("the debug info of `{name}` is invalid or of another version, and is ignored");
        warnings.push(Diagnostic::new(Severity::Warning, message));
    }
    handle.finish_loading().map_err(damaged)?;
    wide_constants::mend(handle, name, &bytes)?;
    Ok(ManuallyDrop::into_inner(module))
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
