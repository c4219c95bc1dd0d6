//! The decorations that front ends attach as metadata, each a node of its number and its operands:
//!
//! ```llvm
//! %p = getelementptr i32, ptr addrspace(1) %q, i64 0, !spirv.Decorations !{!{i32 6442, i32 0, i32 1}}
//! ```

use rspirv::{
    dr::Operand,
    grammar::{LogicalOperand, OperandKind, OperandQuantifier},
    spirv::Decoration,
};

use super::{features::Feature, legal::Obstacle};
use crate::ir::Value;

/// A list of decorations, on an instruction, a function or a variable.
pub const LIST: &str = "spirv.Decorations";
/// On a function: such a list for each parameter.
pub const PARAMETER_LISTS: &str = "spirv.ParameterDecorations";
/// On an instruction: cache hints, each followed by the index of the operand that it is for.
pub const OPERAND_CACHE_HINTS: &str = "spirv.DecorationCacheControlINTEL";

/// The numbers that DPC++ has used for the properties of a `device_global`. The last two are for FPGAs.
const OLD_HOST_ACCESS: u32 = 6147;
const OLD_FPGA_PROPERTIES: [u32; 2] = [6148, 6149];

/// A decoration to write.
pub struct Attached {
    pub kind: Decoration,
    pub operands: Vec<u32>,
    pub feature: Feature,
}

pub fn is_cache_hint(kind: Decoration) -> bool {
    matches!(kind, Decoration::CacheControlLoadINTEL | Decoration::CacheControlStoreINTEL)
}

/// Which decoration a node names, if SPIR-V has it.
pub fn kind_of(node: Value<'_>) -> Option<Decoration> {
    match number_of(node)? {
        OLD_HOST_ACCESS => Some(Decoration::HostAccessINTEL),
        number => Decoration::from_u32(number),
    }
}

fn number_of(node: Value<'_>) -> Option<u32> {
    node.metadata_operands().first().copied()??.as_unsigned()?.try_into().ok()
}

/// Reads one decoration, but for its last `extra` operands. `None` for a hint that means nothing to a GPU.
pub fn read(node: Value<'_>, extra: usize) -> Result<Option<Attached>, Obstacle> {
    const REMEDY: &str = "take it out of the `!spirv.Decorations` list";
    let number = number_of(node).ok_or_else(|| Obstacle::of("a decoration must start with its number", REMEDY))?;
    if OLD_FPGA_PROPERTIES.contains(&number) {
        return Ok(None);
    }
    let kind = kind_of(node).ok_or_else(|| Obstacle::of(format!("SPIR-V has no decoration {number}"), REMEDY))?;
    let grammar = Operand::Decoration(kind);
    let capabilities = grammar.required_capabilities();
    // A bound on the error only allows less accuracy. Contraction is controlled for each kernel.
    let is_hint = matches!(kind, Decoration::FPMaxErrorDecorationINTEL | Decoration::NoContraction);
    if is_hint || capabilities.iter().any(|capability| format!("{capability:?}").contains("FPGA")) {
        return Ok(None);
    }
    let feature = Feature::any_of(&capabilities)
        .ok_or_else(|| Obstacle::of(format!("a kernel cannot have the decoration `{kind:?}`"), REMEDY))?;
    let given = node.metadata_operands();
    let operands = given.get(1..given.len().saturating_sub(extra)).and_then(|it| literals(&grammar, it));
    let unfit = || Obstacle::of(format!("the decoration `{kind:?}` has the wrong operands"), "give it those of SPIR-V");
    Ok(Some(Attached { kind, operands: operands.ok_or_else(unfit)?, feature }))
}

/// The words of the numbers and strings that follow a decoration or an execution mode. `None` if they do not fit it.
pub fn literals(grammar: &Operand, given: &[Option<Value<'_>>]) -> Option<Vec<u32>> {
    let (mut words, mut given) = (Vec::new(), given.iter());
    for LogicalOperand { kind, quantifier } in grammar.additional_operands() {
        let count = if quantifier == OperandQuantifier::One { 1 } else { given.len() };
        for _ in 0..count {
            let operand = (*given.next()?)?;
            match kind {
                OperandKind::LiteralString => words.extend(string_words(&operand.metadata_string()?)),
                OperandKind::IdRef | OperandKind::IdScope => return None,
                _ => words.push(operand.as_unsigned()?.try_into().ok()?),
            }
        }
    }
    given.next().is_none().then_some(words)
}

/// A string as SPIR-V holds it: four bytes a word, up to and with a zero byte.
pub fn string_words(text: &str) -> Vec<u32> {
    let mut bytes: Vec<_> = text.bytes().take_while(|&byte| byte != 0).collect();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
