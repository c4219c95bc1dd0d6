//! Turns constant expressions into instructions, since they hide operations from the other passes. The builder folds
//! operations on the addresses of variables into new ones, so this runs more than once.

use crate::{
    ir::{Module, Value},
    rebuild::constants::{expand_constants, fold_null_casts},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        fold_null_casts(function);
        expand_constants(function, Value::is_constant_expression);
    }
}
