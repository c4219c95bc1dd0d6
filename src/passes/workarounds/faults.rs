//! The faults of other tools that xelower avoids. `docs/workarounds.md` is made from this table.

use std::ops::Range;

use crate::{options::Options, target::igc::IgcVersion};

pub enum Tool {
    /// LLVM 22's SPIR-V back end, which `llc` and `clang` run on xelower's IR output.
    BackEnd,
    /// These releases of Intel's compiler.
    Igc(Range<IgcVersion>),
}

const EVERY_IGC: Tool = Tool::Igc(IgcVersion::FIRST..IgcVersion::LAST);
/// For a fault that 1.0.12504 has and 2.40 has not. The releases between them are untested, and count as faulty.
const OLD_IGC: Tool = Tool::Igc(IgcVersion::FIRST..IgcVersion([2, 40, 0]));

/// For a fault that 2.40 has, from the first release whose source has its cause.
const fn igc_from(release: [u32; 3]) -> Tool {
    Tool::Igc(IgcVersion(release)..IgcVersion::LAST)
}

#[cfg_attr(not(test), allow(dead_code, reason = "only the test and the manual read the name and the effect"))]
pub struct Fault {
    /// `reproducers/NAME.ll` shows it.
    pub name: &'static str,
    pub tool: Tool,
    /// The stage of the pipeline that avoids it.
    pub stage: &'static str,
    /// What goes wrong.
    pub effect: &'static str,
}

const fn fault(name: &'static str, tool: Tool, stage: &'static str, effect: &'static str) -> Fault {
    Fault { name, tool, stage, effect }
}

const fn igc_before(mended: [u32; 3]) -> Tool {
    Tool::Igc(IgcVersion::FIRST..IgcVersion(mended))
}

const FLOATS: &str = "xe-avoid-float-rewrites";

