//! `xe-check`: reports whatever a kernel or export reaches that would still fail, or be silently wrong.
//!
//! It changes nothing that runs. Each file holds the rules for one kind of thing; a rule looks at one value and
//! gives a [`Finding`] or none. `docs/messages.md` lists them for users.

mod calls;
mod functions;
mod instructions;
mod kernels;
mod variables;

use crate::{
    analysis::{call_graph::Reachable, control_flow::Loops, launch, local_memory::LocalMemory, roots},
    diagnostic::{Diagnostic, Severity},
    ir::{Function, Module, Set, Space, Value},
    session::Session,
    target::legal::Obstacle,
};

/// What a rule found, before it has a place.
struct Finding {
    severity: Severity,
    message: String,
    help: String,
}

fn error(message: impl Into<String>, help: impl Into<String>) -> Option<Finding> {
    Some(Finding { severity: Severity::Error, message: message.into(), help: help.into() })
}

fn warning(message: impl Into<String>, help: impl Into<String>) -> Option<Finding> {
    Some(Finding { severity: Severity::Warning, message: message.into(), help: help.into() })
}

fn refuse(obstacle: Option<Obstacle>) -> Option<Finding> {
    obstacle.and_then(|Obstacle { cause, remedy }| error(cause, remedy))
}

fn report(session: &mut Session<'_>, at: Value<'_>, findings: impl IntoIterator<Item = Finding>) {
    for Finding { severity, message, help } in findings {
        match severity {
            Severity::Error => session.error(at, message, help),
            Severity::Warning => session.warning(at, message, help),
        }
    }
}

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    if !check_target(module, session) {
        return;
    }
    let options = session.options;

    let reachable = Reachable::from_roots(&roots::roots(module, options));
    let (local_memory, largest_slots) = (LocalMemory::of(module), launch::largest_slots(module));
    let (mut constants, mut builtins) = (instructions::Constants::default(), calls::Builtins::default());
    for symbol in module.symbols().into_iter().filter(|&symbol| reachable.contains(symbol)) {
        match (symbol.as_function(), symbol.as_global()) {
            (Some(function), _) if function.is_declaration() => {}
            (Some(function), _) => {
                if function.is_kernel() {
                    report(session, symbol, kernels::check(function, &local_memory, largest_slots[&function], options));
                }
                report(session, symbol, functions::check_signature(function));
                check_body(function, &mut constants, &mut builtins, session);
            }
            (_, Some(variable)) => {
                let in_initializer = || constants.check(variable.initializer()?);
                report(session, symbol, variables::check(variable, options).or_else(in_initializer));
            }
            _ => report(session, symbol, error("SPIR-V has no aliases", "use the symbol that it stands for")),
        }
    }
    for (call, finding) in functions::recursion(module, &reachable) {
        report(session, call, finding);
    }
}

/// Whether the module is one for the device. The other rules mean nothing if it is not.
fn check_target(module: Module<'_>, session: &mut Session<'_>) -> bool {
    let triple = module.triple();
    let is_ours = triple.is_empty() || ["spir64", "spirv64", "igil_64"].iter().any(|start| triple.starts_with(start));
    let (problem, help) = match module.pointer_bits(Space::GLOBAL) {
        64 if is_ours => return true,
        64 if !triple.starts_with("spir") => ("is not the device's", "run `xe-retarget` first, or the whole pipeline"),
        _ => ("is not 64-bit SPIR-V", "compile for spirv64"),
    };
    // An earlier error says why the target is still as it was.
    if !session.has_errors() {
        session.report(Diagnostic::error(format!("the module's target, `{triple}`, {problem}")).help(help));
    }
    false
}

/// Reports each cause once for a source line, or once for the function if it has no debug info.
fn check_body<'ir>(
    function: Function<'ir>,
    constants: &mut instructions::Constants<'ir>,
    builtins: &mut calls::Builtins<'ir>,
    session: &mut Session<'_>,
) {
    let options = session.options;
    let loops = Loops::new(function);
    let mut reported = Set::default();
    for instruction in function.instructions() {
        let finding = (calls::check(instruction, builtins, options))
            .or_else(|| instructions::check(instruction, &loops, options))
            .or_else(|| instructions::data_operands(instruction).find_map(|operand| constants.check(operand)))
            .or_else(|| calls::check_barrier(instruction));
        let line = || instruction.source_frames().next().map(|frame| (frame.function, frame.file, frame.line));
        report(session, instruction, finding.filter(|finding| reported.insert((finding.message.clone(), line()))));
    }
}
