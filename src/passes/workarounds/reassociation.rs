//! The back end writes `reassoc` as `Fast`, which also promises that there is no NaN, infinity or signed zero. So the
//! flag stays only beside all the others.

use crate::{
    ir::{Flags, Module},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    for instruction in module.instructions() {
        let flags = instruction.flags();
        if flags.has(Flags::ALLOW_REASSOCIATION) && !flags.has(Flags::FAST) {
            instruction.forbid_reassociation();
        }
    }
}
