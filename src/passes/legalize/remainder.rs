//! `frem` is exact, as `fmod` is. OpenCL leaves the accuracy of `OpFRem` to the implementation.

use crate::{
    ir::{Builder, Module, Opcode, Value},
    rebuild::{
        arithmetic::{lane_of, opencl::call},
        walk::rewrite_each,
    },
    session::Session,
    target::legal::is_number,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    rewrite_each(module, expand_remainder);
}

fn expand_remainder(instruction: Value<'_>) -> Option<Value<'_>> {
    let ty = instruction.ty();
    (instruction.is(Opcode::FRem) && is_number(ty)).then(|| {
        let builder = &Builder::before(instruction);
        let lane = |lane| {
            let operands: Vec<_> = instruction.operands().map(|operand| lane_of(builder, operand, lane)).collect();
            call(builder, "fmod", ty.scalar(), &operands)
        };
        ty.lanes().map_or_else(|| lane(0), |lanes| builder.assemble(ty, &(0..lanes).map(lane).collect::<Vec<_>>()))
    })
}
