//! `xe-retarget`: host IR becomes device IR.
//!
//! A front end such as rustc writes for a machine with one address space, function pointers, a loader, and a way to
//! abort. The device has none of these. The steps depend on each other's results, in this order:
//!
//! 1. Barriers become `convergent`, before any of LLVM's passes can move one.
//! 2. Each panic is cut off where it starts, so that the code that formats its message is dead.
//! 3. Indirect calls become direct. With that code gone they have few targets, and the call graph is then exact.
//! 4. The module gets the device's triple, layout and address spaces.
//! 5. Recursion becomes a loop.
//! 6. A work-item that stops returns through all its callers.
//! 7. Kernels get code for the initialisers that the device cannot load.
//!
//! An OpenCL module has little for these steps to do, and usually comes out as it went in.

mod barriers;
mod control_flow;
mod initializers;
mod library;
mod recursion;
mod rejoin;
mod relative_tables;
mod stops;
mod unwinding;

use crate::{
    ir::Module,
    rebuild::{
        flat_pointers,
        indirect_calls::{self, OnUnknown},
    },
    session::Session,
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let is_flat = flat_pointers::is_flat(module);
    session.was_flat |= is_flat;
    unwinding::drop_rust_cleanups(module);
    let unprotected = barriers::make_convergent(module);
    if stops::cut(module, session) && is_flat {
        stops::drop_messages(module);
    }
    if is_flat {
        library::define_missing(module);
    }
    relative_tables::make_absolute(module);
    indirect_calls::make_direct_with(module, session, OnUnknown::Trap);
    if unprotected {
        rejoin::rejoin_copied_barriers(module, session);
    }
    flat_pointers::move_to_device(module, session);
    // For an OpenCL module on a GPU, recursion is up to IGC.
    if is_flat || session.options.portable {
        recursion::eliminate(module, session);
    }
    // The steps above add stops, and an indirect call may have led to one.
    stops::cut(module, session);
    stops::propagate(module, session);
    initializers::run_at_entry(module, session);
}
