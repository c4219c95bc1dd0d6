//! Builds each of a warp's operations that has a mask, now that all the lanes it names are at the same call.

use crate::{
    analysis::collectives::MASKED_PREFIX,
    dialect::gpu::{Call, operations::warp::MASKED, signature},
    ir::{Builder, Module},
    session::Session,
    target::builtins::expand,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for (name, row) in MASKED.iter().flat_map(|row| expand(row.0).map(move |name| (name, row))) {
        let function = module.function(&format!("{MASKED_PREFIX}{name}"));
        let Some(function) = function.filter(|it| signature::fits(row.1, it.signature())) else { continue };
        for call in function.calls() {
            let builder = Builder::before(call);
            let result = Call::new(&builder, &name, &call.arguments(), call.ty()).build(row).expect("no refusal");
            if call.ty().is_void() { call.erase() } else { call.replace_with(result) }
        }
        if !function.is_used() {
            function.erase_symbol();
        }
    }
}
