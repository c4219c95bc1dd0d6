//! Decorations: those that the front end attached as metadata, and those that stand for LLVM's flags.

use rspirv::spirv::{Decoration, FPFastMathMode, Op};

use super::{Id, Operand, Result, Writer};
use crate::{
    ir::{Flags, Map, Set, Value},
    target::decorations::{self, LIST, OPERAND_CACHE_HINTS, is_cache_hint},
};

const FAST_MATH_MODES: [(Flags, FPFastMathMode); 5] = [
    (Flags::NO_NANS, FPFastMathMode::NOT_NAN),
    (Flags::NO_INFINITIES, FPFastMathMode::NOT_INF),
    (Flags::NO_SIGNED_ZEROS, FPFastMathMode::NSZ),
    (Flags::ALLOW_RECIPROCAL, FPFastMathMode::ALLOW_RECIP),
    // `Fast` implies all the others, so `reassoc` and `afn` alone have no bit.
    (Flags::FAST, FPFastMathMode::FAST),
];

#[derive(Default)]
pub struct Decorations {
    /// What has been written for ids that came with metadata, which may repeat what an attribute says.
    written: Map<Id, Set<(Decoration, Option<u32>)>>,
    /// The cache hints of pointers. IGC looks for them on the very operand of an access, so a cast repeats them.
    cache_hints: Map<Id, Vec<(Decoration, Vec<u32>)>>,
}

impl<'ir> Writer<'ir> {
    pub(super) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        let may_repeat =
            matches!(decoration, Decoration::FuncParamAttr | Decoration::UserSemantic) || is_cache_hint(decoration);
        let key = (decoration, operands.first().copied().filter(|_| may_repeat));
        let is_new = |written: &mut Set<_>| written.insert(key) || decoration == Decoration::UserSemantic;
        if self.decorations.written.get_mut(&id).is_none_or(is_new) {
            self.binary.decorate(id, decoration, operands);
        }
    }

    /// Writes the `!spirv.Decorations` of an instruction or a symbol.
    pub(super) fn attached_decorations(&mut self, value: Value<'ir>, id: Id) -> Result<()> {
        value.attachment_list(LIST).into_iter().try_for_each(|node| self.attached_decoration(node, 0, id))
    }

    pub(super) fn attached_decoration(&mut self, node: Value<'ir>, extra: usize, id: Id) -> Result<()> {
        let Some(attached) = decorations::read(node, extra)? else { return Ok(()) };
        let is_later =
            matches!(attached.kind, Decoration::UserSemantic | Decoration::NoSignedWrap | Decoration::NoUnsignedWrap);
        if is_later && self.binary.minor_version < 4 {
            return Ok(());
        }
        self.binary.require(attached.feature)?;
        self.decorations.written.entry(id).or_default();
        self.decorate(id, attached.kind, &attached.operands);
        if is_cache_hint(attached.kind) {
            self.decorations.cache_hints.entry(id).or_default().push((attached.kind, attached.operands));
        }
        Ok(())
    }

    pub(super) fn repeat_cache_hints(&mut self, from: Id, to: Id) {
        for (kind, operands) in self.decorations.cache_hints.get(&from).cloned().unwrap_or_default() {
            self.decorate(to, kind, &operands);
        }
    }

    /// The pointer that is operand `index` of an instruction, with the cache hints that the instruction has for it.
    pub(super) fn with_cache_hints(&mut self, user: Value<'ir>, index: usize, pointer: Operand) -> Result<Operand> {
        let mut hints = user.attachment_list(OPERAND_CACHE_HINTS);
        hints.retain(|hint| {
            hint.metadata_operands().last().and_then(|last| (*last)?.as_unsigned()) == Some(index as u64)
        });
        if hints.is_empty() {
            return Ok(pointer);
        }
        let no_step = self.word(0);
        let hinted = self.op(Op::PtrAccessChain, pointer.ty, &[pointer.id, no_step]);
        hints.into_iter().try_for_each(|hint| self.attached_decoration(hint, 1, hinted.id))?;
        Ok(hinted)
    }

    /// Writes the flags of an instruction that became `op`. Leaving one out only ever promises less.
    pub(super) fn flags(&mut self, instruction: Value<'ir>, op: Op, id: Id) {
        let flags = instruction.flags();
        match op {
            Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical if self.binary.minor_version >= 4 => {
                if flags.has(Flags::NO_SIGNED_WRAP) {
                    self.decorate(id, Decoration::NoSignedWrap, &[]);
                }
                if flags.has(Flags::NO_UNSIGNED_WRAP) {
                    self.decorate(id, Decoration::NoUnsignedWrap, &[]);
                }
            }
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => self.fast_math(flags, id),
            // Only SPIR-V 1.6 has these flags on comparisons and on negation.
            _ if self.binary.minor_version >= 6 => self.fast_math(flags, id),
            _ => {}
        }
    }

    fn fast_math(&mut self, flags: Flags, id: Id) {
        let modes = FAST_MATH_MODES.iter().filter(|(flag, _)| flags.has(*flag));
        let mask = modes.fold(0, |mask, (_, mode)| mask | mode.bits());
        if mask != 0 {
            self.decorate(id, Decoration::FPFastMathMode, &[mask]);
        }
    }
}
