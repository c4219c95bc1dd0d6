//! Turns the bytes of one input into a module.

use std::{borrow::Cow, mem::ManuallyDrop};

use inkwell::{context::Context, module::Module};

use super::{limits, link, sniff, wide_constants};
use crate::{
    analysis::{call_graph::Reachable, roots::roots},
    diagnostic::{Diagnostic, Severity},
    ir,
    options::Options,
};

/// Parses one input. With `prune_for`, bodies that the pipeline would drop at once are left in the bitcode.
///
/// `is_half_read` stays set after an error that may leave the context with a module that is not safe to free.
pub fn read<'ir>(
    context: &'ir Context,
    name: &str,
    bytes: &[u8],
    prune_for: Option<&Options>,
    warnings: &mut Vec<Diagnostic>,
    is_half_read: &mut bool,
) -> Result<Module<'ir>, Diagnostic> {
    let opened = Opened::new(context, name, bytes)?;
    *is_half_read = true;
    match prune_for {
        Some(options) => _ = opened.load_reached(&roots(opened.module(), options))?,
        None => opened.load_all()?,
    }
    opened.finish(warnings).inspect(|_| *is_half_read = false)
}

/// A module whose symbols are known, and whose bodies may still be in the bitcode.
pub struct Opened<'ir, 'a> {
    module: ManuallyDrop<Module<'ir>>,
    name: &'a str,
    bytes: Cow<'a, [u8]>,
}

impl<'ir, 'a> Opened<'ir, 'a> {
    pub fn new(context: &'ir Context, name: &'a str, bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let bytes = sniff::prepare(name, bytes)?;
        let module = ir::read_lazily(context, &bytes).map_err(|error| sniff::explain(name, &bytes, error))?;
        Ok(Self { module: ManuallyDrop::new(module), name, bytes })
    }

    pub fn module(&self) -> ir::Module<'_> {
        ir::Module::from_inkwell(&self.module)
    }

    fn damaged(&self, message: String) -> Diagnostic {
        sniff::explain(self.name, &self.bytes, ir::ReadError { message, position: None })
    }

    pub fn load_all(&self) -> Result<(), Diagnostic> {
        self.module().functions().into_iter().try_for_each(ir::Function::load_body).map_err(|it| self.damaged(it))
    }

    pub fn load_reached<'m>(&self, roots: &[ir::Value<'m>]) -> Result<Reachable<'m>, Diagnostic> {
        let mut outcome = Ok(());
        let reached = Reachable::visiting(roots, |function| {
            if outcome.is_ok() {
                outcome = function.load_body();
            }
        });
        outcome.map(|()| reached).map_err(|message| self.damaged(message))
    }

    /// Gives the bodies that were not loaded a stub, and checks the rest.
    pub fn finish(self, warnings: &mut Vec<Diagnostic>) -> Result<Module<'ir>, Diagnostic> {
        let (handle, name) = (self.module(), self.name);
        handle.stub_unloaded_bodies();
        if handle.nests_deeper_than(limits::NESTING) {
            return Err(sniff::too_deep(&format!("a type or constant of `{name}`")));
        }
        if handle.drop_bad_debug_info().map_err(|problems| link::invalid(name, &problems))? {
            let message = format!("the debug info of `{name}` is invalid or of another version, and is ignored");
            warnings.push(Diagnostic::new(Severity::Warning, message));
        }
        handle.finish_loading().map_err(|message| self.damaged(message))?;
        wide_constants::mend(handle, name, &self.bytes)?;
        Ok(ManuallyDrop::into_inner(self.module))
    }
}
