//! The optimiser: LLVM's own passes, with inlining and costs for a GPU.
//!
//! It runs twice. [`host_code`] takes a flat module as its front end wrote it, so that iterators, checks and stack
//! slots are gone before they get generic pointers and stop records. [`device_code`] takes every module, once
//! inference has found its address spaces.
//!
//! LLVM's passes are written for one thread with a C library. These keep them right on the device:
//! - [`Optimiser`] knows no library function and no aliasing by type. It unrolls no loop that holds a convergent call,
//!   and threads no jump in a convergent function.
//! - The [`recipes`] leave out the passes that copy or merge calls, and all that reason about variables or infer
//!   attributes across functions.
//! - [`guards`] takes back what attributes promise and other work-items or a stop would break, and pins spin loops.
//! - [`float_tests`] hides the choices of floats that LLVM would rewrite wrongly.
//! - Inlining records where code came from, even without debug info, so that later messages name the user's functions.

mod bounds;
mod builtins;
mod checks;
mod comparisons;
mod conditions;
mod depths;
mod float_tests;
mod guards;
mod inline;
mod loops;
pub mod maths;
mod multiples;
mod narrow;
mod range;
mod recipes;
mod references;
mod shared;
mod slots;

use crate::{
    analysis::{lifetimes::is_marker, notes::Note},
    dialect::machine::{is_flat, is_igc_dump},
    ir::{Function, Module, Optimiser, Slot, Unrolling, Value},
    session::Session,
};

/// IGC unrolls too, and knows the registers. So this unrolls only what may fold, or frees a stack slot.
const UNROLLING: Unrolling = Unrolling { plain: 150, over_slots: 4000 };

/// For before barriers are joined, after which LLVM can no longer tell how often their loops run.
pub fn order_exit_tests(module: Module<'_>, session: &mut Session<'_>) {
    if Note::UnprotectedBarriers.is_in(module) && can_optimise(module, session) {
        let optimiser = optimiser_for(module);
        let waiting = module.definitions().into_iter().filter(|it| it.has_attribute(Slot::Function, "convergent"));
        waiting.for_each(|function| loops::order_exit_tests(function, &optimiser));
    }
}

pub fn host_code(module: Module<'_>, session: &mut Session<'_>) {
    if Note::HostCode.is_in(module) && can_optimise(module, session) {
        references::assume_not_null(module);
        optimise(module, session, recipes::for_host_code);
        Note::Optimised.add_to(module);
    }
}

pub fn recursion_depths(module: Module<'_>, session: &mut Session<'_>) {
    if Note::Optimised.is_in(module) && can_optimise(module, session) {
        depths::prove(module, &optimiser_for(module));
    }
}

pub fn device_code(module: Module<'_>, session: &mut Session<'_>) {
    if can_optimise(module, session) {
        optimise(module, session, recipes::for_device_code);
    }
}

pub fn share_slots(module: Module<'_>, session: &mut Session<'_>) {
    if can_optimise(module, session) {
        module.definitions().into_iter().for_each(slots::share);
    }
    // Host code has kept its markers only for this.
    if Note::Optimised.is_in(module) {
        module.instructions().filter(|&instruction| is_marker(instruction)).for_each(Value::erase);
    }
}

/// It comes last, since LLVM's passes would widen some of it again.
pub fn narrow(module: Module<'_>, session: &mut Session<'_>) {
    if can_optimise(module, session) {
        narrow::run(module, &optimiser_for(module), session.options);
    }
}

/// What has an error is left as it is, and may be anything. Without a layout, LLVM would take offsets from its own.
fn can_optimise(module: Module<'_>, session: &Session<'_>) -> bool {
    !session.has_errors() && !module.data_layout().is_empty() && !is_igc_dump(module)
}

fn optimiser_for(module: Module<'_>) -> Optimiser {
    Optimiser::new(UNROLLING, !is_flat(module))
}

fn optimise(module: Module<'_>, session: &Session<'_>, recipe: fn(&Optimiser, Function<'_>)) {
    let optimiser = optimiser_for(module);
    module.add_placeholder_positions();
    builtins::describe(module, session.options);
    guards::put_up(module, session.options);
    inline::run(module, &optimiser, |function| recipe(&optimiser, function));
    guards::take_down(module);
    module.run_llvm_passes("globaldce");
}
