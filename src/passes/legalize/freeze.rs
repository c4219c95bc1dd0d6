//! SPIR-V has no `freeze`. Every value that the device computes is some fixed number, so it is enough that its
//! compiler does not see the frozen value as undefined.

use crate::{
    ir::{Map, Module, Opcode, Set, Value},
    rebuild::constants::zero_if_undefined,
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    let freezes: Vec<_> = module.instructions().filter(|instruction| instruction.is(Opcode::Freeze)).collect();
    let (mut pending, mut seen, mut defined) = (freezes.clone(), Set::default(), Map::default());
    while let Some(instruction) = pending.pop() {
        instruction.drop_poison_flags();
        if !only_passes_on(instruction) {
            continue;
        }
        for (index, operand) in instruction.operands().enumerate() {
            if operand.is_constant() {
                instruction.set_operand(index, operand.rewrite_constant(&mut defined, zero_if_undefined));
            } else if operand.is_instruction() && seen.insert(operand) {
                pending.push(operand);
            }
        }
    }
    freezes.into_iter().for_each(|freeze| freeze.replace_with(freeze.operand(0)));
}

fn only_passes_on(instruction: Value<'_>) -> bool {
    use Opcode::*;
    instruction.opcode().is_some_and(|opcode| {
        opcode.is_cast()
            || matches!(opcode, Freeze | Phi | Select | ICmp | FCmp | And | Or | Xor)
            || matches!(opcode, InsertValue | ExtractValue | InsertElement | ExtractElement | ShuffleVector)
    })
}
