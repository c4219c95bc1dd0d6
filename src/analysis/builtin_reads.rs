//! The ways in which a module asks for an id or a size: OpenCL C's functions, SPIR-V's, and loads of its variables.

use crate::{
    ir::{Module, Opcode, Value},
    target::builtins::{self, Operation, Variable},
};

/// A call or a load that gives a builtin variable, or the lanes of it from some axis on.
pub struct Read<'ir> {
    pub value: Value<'ir>,
    pub variable: Variable,
    /// The axis is the sum of these two.
    pub first_axis: i64,
    pub further: Option<Value<'ir>>,
}

pub fn read<'ir>(module: Module<'ir>, value: Value<'ir>) -> Option<Read<'ir>> {
    value.ty().scalar().int_bits()?;
    if let Some(callee) = value.callee().filter(|callee| callee.is_declaration()) {
        let Operation::Variable(variable, lane) = builtins::resolve(callee)?.ok()?.operation else { return None };
        let further = value.arguments().first().copied();
        return Some(Read { value, variable, first_axis: lane.unwrap_or(0).into(), further });
    }
    let (mut address, mut bytes, mut steps) = (value.is(Opcode::Load).then(|| value.operand(0))?, 0i64, Vec::new());
    // The writer takes no more than a step to a lane, which a cast may precede or follow.
    for _ in 0..4 {
        if address.is(Opcode::Gep) {
            let (constant, variable) = address.gep_offset(module);
            bytes = bytes.wrapping_add(constant);
            steps.extend(variable);
        } else if !address.is(Opcode::AddrSpaceCast) {
            break;
        }
        address = address.operand(0);
    }
    let symbol = address.as_global().filter(|global| global.is_declaration())?.name();
    let variable = Variable::named(symbol.strip_prefix(Variable::PREFIX)?)?;
    let is_by_lanes = bytes % 8 == 0 && steps.len() <= 1 && steps.iter().all(|&(_, stride)| stride == 8);
    is_by_lanes.then(|| Read { value, variable, first_axis: bytes / 8, further: steps.first().map(|step| step.0) })
}
