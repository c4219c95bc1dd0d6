//! Keeps xelower's own faults from reaching its callers as panics.

use crate::diagnostic::{Diagnostic, Error};

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Turns a panic, which is a fault of xelower's own, into an error.
pub fn contain_panics<T>(action: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(internal_error(text.unwrap_or("a pass panicked")).into())
    })
}

/// Leaves it to [`contain_panics`] to report a panic. With `XELOWER_BACKTRACE` set, its origin is printed too.
#[cfg(any(feature = "cli", feature = "plugin"))]
pub fn silence_panics() {
    std::panic::set_hook(Box::new(|panic| {
        if std::env::var_os("XELOWER_BACKTRACE").is_some() {
            eprintln!("{panic}\n{}", std::backtrace::Backtrace::force_capture());
        }
    }));
}

pub fn internal_error(cause: &str) -> Diagnostic {
    Diagnostic::error(format!("internal error: {}", cause.trim_end()))
        .help("this is a fault in xelower; please report it with the input")
}
