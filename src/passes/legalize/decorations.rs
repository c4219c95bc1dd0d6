//! Drops the decorations whose extension the target may not know. No kernel computes anything else without them.

use rspirv::spirv::Decoration;

use crate::{
    ir::Module,
    rebuild::decorations::drop_where,
    session::Session,
    target::{
        decorations::{is_cache_hint, kind_of},
        mangling::demangle,
    },
};

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    let options = session.options;
    if !options.portable && !options.may_meet_igc_1() {
        return;
    }
    drop_where(module, |holder, node| match kind_of(node) {
        Some(Decoration::HostAccessINTEL) if options.portable => {
            let message = format!("a portable module cannot let the host find `{}` by name", demangle(&holder.name()));
            session.warning(holder, message, "copy its value in a kernel, or drop `--portable`");
            true
        }
        kind => kind.is_some_and(is_cache_hint),
    });
}
