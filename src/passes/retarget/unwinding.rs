//! In a language whose unwinding only cleans up, `invoke` becomes `call`: a panic stops the work-item and unwinds
//! nothing. C++ can catch its exceptions, so its `invoke`s stay for `xe-check` to refuse.

use crate::{dialect, ir::Module, session::Session};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for function in module.definitions() {
        if function.personality().is_some_and(|personality| dialect::only_cleans_up(&personality.name())) {
            function.lower_invokes();
            function.remove_unreachable_blocks();
            function.drop_personality();
        }
    }
}
