//! LLVM's opcodes and comparison predicates.

use inkwell::llvm_sys::{LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate};

/// Defines an enum that mirrors one of the C API's, with conversions both ways. Those under `also` are only read.
macro_rules! mirror {
    ($(#[$doc:meta])* $name:ident: $raw:ident { $($(#[$only:meta])* $ours:ident = $theirs:ident),* $(,)? }
     $(also { $($(#[$when:meta])* $other:ident => $same:ident),* })?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($ours),* }

        impl $name {
            #[inline]
            pub(super) fn new(raw: $raw) -> Self {
                match raw {
                    $($(#[$only])* $raw::$theirs => Self::$ours,)*
                    $($($(#[$when])* $raw::$other => Self::$same,)*)?
                }
            }

            pub(super) fn raw(self) -> $raw {
                match self {
                    $($(#[$only])* Self::$ours => $raw::$theirs,)*
                    #[allow(unreachable_patterns)]
                    _ => unreachable!("this LLVM has no {self:?}"),
                }
            }
        }
    };
}

mirror! {
    /// What an instruction or a constant expression does.
    #[cfg_attr(not(since_llvm22), allow(dead_code))]
    Opcode: LLVMOpcode {
        Ret = LLVMRet, #[cfg(not(since_llvm23))] Br = LLVMBr,
        Switch = LLVMSwitch, IndirectBr = LLVMIndirectBr, Invoke = LLVMInvoke,
        Unreachable = LLVMUnreachable, CallBr = LLVMCallBr,
        FNeg = LLVMFNeg, Add = LLVMAdd, FAdd = LLVMFAdd, Sub = LLVMSub, FSub = LLVMFSub, Mul = LLVMMul,
        FMul = LLVMFMul, UDiv = LLVMUDiv, SDiv = LLVMSDiv, FDiv = LLVMFDiv, URem = LLVMURem, SRem = LLVMSRem,
        FRem = LLVMFRem, Shl = LLVMShl, LShr = LLVMLShr, AShr = LLVMAShr, And = LLVMAnd, Or = LLVMOr, Xor = LLVMXor,
        Alloca = LLVMAlloca, Load = LLVMLoad, Store = LLVMStore, Gep = LLVMGetElementPtr,
        Trunc = LLVMTrunc, ZExt = LLVMZExt, SExt = LLVMSExt, FpToUi = LLVMFPToUI, FpToSi = LLVMFPToSI,
        UiToFp = LLVMUIToFP, SiToFp = LLVMSIToFP, FpTrunc = LLVMFPTrunc, FpExt = LLVMFPExt,
        PtrToInt = LLVMPtrToInt, #[cfg(since_llvm22)] PtrToAddr = LLVMPtrToAddr, IntToPtr = LLVMIntToPtr,
        BitCast = LLVMBitCast, AddrSpaceCast = LLVMAddrSpaceCast,
        ICmp = LLVMICmp, FCmp = LLVMFCmp, Phi = LLVMPHI, Call = LLVMCall, Select = LLVMSelect,
        UserOp1 = LLVMUserOp1, UserOp2 = LLVMUserOp2, VaArg = LLVMVAArg,
        ExtractElement = LLVMExtractElement, InsertElement = LLVMInsertElement, ShuffleVector = LLVMShuffleVector,
        ExtractValue = LLVMExtractValue, InsertValue = LLVMInsertValue, Freeze = LLVMFreeze,
        Fence = LLVMFence, CmpXchg = LLVMAtomicCmpXchg, AtomicRmw = LLVMAtomicRMW,
        Resume = LLVMResume, LandingPad = LLVMLandingPad, CleanupRet = LLVMCleanupRet, CatchRet = LLVMCatchRet,
        CatchPad = LLVMCatchPad, CleanupPad = LLVMCleanupPad, CatchSwitch = LLVMCatchSwitch,
    }
    also { #[cfg(since_llvm23)] LLVMUncondBr => Br, #[cfg(since_llvm23)] LLVMCondBr => Br }
}

mirror! {
    /// The test of an `icmp`.
    IntPredicate: LLVMIntPredicate {
        Eq = LLVMIntEQ, Ne = LLVMIntNE, Ugt = LLVMIntUGT, Uge = LLVMIntUGE, Ult = LLVMIntULT, Ule = LLVMIntULE,
        Sgt = LLVMIntSGT, Sge = LLVMIntSGE, Slt = LLVMIntSLT, Sle = LLVMIntSLE,
    }
}

mirror! {
    /// The test of an `fcmp`.
    FloatPredicate: LLVMRealPredicate {
        False = LLVMRealPredicateFalse, Oeq = LLVMRealOEQ, Ogt = LLVMRealOGT, Oge = LLVMRealOGE, Olt = LLVMRealOLT,
        Ole = LLVMRealOLE, One = LLVMRealONE, Ord = LLVMRealORD, Uno = LLVMRealUNO, Ueq = LLVMRealUEQ,
        Ugt = LLVMRealUGT, Uge = LLVMRealUGE, Ult = LLVMRealULT, Ule = LLVMRealULE, Une = LLVMRealUNE,
        True = LLVMRealPredicateTrue,
    }
}

impl Opcode {
    pub fn is_integer_binary(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor)
    }

    pub fn is_float_binary(self) -> bool {
        use Opcode::*;
        matches!(self, FAdd | FSub | FMul | FDiv | FRem)
    }

    pub fn is_cast(self) -> bool {
        use Opcode::*;
        matches!(self, Trunc | ZExt | SExt | FpToUi | FpToSi | UiToFp | SiToFp | FpTrunc | FpExt)
            || matches!(self, PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
    }
}

impl IntPredicate {
    pub fn is_signed(self) -> bool {
        self != self.unsigned()
    }

    /// The same test of operands that are read as unsigned.
    pub fn unsigned(self) -> Self {
        match self {
            Self::Sgt => Self::Ugt,
            Self::Sge => Self::Uge,
            Self::Slt => Self::Ult,
            Self::Sle => Self::Ule,
            unsigned => unsigned,
        }
    }

    /// The test that gives the other result.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        self.exchanged(&[(Eq, Ne), (Ugt, Ule), (Uge, Ult), (Sgt, Sle), (Sge, Slt)])
    }

    /// The test that gives the same result for the operands in the other order.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        self.exchanged(&[(Ugt, Ult), (Uge, Ule), (Sgt, Slt), (Sge, Sle)])
    }

    fn exchanged(self, pairs: &[(Self, Self)]) -> Self {
        let mut both_ways = pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        both_ways.find(|&(from, _)| from == self).map_or(self, |(_, to)| to)
    }
}
