//! Warns of a program that has nothing to launch.

use crate::{
    diagnostic::{Diagnostic, Severity},
    ir::Module,
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if module.kernels().is_empty() && session.options.exports.is_empty() && !session.has_errors() {
        let help = "name the entry points with `--kernel GLOB`, or give them the `spir_kernel` convention; \
                    for a library, pass `--export '*'`";
        session.report(
            Diagnostic::new(Severity::Warning, "the module has no kernel, so nothing can be launched").help(help),
        );
    }
}
