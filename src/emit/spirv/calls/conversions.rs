//! OpenCL's conversions, with their signs, saturation and rounding.

use rspirv::spirv::{Decoration, FPRoundingMode, Op, OpenclStd100Op};

use crate::{
    emit::spirv::{Id, Operand, Result, Writer, refuse, types::Shape},
    ir::Value,
    target::builtins::Conversion,
};

impl<'ir> Writer<'ir> {
    pub(super) fn conversion(&mut self, call: Value<'ir>, conversion: Conversion) -> Result<Operand> {
        let (value, ty) = (self.operand(call.operand(0))?, self.ty(call.ty())?);
        if self.lanes(value.ty) != self.lanes(ty) {
            return refuse("a conversion cannot change the number of lanes", "convert to a vector of the same length");
        }
        let (op, usual_rounding) = match (self.shape(self.scalar(value.ty)), self.shape(self.scalar(ty))) {
            (Shape::Int(from), Shape::Int(to)) => return Ok(self.between_integers(value, ty, [from, to], conversion)),
            _ if value.ty == ty => return Ok(value),
            // A wider float holds every value exactly.
            (Shape::Float(from), Shape::Float(to)) if from < to => return Ok(self.op(Op::FConvert, ty, &[value.id])),
            (Shape::Float(_), Shape::Float(_)) => (Op::FConvert, FPRoundingMode::RTE),
            (Shape::Float(_), _) if conversion.to_signed => (Op::ConvertFToS, FPRoundingMode::RTZ),
            (Shape::Float(_), _) => (Op::ConvertFToU, FPRoundingMode::RTZ),
            _ if conversion.from_signed => (Op::ConvertSToF, FPRoundingMode::RTE),
            _ => (Op::ConvertUToF, FPRoundingMode::RTE),
        };
        let result = self.op(op, ty, &[value.id]);
        if let Some(mode) = conversion.rounding.filter(|&mode| mode != usual_rounding as u32) {
            self.decorate(result.id, Decoration::FPRoundingMode, &[mode]);
        }
        if conversion.saturates && usual_rounding == FPRoundingMode::RTZ {
            self.decorate(result.id, Decoration::SaturatedConversion, &[]);
        }
        Ok(result)
    }

    /// Saturates by clamping, since SPIR-V has no conversion that keeps the width and IGC lacks some of the others.
    fn between_integers(
        &mut self,
        mut value: Operand,
        ty: Id,
        [from, to]: [u32; 2],
        conversion: Conversion,
    ) -> Operand {
        let [floor, ceiling] = conversion.limits(from, to);
        let minimum = if conversion.from_signed { OpenclStd100Op::s_min } else { OpenclStd100Op::u_min };
        for (op, limit) in [(OpenclStd100Op::s_max, floor), (minimum, ceiling)] {
            if let Some(limit) = limit {
                let limit = self.filled(value.ty, limit as u64);
                value = self.extended(op as u32, value.ty, &[value.id, limit.id]);
            }
        }
        self.resized(value, ty, conversion.from_signed && from < to)
    }
}
