//! Executes an instruction from registers to registers: read every source, work on all lanes, write those that are on.

use super::{Executed, Lanes, float, frame::Frame, integer};
use crate::visa::{Compute, ComputeKind, Instruction, Location, predefined};

/// Room for an instruction's operands. It is kept, so that no instruction pays for clearing it.
#[derive(Default)]
pub struct Values {
    pub sources: [Lanes; 4],
    pub result: Lanes,
    pub second_result: Lanes,
    /// How many lanes are in use.
    pub size: usize,
    /// If set, it decides which way each approximation errs.
    pub roughness: Option<u64>,
}

impl Values {
    #[inline(always)]
    pub fn execute(
        &mut self,
        frame: &mut Frame,
        instruction: &Instruction,
        compute: &Compute,
        unmasked: u32,
        guard: u32,
    ) -> Executed {
        let mut lanes = if matches!(compute.kind, ComputeKind::Select) { unmasked } else { unmasked & guard };
        self.size = usize::from(instruction.size).min(32);
        for (operand, values) in compute.sources.iter().zip(&mut self.sources) {
            frame.read(operand, instruction.first_lane, &mut values[..self.size]);
        }
        let (source, result) = (&compute.sources[0], &compute.result);
        let modes = float::Modes(frame.u32(predefined::CONTROL));
        let keeps_bits = || {
            let is_alike = |ty| ty == result.ty || !result.ty.is_float() && !source.ty.is_float();
            !compute.saturate && compute.sources.iter().all(|source| is_alike(source.ty))
        };
        match compute.kind {
            ComputeKind::Move if keeps_bits() => {
                return frame.write(result, instruction.first_lane, lanes, &self.sources[0]);
            }
            ComputeKind::Move => float::convert(self, compute, modes, 0),
            ComputeKind::Select => {
                if !keeps_bits() {
                    for index in 0..2 {
                        float::convert(self, compute, modes, index);
                        self.sources[index] = self.result;
                    }
                }
                for lane in 0..self.size {
                    self.result[lane] = self.sources[(!guard >> lane & 1) as usize][lane];
                }
            }
            ComputeKind::SetPredicate if matches!(source.location, Location::Scalar(_) | Location::Immediate(_)) => {
                // This is one move to a flag register, whichever lanes are on. It fills a word, even for 8 lanes.
                self.size = if instruction.first_lane == 0 { self.size.max(16) } else { self.size };
                lanes = u32::MAX >> (32 - self.size);
                (0..self.size).for_each(|lane| self.result[lane] = self.sources[0][0] >> lane);
            }
            ComputeKind::SetPredicate => self.map(|[value]| value),
            ComputeKind::Compare(relation) if source.ty.is_float() => float::compare(self, compute, modes, relation),
            ComputeKind::Compare(relation) => integer::compare(self, compute, relation),
            ComputeKind::Integer(op) => integer::execute(self, compute, op),
            ComputeKind::Float(op) => float::execute(self, compute, modes, op),
        }
        frame.write(result, instruction.first_lane, lanes, &self.result)?;
        match &compute.second_result {
            Some(second) => frame.write(second, instruction.first_lane, lanes, &self.second_result),
            None => Ok(()),
        }
    }

    /// Computes each lane's result from its first `N` sources.
    #[inline(always)]
    pub fn map<const N: usize>(&mut self, operation: impl Fn([u64; N]) -> u64) {
        for lane in 0..self.size.min(32) {
            self.result[lane] = operation(std::array::from_fn(|index| self.sources[index][lane]));
        }
    }

    /// Changes each lane's result.
    #[inline(always)]
    pub fn adjust(&mut self, change: impl Fn(u64) -> u64) {
        self.result[..self.size].iter_mut().for_each(|value| *value = change(*value));
    }

    /// Derives each lane's second result from its first.
    #[inline(always)]
    pub fn derive_second(&mut self, derive: impl Fn(u64) -> u64) {
        let pairs = self.second_result.iter_mut().zip(&self.result[..self.size]);
        pairs.for_each(|(second, first)| *second = derive(*first));
    }
}

/// All ones or all zeros, as a comparison gives.
#[inline(always)]
pub fn truth(holds: bool) -> u64 {
    u64::from(holds).wrapping_neg()
}
