//! Splits integers of odd and large widths into limbs. The back end widens odd ones without ever masking them,
//! and stores more bytes than they have. Wide division and float conversions are gone by now; see `wide`.

use super::{
    Site, Splitter,
    limbs::{Arithmetic, limb_types},
};
use crate::{
    ir::{Builder, IntPredicate, Opcode, Type, Value},
    rebuild::{
        arithmetic::width,
        instruction::rebuilt,
        memory::{Access, is_plain_access},
    },
    target::legal::{MOST_BITS, is_number},
};

pub struct Integers;

impl Splitter for Integers {
    fn part_types<'ir>(&self, ty: Type<'ir>) -> Option<Vec<Type<'ir>>> {
        (ty.int_bits().is_some_and(|bits| bits <= MOST_BITS) && !is_number(ty)).then(|| limb_types(ty))
    }

    fn take_apart<'ir>(&self, builder: &Builder<'ir>, whole: Value<'ir>) -> Vec<Value<'ir>> {
        // An undefined limb would break the rule that spare bits are zero.
        let whole = if whole.is_undefined() { whole.ty().zero() } else { whole };
        let arithmetic = Arithmetic { builder, bits: width(whole) };
        let limb = |(ty, at): (_, u32)| builder.resize(arithmetic.shift_limb(Opcode::LShr, whole, 64 * at), ty, false);
        limb_types(whole.ty()).into_iter().zip(0..).map(limb).collect()
    }

    fn put_together<'ir>(&self, builder: &Builder<'ir>, ty: Type<'ir>, parts: &[Value<'ir>]) -> Value<'ir> {
        let arithmetic = Arithmetic { builder, bits: 64 };
        parts.iter().zip(0..).fold(ty.zero(), |whole, (&limb, at)| {
            let limb = arithmetic.shift_limb(Opcode::Shl, builder.resize(limb, ty, false), 64 * at);
            arithmetic.limb(Opcode::Or, whole, limb)
        })
    }

    fn lower<'ir>(&self, site: &Site<'_, 'ir, Self>, instruction: Value<'ir>) -> Option<Vec<Value<'ir>>> {
        use Opcode::*;
        let (builder, ty, opcode) = (&site.builder, instruction.ty(), instruction.opcode()?);
        if instruction.operands().chain([instruction]).any(|value| value.ty().int_bits() > Some(MOST_BITS)) {
            return None;
        }
        let (first, word) = (instruction.operand(0), builder.context().int(64));
        let sized = |value: Value<'ir>| Arithmetic { builder, bits: width(value) };
        let resized = |value: Value<'ir>, to, signed| sized(value).resize(&site.parts(value), to, signed);
        let second = || site.parts(instruction.operand(1));
        Some(match opcode {
            _ if opcode.is_integer_binary() => sized(first).binary(opcode, &site.parts(first), &second())?,
            ICmp => vec![sized(first).compare(instruction.int_predicate(), &site.parts(first), &second())],
            Trunc | ZExt | SExt | BitCast if first.ty().int_bits().and(ty.int_bits()).is_some() => {
                resized(first, ty, opcode == SExt)
            }
            UiToFp | SiToFp if width(first) < 64 => {
                vec![builder.cast(opcode, resized(first, limb_types(first.ty())[0], opcode == SiToFp)[0], ty)]
            }
            FpToUi | FpToSi if width(instruction) < 64 && !site.splits(first.ty()) => {
                sized(instruction).wrapped(&[builder.cast(opcode, first, limb_types(ty)[0])])
            }
            PtrToInt | PtrToAddr => resized(builder.cast(PtrToInt, first, word), ty, false),
            IntToPtr => vec![builder.cast(opcode, resized(first, word, false)[0], ty)],
            Load if is_plain_access(instruction) => load(&Access { builder, whole: instruction }, &sized(instruction)),
            Store if is_plain_access(instruction) => {
                store(&Access { builder, whole: instruction }, &sized(first), &site.parts(first));
                Vec::new()
            }
            Switch => {
                switch(site, instruction);
                Vec::new()
            }
            // Here the integer is an index or a count.
            Gep | Alloca | ExtractElement | InsertElement if !site.splits(ty.scalar()) && is_number_or_pointer(ty) => {
                let index =
                    |it: Value<'ir>| if site.splits(it.ty()) { resized(it, word, opcode == Gep)[0] } else { it };
                vec![rebuilt(builder, instruction, &instruction.operands().map(index).collect::<Vec<_>>(), ty)]
            }
            _ => return None,
        })
    }
}

fn is_number_or_pointer(ty: Type<'_>) -> bool {
    is_number(ty) || ty.is_pointer()
}

/// The accesses that cover exactly the bytes of an integer: each one's offset, and its type.
fn pieces<'ir>(arithmetic: &Arithmetic<'_, 'ir>) -> Vec<(u32, Type<'ir>)> {
    let (mut pieces, mut offset, bytes) = (Vec::new(), 0, arithmetic.bits.div_ceil(8));
    while offset < bytes {
        let size = 1 << (bytes - offset).min(8).ilog2();
        pieces.push((offset, arithmetic.builder.context().int(8 * size)));
        offset += size;
    }
    pieces
}

fn load<'ir>(access: &Access<'_, 'ir>, arithmetic: &Arithmetic<'_, 'ir>) -> Vec<Value<'ir>> {
    let mut limbs: Vec<_> = limb_types(access.whole.ty()).into_iter().map(Type::zero).collect();
    for (offset, ty) in pieces(arithmetic) {
        let limb = &mut limbs[offset as usize / 8];
        let piece = access.builder.resize(access.load(ty, offset.into()), limb.ty(), false);
        *limb = arithmetic.limb(Opcode::Or, *limb, arithmetic.shift_limb(Opcode::Shl, piece, offset % 8 * 8));
    }
    if arithmetic.bits.is_multiple_of(8) { limbs } else { arithmetic.wrapped(&limbs) }
}

fn store<'ir>(access: &Access<'_, 'ir>, arithmetic: &Arithmetic<'_, 'ir>, limbs: &[Value<'ir>]) {
    for (offset, ty) in pieces(arithmetic) {
        let piece = arithmetic.shift_limb(Opcode::LShr, limbs[offset as usize / 8], offset % 8 * 8);
        access.store(access.builder.resize(piece, ty, false), offset.into());
    }
}

/// A switch on several limbs first finds the number of its case.
fn switch<'ir>(site: &Site<'_, 'ir, Integers>, old: Value<'ir>) {
    let (builder, mut cases) = (&site.builder, old.switch_cases());
    let (arithmetic, limbs) = (Arithmetic { builder, bits: width(old.operand(0)) }, site.parts(old.operand(0)));
    let mut selector = if limbs.len() == 1 { limbs[0] } else { builder.int(32, 0) };
    for ((case, _), number) in cases.iter_mut().zip(1..) {
        let case_limbs = site.parts(*case);
        *case = case_limbs[0];
        if limbs.len() > 1 {
            *case = builder.int(32, number);
            selector = builder.select(arithmetic.compare(IntPredicate::Eq, &limbs, &case_limbs), *case, selector);
        }
    }
    builder.switch(selector, old.successors()[0], &cases);
}
