//! Which of LLVM's passes run, and in what order.
//!
//! Left out are those that copy or merge calls: unswitching that copies a loop, sinking of common code,
//! and call-site splitting. So are those that a GPU has no use for: vectorising, partial unrolling and loop idioms.

use super::{checks, float_tests, loops, multiples, references};
use crate::{
    analysis::notes::Note,
    ir::{Function, Optimiser, Slot},
};

/// From LLVM 18 on, a plain `instcombine` aborts unless one round was enough.
const COMBINE: &str = if cfg!(feature = "llvm16") { "instcombine" } else { "instcombine<no-verify-fixpoint>" };
const PROMOTE: &str = "sroa<modify-cfg>";
const BRANCHES: &str = "simplifycfg<switch-range-to-icmp>";
/// A branch that has become a `select` can no longer be threaded into the caller's test of the result.
const KEEPING_BRANCHES: &str =
    if cfg!(feature = "llvm16") { "simplifycfg" } else { "simplifycfg<no-speculate-blocks>" };
/// Makes one loop again of the two that a host's optimiser has made of a loop with a `continue`.
const UNNEST: &str = "simplifycfg<no-keep-loops>";
/// Makes one again of the copies that a host's optimiser has put on each side of a branch. LLVM 16 would do that to
/// convergent calls too.
const REMERGE: &str = if cfg!(feature = "llvm16") { BRANCHES } else { "simplifycfg<hoist-common-insts>" };
const THREAD: &str = "jump-threading,correlated-propagation";
const CHECKS: &str = "constraint-elimination";
const HOIST: &str = "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,\
    licm<allowspeculation>,simple-loop-unswitch<no-nontrivial;trivial>)";
const COUNT: &str = "loop(indvars-without-widening,loop-deletion)";
const UNROLL: &str = "loop-unroll<O2;no-partial;no-peeling;no-profile-peeling;no-runtime;no-upperbound>";

/// Most of LLVM's passes take more than linear time, so a function larger than this is only tidied.
const LARGEST_OPTIMISED: usize = 50_000;

/// Enough to show how large a function is.
pub fn tidy(optimiser: &Optimiser, function: Function<'_>) {
    let passes = [PROMOTE, "early-cse", KEEPING_BRANCHES, COMBINE, KEEPING_BRANCHES].join(",");
    float_tests::with_fences(function, || optimiser.run(function, &passes));
}

pub fn for_host_code(optimiser: &Optimiser, function: Function<'_>) {
    let run = |passes: &[&str]| run(optimiser, function, passes);
    tidy_if_large(optimiser, function);
    run(&[PROMOTE, "early-cse<memssa>", THREAD, KEEPING_BRANCHES, COMBINE, "memcpyopt", PROMOTE]);
    references::fold_null_tests(function, optimiser);
    run(&["gvn", THREAD, KEEPING_BRANCHES, COMBINE]);
    if !function.has_attribute(Slot::Function, "convergent") {
        run(&[UNNEST]);
    }
    // A GPU has no use for the host's vectors: each lane is a work-item already.
    run(&[REMERGE, "expand-reductions", "scalarizer", COMBINE]);
    run(&[CHECKS, HOIST, BRANCHES, COMBINE]);
    loops::count_pointer_steps(function);
    run(&[COMBINE]);
    unroll(optimiser, function);
    loops::order_exit_tests(function, optimiser);
    checks::trips::hoist(function);
    checks::neighbours::merge(function);
    // This sinks the exact tests, before their blocks look small enough to be folded away.
    run(&[COMBINE, "early-cse", BRANCHES]);
}

pub fn for_device_code(optimiser: &Optimiser, function: Function<'_>) {
    let run = |passes: &[&str]| run(optimiser, function, passes);
    tidy_if_large(optimiser, function);
    run(&[PROMOTE, "early-cse<memssa>", THREAD, BRANCHES, COMBINE]);
    if !Note::Optimised.is_in(function.module()) {
        run(&[HOIST, BRANCHES, COMBINE]);
        unroll(optimiser, function);
    }
    run(&[COUNT, COMBINE, "adce", BRANCHES]);
    loops::join_back_edges(function);
}

fn unroll(optimiser: &Optimiser, function: Function<'_>) {
    let run = |passes: &[&str]| run(optimiser, function, passes);
    run(&[UNROLL, PROMOTE, "gvn"]);
    multiples::fold_remainders(function);
    run(&["sccp", "bdce", COMBINE, THREAD, CHECKS, "adce", "dse", BRANCHES]);
    // Unrolling an outer loop may have fixed the count of an inner one.
    if !function.loop_exits().is_empty() {
        run(&[HOIST, BRANCHES, COMBINE, UNROLL]);
        run(&[PROMOTE, "early-cse<memssa>", COMBINE, "adce", BRANCHES]);
    }
}

fn tidy_if_large(optimiser: &Optimiser, function: Function<'_>) {
    if function.instruction_count() > LARGEST_OPTIMISED {
        tidy(optimiser, function);
    }
}

fn run(optimiser: &Optimiser, function: Function<'_>, passes: &[&str]) {
    if function.instruction_count() <= LARGEST_OPTIMISED {
        loops::join_back_edges(function);
        float_tests::with_fences(function, || optimiser.run(function, &passes.join(",")));
    }
}
