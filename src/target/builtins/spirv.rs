//! SPIR-V's own instructions and variables as functions: `__spirv_NAME`, `__spirv_ocl_NAME` and `__spirv_BuiltInNAME`.
//!
//! Names, operands and capabilities come from Khronos' grammar. The grammar has no types, so the rows here add them.
//! A name may end in suffixes that tell overloads apart, as `__spirv_ConvertFToU_Ruchar_sat_rte` does.

use rspirv::grammar::{OperandKind, OperandQuantifier, reflect};

use super::{
    Action::{self, Convert, Do, Named, Op},
    Builtin, Conversion, Declared, Instruction, Layout, Opcode, Operation, Refusal, Row, Source,
    Special::*,
    Variable, build, choose,
    recipe::rounding_in,
    rows_named,
};
use crate::target::{
    features::{Feature, JOINT_MATRIX, MATRIX_CHECKS, MATRIX_ELEMENTS, MATRIX_OFFSETS, MATRIX_PREFETCH},
    legal::Obstacle,
};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("__spirv_{IAdd,ISub,IMul,UDiv,SDiv,UMod,SRem,SMod,BitwiseOr,BitwiseXor,BitwiseAnd}", "I = I I | o = o o", Named),
    ("__spirv_Shift{RightLogical,RightArithmetic,LeftLogical}", "I = I I", Named),
    ("__spirv_{SNegate,Not,BitReverse}", "I = I | o = o", Named),
    ("__spirv_{FAdd,FSub,FMul,FDiv,FRem,FMod}", "F = F F | o = o o", Named),
    ("__spirv_FNegate", "F = F | o = o", Named),
    ("__spirv_BitCount", "X = I", Named),
    ("__spirv_BitFieldInsert", "I = I I z z", Named),
    ("__spirv_BitField{S,U}Extract", "I = I z z", Named),
    ("__spirv_VectorTimesScalar", "v: F = F e", Named),
    ("__spirv_Dot", "e = F F", Do(Dot)),
    ("__spirv_{S,U,SU}Dot{,KHR}", "z = I I ...", Named),
    ("__spirv_{S,U,SU}DotAccSat{,KHR}", "z = I I z ...", Named),
    ("__spirv_{IsNan,IsInf,IsFinite,IsNormal,SignBitSet}", "B = F", Named),
    ("__spirv_{Ordered,Unordered} __spirv_F{Ord,Unord}{Equal,NotEqual,LessThan,GreaterThan,LessThanEqual,GreaterThanEqual}",
     "B = F F", Named),
    ("__spirv_LessOrGreater", "B = F F", Op("FOrdNotEqual")),
    ("__spirv_I{,Not}Equal __spirv_{S,U}{Less,Greater}Than{,Equal}", "B = I I", Named),
    ("__spirv_All", "b = ?", Do(Truths { all: true })),
    ("__spirv_Any", "b = ?", Do(Truths { all: false })),
    ("__spirv_Select", "T = B T T", Named),
    ("__spirv_ConvertFTo{S,U}", "I = floats", Convert),
    ("__spirv_Convert{S,U}ToF", "F = ints", Convert),
    ("__spirv_{S,U}Convert __spirv_SatConvert{SToU,UToS}", "I = ints", Convert),
    ("__spirv_FConvert", "F = floats", Convert),
    ("__spirv_ConvertFToBF16INTEL", "H = F32 | o = o", Named),
    ("__spirv_ConvertBF16ToFINTEL", "F32 = H | o = o", Named),
    ("__spirv_RoundFToTF32INTEL", "F32 = F32 | o = o", Named),
    ("__spirv_SpecConstant", "1: T = i32 T | i1 = i32 i1 | i1 = i32 i8", Do(SpecConstant)),
    ("__spirv_SpecConstantComposite", "? = ...", Do(SpecComposite)),

    ("__spirv_GenericCastToPtrExplicit", "* = *bytes | * = *bytes i32", Do(TryCast)),
    ("__spirv_GenericCastToPtr", "* = *bytes | * = *bytes i32", Op("GenericCastToPtr 0")),
    ("__spirv_PtrCastToGeneric", "* = *bytes", Named),
    ("__spirv_ConvertPtrToU", "z = *", Named),
    ("__spirv_ConvertUToPtr", "* = z", Named),
    ("__spirv_Load", "T = *T ...", Named),
    ("__spirv_Store", "v = *T T ...", Named),
    ("__spirv_GenericPtrMemSemantics", "i32 = *bytes", Named),
    ("__spirv_ControlBarrier{,ArriveINTEL,WaitINTEL}", "v = i32 i32 i32", Named),
    ("__spirv_MemoryBarrier", "v = i32 i32", Named),
    ("__spirv_AtomicLoad", "1: T = *T i32 i32", Named),
    ("__spirv_AtomicStore", "1: v = *T i32 i32 T", Named),
    ("__spirv_AtomicExchange", "1: T = *T i32 i32 T", Named),
    ("__spirv_AtomicCompareExchange{,Weak}", "1: I = *I i32 i32 i32 I I", Op("AtomicCompareExchange")),
    ("__spirv_AtomicI{In,De}crement", "1: I = *I i32 i32", Named),
    ("__spirv_Atomic{IAdd,ISub,SMin,UMin,SMax,UMax,And,Or,Xor}", "1: I = *I i32 i32 I", Named),
    ("__spirv_AtomicF{Add,Min,Max}EXT", "1: F = *F i32 i32 F", Named),
    ("__spirv_AtomicFlagTestAndSet", "b = *i32 i32 i32", Named),
    ("__spirv_AtomicFlagClear", "v = *i32 i32 i32", Named),

    ("__spirv_GroupAsyncCopy", "o = i32 *named *named i64 i64 o", Named),
    ("__spirv_GroupWaitEvents", "v = i32 i32 *event", Named),
    ("__spirv_Group{,NonUniform}{All,Any}", "b = i32 b", Named),
    ("__spirv_GroupBroadcast", "T = i32 T ints | i1 = i32 i1 ints", Named),
    ("__spirv_Group{IAdd,SMin,UMin,SMax,UMax,IMulKHR,BitwiseAndKHR,BitwiseOrKHR,BitwiseXorKHR}", "I = i32 i32 I", Named),
    ("__spirv_GroupF{Add,Min,Max,MulKHR}", "F = i32 i32 F", Named),
    ("__spirv_GroupLogical{And,Or,Xor}KHR", "b = i32 i32 b", Named),
    ("__spirv_GroupNonUniformElect", "b = i32", Named),
    ("__spirv_GroupNonUniformAllEqual", "b = i32 ?", Named),
    ("__spirv_GroupNonUniformBroadcastFirst", "T = i32 T | i1 = i32 i1", Named),
    ("__spirv_GroupNonUniform{Broadcast,Shuffle,ShuffleXor,ShuffleUp,ShuffleDown,QuadBroadcast,QuadSwap,RotateKHR}",
     "T = i32 T z ... | i1 = i32 i1 z ...", Named),
    ("__spirv_GroupNonUniformBallot", "i32x4 = i32 b", Named),
    ("__spirv_GroupNonUniformInverseBallot", "b = i32 i32x4", Named),
    ("__spirv_GroupNonUniformBallotBitExtract", "b = i32 i32x4 z", Named),
    ("__spirv_GroupNonUniformBallotBitCount", "z = i32 i32 i32x4", Named),
    ("__spirv_GroupNonUniformBallotFind{L,M}SB", "z = i32 i32x4", Named),
    ("__spirv_GroupNonUniform{IAdd,IMul,SMin,UMin,SMax,UMax,BitwiseAnd,BitwiseOr,BitwiseXor}", "I = i32 i32 I ...", Named),
    ("__spirv_GroupNonUniformF{Add,Mul,Min,Max}", "F = i32 i32 F ...", Named),
    ("__spirv_GroupNonUniformLogical{And,Or,Xor}", "b = i32 i32 b ...", Named),
    ("__spirv_SubgroupShuffle{,Xor}INTEL", "T = T i32", Named),
    ("__spirv_SubgroupShuffle{Down,Up}INTEL", "T = T T i32", Named),
    ("__spirv_SubgroupBlockReadINTEL", "T = *e", Named),
    ("__spirv_SubgroupBlockWriteINTEL", "v = *e T", Named),
    ("__spirv_SubgroupBlockPrefetchINTEL", "v = *bytes i32 ...", Named),
    ("__spirv_Subgroup2DBlockLoad{,Transform,Transpose}INTEL", "v = i32 i32 i32 i32 *bytes i32 i32 i32 i32x2 *bytes", Named),
    ("__spirv_Subgroup2DBlockPrefetchINTEL", "v = i32 i32 i32 i32 *bytes i32 i32 i32 i32x2", Named),
    ("__spirv_Subgroup2DBlockStoreINTEL", "v = i32 i32 i32 i32 *bytes *bytes i32 i32 i32 i32x2", Named),
    ("__spirv_ReadClockKHR", "i64 = i32 | i32x2 = i32", Named),

    ("__spirv_SampledImage", "o = o o", Do(SampledImage)),
    ("__spirv_Image{Read,Fetch,SampleExplicitLod}", "T = o ? ...", Named),
    ("__spirv_ImageWrite", "v = o ints T ...", Named),
    ("__spirv_ImageQuery{Size,Format,Order,Levels,Samples}", "ints = o", Named),
    ("__spirv_ImageQuerySizeLod", "ints = o z", Named),
    ("__spirv_AccessChain", "* = * z", Do(MatrixElement)),
    ("__spirv_CooperativeMatrixLengthKHR", "z = o", Do(MatrixLength)),

    ("__spirv_ocl_printf", "i32 = *bytes ...", Do(Printf)),
    ("__spirv_ocl_prefetch", "v = *named i64", Op("prefetch")),
    ("__spirv_ocl_prefetch", "v = *bytes i64", Op("prefetch")),
    ("__spirv_ocl_vloadn", "v: T = i64 *e | v: T = i64 *e i32", Op("vloadn 0 1 @lanes")),
    ("__spirv_ocl_vstoren", "v: v = T i64 *e", Op("vstoren")),
    ("__spirv_ocl_vload_halfn", "v: F32 = i64 *f16 | v: F32 = i64 *f16 i32", Op("vload_halfn 0 1 @lanes")),
    ("__spirv_ocl_vloada_halfn", "v: F32 = i64 *f16 | v: F32 = i64 *f16 i32", Op("vloada_halfn 0 1 @lanes")),
    ("__spirv_ocl_vstore_half_r", "1: v = F i64 *f16 i32", Op("vstore_half_r 0 1 2 %3")),
    ("__spirv_ocl_vstore_halfn", "v: v = F i64 *f16", Op("vstore_halfn")),
    ("__spirv_ocl_vstore_halfn_r", "v: v = F i64 *f16 i32", Op("vstore_halfn_r 0 1 2 %3")),
    ("__spirv_ocl_vstorea_halfn", "v: v = F i64 *f16", Op("vstorea_halfn")),
    ("__spirv_ocl_vstorea_halfn_r", "v: v = F i64 *f16 i32", Op("vstorea_halfn_r 0 1 2 %3")),
];

