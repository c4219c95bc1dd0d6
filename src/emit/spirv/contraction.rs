//! Lets a product and a sum become one fused operation where the IR allows it, and only there.
//!
//! LLVM says so for each instruction, with `contract`. SPIR-V allows it unless a kernel has `ContractionOff`, and
//! Intel's compilers apply that mode to the whole module. So if any arithmetic is strict, the writer fuses the
//! pairs that may be fused by itself.

use rspirv::spirv::{Op, OpenclStd100Op};

use super::{Id, Operand, Result, Writer};
use crate::ir::{Flags, Map, Module, Opcode, Value};

/// What some code says about contraction, from the weakest claim to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// It has no arithmetic on floats.
    #[default]
    Silent,
    Allows,
    Forbids,
}

pub struct Contraction {
    pub module: Stance,
    pub functions: Map<Id, Stance>,
}

impl Contraction {
    pub fn of(module: Module<'_>) -> Self {
        let mut stances = module.instructions().map(Stance::of).filter(|&stance| stance != Stance::Silent).peekable();
        let first = stances.peek().copied().unwrap_or_default();
        Self { module: stances.find(|&it| it == Stance::Forbids).unwrap_or(first), functions: Map::default() }
    }

    /// Which kernels need `ContractionOff`, given the stance of all that each one reaches.
    pub fn turned_off(&self, kernels: &[Stance]) -> Vec<bool> {
        // Strict code that no kernel reaches is exported, and only some kernel's mode can protect it.
        let is_unprotected = self.module == Stance::Forbids && kernels.iter().all(|&it| it == Stance::Allows);
        let is_off = |&stance| match stance {
            Stance::Silent => self.module != Stance::Allows,
            Stance::Allows => is_unprotected,
            Stance::Forbids => true,
        };
        kernels.iter().map(is_off).collect()
    }
}

impl Stance {
    pub fn of(instruction: Value<'_>) -> Self {
        match instruction.opcode() {
            Some(Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv) => {
                if instruction.flags().has(Flags::ALLOW_CONTRACTION) { Self::Allows } else { Self::Forbids }
            }
            _ => Self::Silent,
        }
    }
}

impl<'ir> Writer<'ir> {
    /// Writes a sum or a difference as one `fma`, if it may be one and the driver would not be told so.
    pub(super) fn fused(&mut self, sum: Value<'ir>) -> Result<Option<Operand>> {
        if self.contraction.module != Stance::Forbids || Stance::of(sum) != Stance::Allows {
            return Ok(None);
        }
        let is_fusable = |&at: &usize| {
            let product = sum.operand(at);
            product.is(Opcode::FMul) && product.parent() == sum.parent() && Stance::of(product) == Stance::Allows
        };
        let Some(at) = [0, 1].into_iter().filter(is_fusable).min_by_key(|&at| !sum.operand(at).has_uses(1)) else {
            return Ok(None);
        };
        let product = sum.operand(at);
        let mut terms =
            [self.operand(product.operand(0))?, self.operand(product.operand(1))?, self.operand(sum.operand(1 - at))?];
        if sum.is(Opcode::FSub) {
            let subtracted = &mut terms[if at == 0 { 2 } else { 0 }];
            *subtracted = self.op(Op::FNegate, subtracted.ty, &[subtracted.id]);
        }
        Ok(Some(self.extended(OpenclStd100Op::fma as u32, terms[0].ty, &terms.map(|term| term.id))))
    }
}