#[rustfmt::skip]
pub const FAULTS: &[Fault] = &[
    fault("conversion-sign", Tool::BackEnd, "xe-avoid-conversions",
        "A widening `convert_T` extends by the sign of its result, not by that of its source"),
    fault("field-address", Tool::BackEnd, "xe-avoid-inner-addresses",
        "A byte offset in an initialiser becomes the number of a field"),
    fault("reassociation", Tool::BackEnd, "xe-avoid-reassociation",
        "`reassoc` is written as `Fast`, which promises that there is no NaN"),
    fault("group-sync", Tool::BackEnd, "xe-avoid-group-sync",
        "The barrier of `<gpuintrin.h>` names no memory, and so gets no fence"),
    fault("saturating-conversion", Tool::BackEnd, "xe-avoid-conversions",
        "`convert_T_sat` between integers of the same sign gets the wrong limits"),
    fault("image-format", Tool::BackEnd, "xe-avoid-builtin-faults",
        "`get_image_channel_order` and `_data_type` give SPIR-V's numbers, not OpenCL's"),
    fault("all-and-any", Tool::BackEnd, "xe-avoid-builtin-faults",
        "`all` and `any` hand integers to instructions that take booleans"),
    fault("async-copy", Tool::BackEnd, "xe-avoid-builtin-faults",
        "`async_work_group_copy` gets a stride of 32 bits, which IGC cannot link"),
    fault("copy-alignment", Tool::BackEnd, "xe-avoid-copy-alignment",
        "The source of a `memcpy` is said to have the target's alignment"),
    fault("array-of-addresses", Tool::BackEnd, "xe-avoid-typed-memory",
        "The elements of an array of addresses get different types"),
    fault("first-field", Tool::BackEnd, "xe-avoid-typed-memory",
        "The index of a struct's first field can be an `OpConstantNull`"),
    fault("wide-alignment", Tool::BackEnd, "xe-avoid-wide-alignment",
        "A stack slot that is aligned to 128 bytes or more gets another alignment"),
    fault("folded-operand", Tool::BackEnd, "xe-avoid-folding",
        "An operation on constants is folded, and some users of the result are then invalid"),
    fault("extended-truncation", Tool::BackEnd, "xe-avoid-extensions",
        "`zext (trunc x)` becomes a mask of `x`, even if `x` is wider than the result"),
    fault("shrunken-slot", Tool::BackEnd, "xe-avoid-pointee-guesses",
        "A byte array on the stack from which a pointer is loaded shrinks to that pointer"),
    fault("typed-space-test", Tool::BackEnd, "xe-avoid-pointee-guesses",
        "`to_global` and its kin get a pointer to something other than bytes, which IGC 1.0.12504 cannot link"),
    fault("read-only-function", Tool::BackEnd, "xe-avoid-attributes",
        "A function that only reads memory is marked `Const`, which promises that it reads none"),
    fault("lazy-binding", Tool::BackEnd, "xe-avoid-attributes",
        "A `nonlazybind` function is called through a null pointer"),
    fault("odd-copy", EVERY_IGC, "xe-avoid-odd-copies",
        "A short copy of an odd size becomes an integer such as `i24`, on which it can crash"),
    fault("odd-piece", EVERY_IGC, "xe-avoid-odd-pieces",
        "A slot that is written as a byte and read as a word leaves an integer such as `i56`, which loses bytes"),
    fault("tagged-null", EVERY_IGC, "xe-avoid-null-casts",
        "A null private or local pointer that is cast to generic is no longer null"),
    fault("boolean-vectors", OLD_IGC, "xe-avoid-boolean-vectors",
        "It aborts on `OpLogicalEqual` and `OpLogicalNotEqual` of vectors"),
    fault("parallel-edges", OLD_IGC, "xe-avoid-parallel-edges",
        "It aborts on a phi that has several edges from one block"),
    fault("load-merging", Tool::Igc(IgcVersion::FIRST..IgcVersion([1, 0, 12812])), "xe-avoid-load-merging",
        "Its merging of loads recurses without end on some cycles of phis"),
    fault("private-zero", EVERY_IGC, "xe-avoid-private-nulls",
        "The first stack slot of a thread's first lane is at address 0, and so equal to null"),
    fault("narrowed-null", EVERY_IGC, "xe-avoid-private-nulls",
        "A choice between null and a private pointer is narrowed, and its null then tagged"),
    fault("late-null-check", igc_from([2, 23, 0]), "xe-avoid-moved-casts",
        "After a `to_private`, null is tagged in the functions that were compiled before it"),
    fault("retyped-select", EVERY_IGC, "xe-avoid-moved-casts",
        "A choice of private pointers that is cast to generic gets the tag in its other uses too"),
    fault("early-load", igc_from([2, 23, 0]), "xe-avoid-moved-casts",
        "A load from a choice of a local and a global pointer is done where they were cast, before later stores"),
    fault("constant-cast", igc_from([2, 17, 0]), "xe-avoid-global-casts",
        "`to_global` succeeds for the address of a local variable"),
    fault("thread-number", EVERY_IGC, "xe-avoid-thread-numbers",
        "If only subroutines have stack slots, one finds its own from a thread number that is not yet computed"),
    fault("merged-slots", igc_from([2, 8, 0]), "xe-avoid-slot-merging",
        "A stack slot whose address escapes shares its place while it is alive"),
    fault("carried-slot", igc_from([2, 8, 0]), "xe-avoid-slot-merging",
        "A stack slot that is used only in a loop loses its value between trips"),
    fault("merged-alignment", igc_from([2, 8, 0]), "xe-avoid-slot-merging",
        "A stack slot that shares the place of a larger one gets the alignment of that"),
    fault("constant-field", EVERY_IGC, "xe-avoid-struct-slots",
        "A field of a struct on the stack keeps its constant, although it is written through a choice of pointers"),
    fault("chosen-null", igc_from([2, 39, 0]), "xe-avoid-chosen-nulls",
        "A load through a choice between null and a stack slot reads near address 0 for the lanes that skip it"),
    fault("straddling-access", igc_from([1, 0, 16000]), "xe-avoid-transposed-slots",
        "An access that spans two elements of a private array goes to other bytes"),
    fault("last-piece", igc_from([1, 0, 16000]), "xe-avoid-transposed-slots",
        "A private array whose size is no multiple of 4 overlaps the next one"),
    fault("speculated-insert", EVERY_IGC, "xe-avoid-speculated-inserts",
        "`if (n < 4) array[n] = x` writes a register beyond a small private array"),
    fault("guarded-shift", EVERY_IGC, "xe-avoid-guarded-poison",
        "In an unrolled loop, `n < 32 && x >> n > 5` is poison for a larger `n`, and the code around it is deleted"),
    fault("guarded-conversion", EVERY_IGC, "xe-avoid-guarded-poison",
        "The same for `x < 1e9 && (int)x > 5`"),
    fault("saturated-test", EVERY_IGC, "xe-avoid-guarded-poison",
        "The same for `convert_int_sat(x) > 5`"),
    fault("frozen-shift", EVERY_IGC, "xe-avoid-frozen-poison",
        "The same for a shift whose `freeze` is dropped, as SPIR-V requires"),
    fault("guarded-lane", EVERY_IGC, "xe-avoid-guarded-poison",
        "The same for `n < 4 && vector[n] > 5`"),
    fault("inner-load", EVERY_IGC, "xe-avoid-misaligned-accesses",
        "Of loads at bytes 0, 4 and 2 that are merged, the last gives the word at byte 0"),
    fault("odd-store", EVERY_IGC, "xe-avoid-misaligned-accesses",
        "A volatile load from an odd place in a stack slot leaves the store of an `i56`, which loses bytes"),
    fault("stale-load", igc_from([1, 0, 15771]), "xe-avoid-stale-loads",
        "A uniform load in a loop that writes is merged with one before the loop"),
    fault("hoisted-load", igc_from([2, 6, 0]), "xe-avoid-hoisted-loads",
        "A load from a choice of global addresses is moved above the branch that guards one"),
    fault("loop-exit", EVERY_IGC, "xe-avoid-loop-exits",
        "After a loop with several exits, a value is the one that another exit would have left"),
    fault("shared-exit", igc_from([2, 31, 0]), "xe-avoid-shared-exits",
        "Where two exits of a loop meet, a choice by the condition of a branch always takes one side"),
    fault("rare-exit", EVERY_IGC, "xe-avoid-rare-exits",
        "In a loop whose exits are all under a varying branch, a phi where its sides meet gives all lanes one value"),
    fault("ring-index", igc_from([1, 0, 14000]), "xe-avoid-ring-indices",
        "On pvc and cri, two indices in a loop that wrap, as `(i + 1) & 3` does, are taken to keep their distance"),
    fault("byte-index", EVERY_IGC, "xe-avoid-byte-indices",
        "An 8-bit index into a vector of bytes, or a table of small numbers, gets stray upper bits"),
    fault("table-rewrite", igc_from([2, 0, 0]), "xe-avoid-table-rewrites",
        "A small constant array that is read with another stride or width gives other entries"),
    fault("raised-alignment", EVERY_IGC, "xe-avoid-raised-alignment",
        "A variable is taken to have more alignment than it was laid out with"),
    fault("called-ballot", EVERY_IGC, "xe-avoid-called-ballots",
        "A ballot in a function that stays a call counts the lanes that did not call it"),
    fault("narrow-atomic", EVERY_IGC, "xe-avoid-narrow-atomics",
        "In a signed 16-bit atomic minimum or maximum, idle lanes count as -1 or 0"),
    fault("mixed-division", EVERY_IGC, "xe-avoid-mixed-divisions",
        "A signed and an unsigned division of the same 32-bit operands become one"),
    fault("wrapped-dividend", igc_from([2, 12, 0]), "xe-avoid-wrapped-dividends",
        "The quotient and remainder of `x + 1` are derived from those of `x`, even if the sum wraps"),
    fault("empty-shift", EVERY_IGC, "xe-avoid-empty-shifts",
        "With `-cl-opt-disable` and emulated 64-bit integers, `x << 0` copies the low half into the high one"),
    fault("false-carry", EVERY_IGC, "xe-avoid-false-carries",
        "Beside `x + 5`, the number `x == -1` becomes the carry of that sum"),
    fault("overflow-phi", EVERY_IGC, "xe-avoid-overflow-tests",
        "It can crash on a loop that multiplies or adds until the result overflows"),
    fault("folded-negation", EVERY_IGC, "xe-avoid-folded-negations",
        "The negation or the magnitude of the least integer is positive in a comparison, a division or a conversion"),
    fault("bounded-loop", igc_from([1, 0, 16000]), "xe-avoid-bounded-loops",
        "After a loop over the start of a short private array, a value is that of one trip more"),
    fault("split-barrier", EVERY_IGC, "xe-avoid-split-barriers",
        "With 32 lanes on a device before pvc, each thread signals a split barrier twice"),
    fault("last-group", EVERY_IGC, "xe-avoid-last-groups",
        "In a function that is called through the stack, a smaller last group gets the global ids of others"),
    fault("returned-lane", EVERY_IGC, "xe-avoid-returned-lanes",
        "It crashes on a subroutine that returns a lane of a vector that it has loaded"),
    fault("rounded-zero", EVERY_IGC, "xe-avoid-rounded-zeros",
        "`frexp`, `nextafter`, `sin` of a `float`, and `floor`, `ceil` and `expm1` of a `double`, give +0 for -0"),
    fault("moved-addend", EVERY_IGC, FLOATS,
        "`x + C > D` becomes `x > D - C`, so `1 + e > 1` holds for any positive `e`"),
    fault("subtraction-from-zero", EVERY_IGC, FLOATS,
        "`0 - x` becomes `-x`, which is -0 for a zero"),
    fault("conditional-increment", EVERY_IGC, FLOATS,
        "`x + (c ? 1 : 0)` skips the addition of 0, so -0 stays -0"),
    fault("chosen-minus-zero", EVERY_IGC, FLOATS,
        "`a < b ? x : -0` gives +0"),
    fault("absolute-value", EVERY_IGC, FLOATS,
        "`x < 0 ? -x : x` becomes `fabs(x)`, which changes -0"),
    fault("saturation", EVERY_IGC, FLOATS,
        "A clamp to 0 and 1 becomes the hardware's, which makes 0 of a NaN and of -0"),
    fault("clamped-conversion", EVERY_IGC, FLOATS,
        "A clamp to the limits of an integer joins the conversion after it, which makes 0 of a NaN"),
    fault("dropped-guard", EVERY_IGC, FLOATS,
        "The tests in `w == 0 ? a : a + w * x` and `t == 1 ? b : (b - a) * t + a` are dropped"),
    fault("squared-root", EVERY_IGC, FLOATS,
        "`sqrt(x) * sqrt(x)` becomes `x`"),
    fault("widened-half", EVERY_IGC, FLOATS,
        "Arithmetic on floats that were rounded to `half` uses the floats, if its result is widened"),
    fault("cancelled-division", igc_from([1, 0, 15771]), FLOATS,
        "`a / b * b` becomes `a`"),
    fault("butterfly", igc_from([1, 0, 16511]), FLOATS,
        "Sums and products over `sub_group_shuffle_xor` become a reduction, which rounds in another order"),
    fault("equal-floats", igc_from([2, 33, 0]), FLOATS,
        "After `if (x == y)` with a uniform `y`, `x` is `y`, even if one is -0 and the other +0"),
    fault("half-round-trip", Tool::Igc(IgcVersion([1, 0, 12663])..IgcVersion([2, 38, 0])), FLOATS,
        "A `float` that is rounded to `half` and widened again is not rounded"),
    fault("hardware-minimum", igc_before([2, 39, 0]), FLOATS,
        "`a < b ? a : b` becomes the hardware's minimum, which gives `a` if `b` is a NaN"),
    fault("fraction", igc_before([1, 0, 16510]), FLOATS,
        "`x - floor(x)` becomes the hardware's fraction, which is never 1"),
    fault("blend", igc_before([1, 0, 13822]), FLOATS,
        "`x * (1 - t) + y * t` becomes `(y - x) * t + x`"),
];

impl Fault {
    fn matters(&self, options: &Options) -> bool {
        match &self.tool {
            Tool::BackEnd => !options.bypasses_back_end,
            Tool::Igc(faulty) => {
                let used = options.igc_releases();
                used.start < faulty.end && faulty.start < used.end
            }
        }
    }
}

/// Whether a tool that may see the module has the fault of this name.
pub fn is_present(name: &str, options: &Options) -> bool {
    FAULTS.iter().find(|fault| fault.name == name).expect("a row of the table").matters(options)
}

/// Whether a stage has to run. A workaround need not, if its faults are all in tools that will not see the module.
pub fn is_needed(stage: &str, options: &Options) -> bool {
    let mut faults = FAULTS.iter().filter(|fault| fault.stage == stage).peekable();
    faults.peek().is_none() || faults.any(|fault| fault.matters(options))
}