/// For an instruction without a row, only the grammar is checked.
const UNTYPED: &Row = &("", "? = ...", Named);

/// Intel's matrix instructions that the grammar lacks: number, whether there is a result, the least and the most
/// operands, which of them is a literal, and the capability.
type Unlisted = (&'static str, u32, bool, [usize; 2], Option<usize>, Feature);
const UNLISTED: &[Unlisted] = &[
    ("JointMatrixLoadINTEL", 6120, true, [3, 5], None, JOINT_MATRIX),
    ("JointMatrixStoreINTEL", 6121, false, [4, 6], None, JOINT_MATRIX),
    ("JointMatrixMadINTEL", 6122, true, [4, 4], None, JOINT_MATRIX),
    ("JointMatrixSUMadINTEL", 6128, true, [4, 4], None, JOINT_MATRIX),
    ("JointMatrixUSMadINTEL", 6129, true, [4, 4], None, JOINT_MATRIX),
    ("JointMatrixUUMadINTEL", 6130, true, [4, 4], None, JOINT_MATRIX),
    ("JointMatrixWorkItemLengthINTEL", 6410, true, [1, 1], None, JOINT_MATRIX),
    ("JointMatrixGetElementCoordINTEL", 6440, true, [2, 2], None, MATRIX_ELEMENTS),
    ("CooperativeMatrixLoadCheckedINTEL", 6193, true, [6, 8], Some(7), MATRIX_CHECKS),
    ("CooperativeMatrixStoreCheckedINTEL", 6194, false, [7, 9], Some(8), MATRIX_CHECKS),
    ("CooperativeMatrixConstructCheckedINTEL", 6195, true, [5, 5], None, MATRIX_CHECKS),
    ("CooperativeMatrixLoadOffsetINTEL", 6239, true, [5, 6], Some(5), MATRIX_OFFSETS),
    ("CooperativeMatrixStoreOffsetINTEL", 6240, false, [6, 7], Some(6), MATRIX_OFFSETS),
    ("CooperativeMatrixPrefetchINTEL", 6449, false, [5, 6], Some(3), MATRIX_PREFETCH),
];

/// How the instructions start that give a module its structure, or that LLVM's own instructions stand for.
const STRUCTURAL: &str = "
    Nop Undef Ext Source Name Member String Line NoLine Module Memory Entry Execution Capability Decorat GroupDecorate
    GroupMember Type Constant SpecConstant Variable Function Label Phi Loop Selection Load Store Copy Ptr InBounds
    Lifetime ArrayLength SizeOf ImageTexel ImageSparse EnqueueKernel GetKernel
";

fn wrong(cause: String, remedy: &str) -> Refusal {
    Refusal::Wrong(Obstacle::of(cause, remedy))
}

fn misspelt(name: &str) -> Refusal {
    let remedy = "spell it as the SPIR-V specification does, without `Op`: `__spirv_GroupIAdd`, `__spirv_ocl_fmax`, \
                  `__spirv_BuiltInWorkgroupId`";
    wrong(format!("SPIR-V has nothing that `{name}` names"), remedy)
}

pub fn resolve<'ir>(symbol: &str, declared: &Declared<'_, 'ir>) -> Result<Builtin<'ir>, Refusal> {
    let full = declared.name.trim_start_matches("__spirv_").split('.').next().unwrap_or_default();
    if let Some(name) = full.strip_prefix("ocl_") {
        return extended(symbol, declared, name.split("_R").next().unwrap_or(name));
    }
    let (name, suffix) = full.split_once('_').unwrap_or((full, ""));
    let lane = ["x", "y", "z"].into_iter().zip(0..).find(|it| it.0 == suffix).map(|it| it.1);
    if let Some(variable) = Variable::named(name.trim_start_matches("BuiltIn")) {
        return read(symbol, declared, variable, lane);
    }

    let rows = rows_named(&format!("__spirv_{name}"));
    let opcode = opcode(name).ok_or_else(|| misspelt(declared.name))?;
    if let (Opcode::Core(grammar), []) = (opcode, rows) {
        let is_structural = STRUCTURAL.split_whitespace().any(|start| name.starts_with(start))
            || reflect::is_block_terminator(grammar.opcode);
        if is_structural || Feature::any_of(grammar.capabilities).is_none() {
            let cause = format!("`Op{name}` is no instruction that a kernel for an Intel GPU can call");
            return Err(wrong(cause, "write the operation in plain IR, or with an OpenCL builtin"));
        }
    }
    let (row, fit) = choose(symbol, declared, if rows.is_empty() { &[UNTYPED] } else { rows })?;
    let operation = match row.2 {
        Convert => Operation::Convert(conversion(name, suffix)),
        Named => {
            let operands = operands(name, opcode, fit.passing.len());
            let operands =
                operands.filter(|_| opcode.has_result() != declared.ty.result().is_void()).ok_or_else(|| {
                    let cause = format!("`Op{name}` does not have the operands or the result of `{}`", declared.ty);
                    wrong(cause, "declare it with the operands that the SPIR-V specification lists")
                })?;
            Operation::Instruction(Instruction { opcode, operands })
        }
        action => return build(declared, action, fit),
    };
    Ok(Builtin::new(operation, declared, fit))
}

#[cfg(test)]
pub fn is_instruction(builtin: &str) -> bool {
    opcode(builtin.trim_start_matches("__spirv_")).is_some()
}

fn opcode(name: &str) -> Option<Opcode> {
    let unlisted = || {
        let &(_, number, has_result, _, _, feature) = UNLISTED.iter().find(|row| row.0 == name)?;
        Some(Opcode::Unlisted { number, has_result, feature })
    };
    // An instruction keeps its number when its extension joins the core.
    Opcode::core(name).or_else(|| Opcode::core(name.strip_suffix("KHR")?)).or_else(unlisted)
}

/// `None` if the instruction cannot have this many operands.
fn operands(name: &str, opcode: Opcode, count: usize) -> Option<Vec<Source>> {
    let source = |index, is_literal| if is_literal { Source::LiteralArgument(index) } else { Source::Argument(index) };
    let Opcode::Core(grammar) = opcode else {
        let &(_, _, _, [least, most], literal, _) = UNLISTED.iter().find(|row| row.0 == name)?;
        return (least..=most).contains(&count).then(|| (0..count).map(|at| source(at, literal == Some(at))).collect());
    };
    let mut operands = Vec::new();
    for operand in grammar.operands.iter().skip(if opcode.has_result() { 2 } else { 0 }) {
        let next = operands.len();
        if next == count {
            return (operand.quantifier != OperandQuantifier::One).then_some(operands);
        }
        let is_literal =
            !matches!(operand.kind, OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics);
        operands.push(source(next, is_literal));
        // The bits of these two masks call for further operands.
        let rest_are_literals = match (operand.kind, operand.quantifier) {
            (OperandKind::ImageOperands, _) => false,
            (OperandKind::MemoryAccess, _) => true,
            (_, OperandQuantifier::ZeroOrMore) => is_literal,
            _ => continue,
        };
        operands.extend((next + 1..count).map(|at| source(at, rest_are_literals)));
    }
    (operands.len() == count).then_some(operands)
}

fn conversion(name: &str, suffix: &str) -> Conversion {
    Conversion {
        from_signed: !matches!(name, "ConvertUToF" | "UConvert" | "SatConvertUToS"),
        to_signed: !matches!(name, "ConvertFToU" | "UConvert" | "SatConvertSToU"),
        saturates: name.starts_with("Sat") || suffix.split('_').any(|part| part == "sat"),
        rounding: rounding_in(suffix),
    }
}

fn read<'ir>(
    symbol: &str,
    declared: &Declared<'_, 'ir>,
    variable: Variable,
    lane: Option<u32>,
) -> Result<Builtin<'ir>, Refusal> {
    let row: &Row = match (variable.layout, lane) {
        (Layout::Dimensions { .. }, None) => &("", "z = z | i64x3 =", Named),
        (Layout::Dimensions { .. }, Some(_)) | (Layout::Scalar(_), None) => &("", "z =", Named),
        (Layout::Mask, None) => &("", "i32x4 =", Named),
        _ => return Err(misspelt(declared.name)),
    };
    Ok(Builtin::new(Operation::Variable(variable, lane), declared, choose(symbol, declared, &[row])?.1))
}

/// An instruction of `OpenCL.std` has the signature of OpenCL C's function.
fn extended<'ir>(symbol: &str, declared: &Declared<'_, 'ir>, name: &str) -> Result<Builtin<'ir>, Refusal> {
    let opcode = Opcode::extended(name).ok_or_else(|| misspelt(declared.name))?;
    if let rows @ [_, ..] = rows_named(&format!("__spirv_ocl_{name}")) {
        let (row, fit) = choose(symbol, declared, rows)?;
        return build(declared, row.2, fit);
    }
    let rows: &[&Row] = match name.trim_end_matches("_common") {
        "fclamp" => &[&("", "F = F g g", Action::Named)],
        "s_clamp" | "u_clamp" => &[&("", "I = I g g", Action::Named)],
        "s_min" | "u_min" | "s_max" | "u_max" => &[&("", "I = I g", Action::Named)],
        name => rows_named(name.strip_prefix("s_").or(name.strip_prefix("u_")).unwrap_or(name)),
    };
    let (_, fit) = choose(symbol, declared, rows)?;
    let operands = (0..fit.passing.len()).map(Source::Argument).collect();
    Ok(Builtin::new(Operation::Instruction(Instruction { opcode, operands }), declared, fit))
}
