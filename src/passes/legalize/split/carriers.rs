//! Moves the floats that the device lacks around as integers of their width. x86-64 passes two `float`s as a
//! `double`, and IGC refuses even a copy of one on a device without fp64.

use super::{Site, Splitter};
use crate::{
    ir::{Builder, Opcode, Type, TypeKind, Value},
    rebuild::instruction::rebuilt,
};

pub struct Carriers {
    pub fp64: bool,
}

impl Carriers {
    fn carrier<'ir>(&self, ty: Type<'ir>) -> Type<'ir> {
        let bits = match ty.scalar().kind() {
            TypeKind::BFloat => 16,
            TypeKind::Double if !self.fp64 => 64,
            TypeKind::WideFloat(bits) => bits,
            _ => return ty,
        };
        ty.with_scalar(ty.context().int(bits))
    }
}

impl Splitter for Carriers {
    const KEEPS_BYTES: bool = true;

    fn part_types<'ir>(&self, ty: Type<'ir>) -> Option<Vec<Type<'ir>>> {
        Some(self.carrier(ty)).filter(|&carrier| carrier != ty).map(|carrier| vec![carrier])
    }

    fn take_apart<'ir>(&self, builder: &Builder<'ir>, whole: Value<'ir>) -> Vec<Value<'ir>> {
        vec![builder.reinterpret(whole, self.carrier(whole.ty()))]
    }

    fn put_together<'ir>(&self, builder: &Builder<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        builder.reinterpret(parts[0], ty)
    }

    fn lower<'ir>(&self, site: &Site<'_, 'ir, Self>, instruction: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        use Opcode::*;
        let (builder, ty) = (&site.builder, self.carrier(instruction.ty()));
        let operands = || instruction.operands().map(|operand| site.parts(operand)[0]).collect::<Vec<_>>();
        Some(vec![match instruction.opcode()? {
            BitCast => builder.reinterpret(operands()[0], ty),
            // A copy would keep fast-math flags, which integers cannot have.
            Select => builder.select(instruction.operand(0), operands()[1], operands()[2]),
            Load | Store | ExtractElement | InsertElement | ShuffleVector => {
                rebuilt(builder, instruction, &operands(), ty)
            }
            _ => return None,
        }])
    }
}
