//! Turns the calls by which a kernel requires its group sizes into metadata, for languages that cannot write that.

use crate::{
    dialect::machine::{REQUIRE_SUB_GROUP_SIZE, REQUIRE_WORK_GROUP_SIZE},
    ir::{Module, Opcode, Value},
    session::Session,
};

/// Each function, how many sizes it takes, and the metadata that it stands for.
const REQUIREMENTS: [(&str, usize, &str); 2] =
    [(REQUIRE_WORK_GROUP_SIZE, 3, "reqd_work_group_size"), (REQUIRE_SUB_GROUP_SIZE, 1, "intel_reqd_sub_group_size")];

pub fn run(module: Module<'_>, session: &mut Session<'_>) {
    for (name, count, metadata) in REQUIREMENTS {
        let Some(function) = module.function(name).filter(|function| function.is_declaration()) else { continue };
        for call in function.calls().into_iter().filter(|call| call.is(Opcode::Call) && !call.is_used()) {
            let (kernel, sizes) = (call.function(), call.arguments());
            let is_size =
                |size: &Value<'_>| size.ty().int_bits() == Some(32) && size.as_unsigned().is_some_and(|it| it > 0);
            let earlier = kernel.attachment_list(metadata);
            if !kernel.is_kernel() {
                session.error(call, format!("`{name}` is called outside a kernel"), "call it from the kernel itself");
            } else if sizes.len() != count || !sizes.iter().all(is_size) {
                let help = format!("pass {count} of the type `u32`, each a constant above zero");
                session.error(call, "this is no size that a kernel can require", help);
            } else if !earlier.is_empty() && earlier != sizes {
                session.error(call, "this kernel requires two different sizes", "keep one");
            } else {
                kernel.set_attachment_list(metadata, &sizes);
                call.erase();
            }
        }
    }
}
