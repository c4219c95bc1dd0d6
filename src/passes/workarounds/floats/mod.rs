//! Shields float code from the rewrites that IGC makes whatever the fast-math flags say.
//!
//! IGC turns `1 + e > 1` into `e > 0`, `0 - x` into `-x`, and a dozen more. It does so after it has inlined,
//! promoted memory, unrolled and canonicalised, so what it will match need not be visible here:
//!
//! ```text
//! fn minus(a: f32, b: f32) -> f32 { a - b }
//! minus(totals[0], x)                         // and `totals` was just cleared
//! ```
//!
//! So there are three steps. [`flow`] finds, for each value, the [`shape`]s that IGC may come to see in it: a zero, a
//! product, a negation, and so on. [`rules`] names the instructions whose operands may then fit one of IGC's patterns.
//! [`shields`] rewrites those around a zero that only the launch knows to be one. A shield changes no value, and
//! seldom adds to the work of a lane, so the analysis may err on the safe side.

mod flow;
mod lanes;
mod memory;
mod operation;
mod rules;
mod shape;
mod shields;
mod steering;

use crate::{ir::Module, session::Session};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let has_floats = module.instructions().any(|instruction| shape::is_float(instruction.ty()));
    let takes_floats = || module.definitions().iter().any(|it| it.signature().parts().into_iter().any(shape::is_float));
    if !session.options.fast_math && (has_floats || takes_floats()) {
        shields::apply(&rules::shields_needed(module, &flow::Shapes::of(module), session.options));
    }
}
