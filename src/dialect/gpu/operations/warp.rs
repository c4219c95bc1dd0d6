//! What the lanes of a warp do together. A warp is a sub-group of 32.
//!
//! An operation without a mask is among the lanes that are active. One with a mask is among the lanes that it names,
//! even if they are on different sides of a branch. So it first becomes one of the calls in [`MASKED`], which
//! `xe-retarget-barriers` joins across branches, and which `xe-retarget-warps` then builds from the first kind.

use crate::{
    analysis::collectives::MASKED_PREFIX,
    dialect::gpu::{Call, Row, WARP_SIZE},
    ir::Type,
    rebuild::term::Term,
};

/// Each takes the mask first.
#[rustfmt::skip]
pub const MASKED: &[Row] = &[
    Row("barrier", "v = i32", |c| barrier(c, None)),
    Row("ballot", "i32 = i32 i1", |c| ballot(c, None, c[1]) & c[0]),
    Row("shuffle", "i32 = i32 i32 i32", |c| read_lane(c, None, c[1], c[2])),
    Row("match", "i32 = i32 i32", |c| for_each_value(c, c[1], |has_it| ballot(c, None, has_it)) & c[0]),
    Row("reduce.{add,min,max,umin,umax,and,or,xor}", "i32 = i32 i32", reduce_each_mask),
    Row("meet", "i1 = i32 i32 i32", meet),
];

/// The lanes that take part. `None` for the active ones.
pub type Mask<'a> = Option<Term<'a>>;

fn collective<'a>(call: &Call<'a>, symbol: &str, result: Type<'a>, arguments: &[Term<'a>]) -> Term<'a> {
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.value).collect();
    call.term(call.builder.call_builtin(symbol, result, &arguments, &["convergent"]))
}

fn masked<'a>(call: &Call<'a>, name: &str, arguments: &[Term<'a>]) -> Term<'a> {
    collective(call, &format!("{MASKED_PREFIX}{name}"), arguments[0].ty(), arguments)
}

fn query<'a>(call: &Call<'a>, name: &str) -> Term<'a> {
    let (symbol, word) = (format!("_Z{}{name}v", name.len()), call.builder.context().int(32));
    call.term(call.builder.call_builtin(&symbol, word, &[], &["willreturn", "memory"]))
}

pub fn lane<'a>(call: &Call<'a>) -> Term<'a> {
    query(call, "get_sub_group_local_id")
}

/// The warp's number in its group.
pub fn number<'a>(call: &Call<'a>) -> Term<'a> {
    query(call, "get_sub_group_id")
}

pub fn size<'a>(call: &Call<'a>) -> Term<'a> {
    // The unused call tells `xe-translate-warp-size` that the kernel counts on this number.
    query(call, "get_max_sub_group_size");
    call.int(WARP_SIZE)
}

pub fn lanes_below<'a>(call: &Call<'a>) -> Term<'a> {
    (call.int(1) << lane(call)) - 1
}

/// The lanes whose number compares with this one's as the name says.
pub fn lane_mask<'a>(call: &Call<'a>) -> Term<'a> {
    let below = lanes_below(call);
    let up_to = (below << 1) | 1;
    call.choose(&[("eq", below + 1), ("lt", below), ("le", up_to), ("gt", !up_to), ("ge", !below)]).expect("a relation")
}

/// Orders the lanes' accesses to both memories.
pub fn barrier<'a>(call: &Call<'a>, mask: Mask<'a>) -> Term<'a> {
    let void = call.builder.context().void();
    match mask {
        Some(mask) => collective(call, &format!("{MASKED_PREFIX}barrier"), void, &[mask]),
        None => collective(call, "_Z17sub_group_barrierj", void, &[call.int(3)]),
    };
    call.nothing()
}

pub fn ballot<'a>(call: &Call<'a>, mask: Mask<'a>, truth: Term<'a>) -> Term<'a> {
    let words = call.builder.context().int(32).vector(4);
    match mask {
        Some(mask) => masked(call, "ballot", &[mask, truth]),
        None => collective(call, "_Z16sub_group_balloti", words, &[truth.resize(32, false)]).member(0),
    }
}

pub fn active<'a>(call: &Call<'a>) -> Term<'a> {
    ballot(call, None, call.truth(true))
}

/// `any`, `all`, `uni` or `ballot`.
pub fn vote<'a>(call: &Call<'a>, mask: Mask<'a>, truth: Term<'a>) -> Term<'a> {
    let nobody = |truth| ballot(call, mask, truth).eq(0);
    match () {
        () if call.has("any") => !nobody(truth),
        () if call.has("all") => nobody(!truth),
        () if call.has("uni") => nobody(truth) | nobody(!truth),
        () => ballot(call, mask, truth),
    }
}

/// The first lane, and whether this is it.
pub fn elect<'a>(call: &Call<'a>) -> Term<'a> {
    let first = ballot(call, Some(call[0]), call.truth(true)).trailing_zeros();
    call.with_flag(first, first.eq(lane(call)))
}

/// The value that lane `source` has. A lane that is not active gives 0, as on AMD's GPUs; NVIDIA leaves that open.
pub fn read_lane<'a>(call: &Call<'a>, mask: Mask<'a>, value: Term<'a>, source: Term<'a>) -> Term<'a> {
    by_words(value, |word| match mask {
        Some(mask) => masked(call, "shuffle", &[mask, word, source]),
        None => shuffle_word(call, word, source).unless(!active(call).bit(source), 0),
    })
}

/// As [`read_lane`], from a lane that is known to be active.
pub fn shuffle_word<'a>(call: &Call<'a>, word: Term<'a>, source: Term<'a>) -> Term<'a> {
    collective(call, "_Z17sub_group_shufflejj", word.ty(), &[word, source])
}

/// Maps each 32 bits of a number or a pointer.
pub fn by_words<'a>(value: Term<'a>, map: impl Fn(Term<'a>) -> Term<'a>) -> Term<'a> {
    let (context, module) = (value.builder.context(), value.builder.module());
    let width = value.ty().space().map_or_else(|| value.width(), |space| module.pointer_bits(space));
    let bits = value.reinterpret(context.int(width));
    let word = |start: u32| map((bits >> start).resize(32, false)).resize(width, false) << start;
    (0..width).step_by(32).map(word).reduce(|low, high| low | high).expect("a word").reinterpret(value.ty())
}

/// NVIDIA's shuffle, of a value, a lane or a distance, and a word that holds the segment's mask and the last lane.
/// A source beyond that lane is the caller itself.
pub fn shuffle<'a>(call: &Call<'a>, mask: Mask<'a>, arguments: &[Term<'a>]) -> Term<'a> {
    let (own, step, segment) = (lane(call), arguments[1] & 31, (arguments[2] >> 8) & 31);
    let limit = (own & segment) | (arguments[2] & 31 & !segment);
    let source = match () {
        () if call.has("up") => own - step,
        () if call.has("down") => own + step,
        () if call.has("bfly") => own ^ step,
        () => (own & segment) | (step & !segment),
    };
    let is_in_range = if call.has("up") { source.ge(limit) } else { source.le(limit) };
    call.with_flag(read_lane(call, mask, arguments[0], own.unless(is_in_range, source)), is_in_range)
}

/// The lanes that have the same value.
pub fn match_any<'a>(call: &Call<'a>, mask: Term<'a>, value: Term<'a>) -> Term<'a> {
    let word = |start: u32| masked(call, "match", &[mask, (value >> start).resize(32, false)]);
    (0..value.width()).step_by(32).map(word).reduce(|low, high| low & high).expect("a word")
}

/// The mask if all its lanes have the same value, and else 0; and which of the two it is.
pub fn match_all<'a>(call: &Call<'a>, mask: Term<'a>, value: Term<'a>) -> Term<'a> {
    let present = ballot(call, Some(mask), call.truth(true));
    let agree = match_any(call, mask, value).eq(present);
    call.with_flag(mask.unless(!agree, 0), agree)
}

/// `operation` is one that [`MASKED`] lists.
pub fn reduce_masked<'a>(call: &Call<'a>, operation: &str, mask: Term<'a>, value: Term<'a>) -> Term<'a> {
    masked(call, &format!("reduce.{operation}"), &[mask, value])
}

/// A `reduce`, a `scan_inclusive` or a `scan_exclusive` of the active lanes.
pub fn combine<'a>(call: &Call<'a>, kind: &str, operation: &str, value: Term<'a>) -> Term<'a> {
    let name = format!("sub_group_non_uniform_{kind}_{}", operation.trim_start_matches(['u', 'f']));
    let symbol =
        format!("_Z{}{name}{}", name.len(), super::conversions::mangled(value.ty(), !operation.starts_with('u')));
    collective(call, &symbol, value.ty(), &[value])
}

fn reduce_each_mask<'a>(call: &Call<'a>) -> Term<'a> {
    let (operation, mask, value) = (call.words().last().expect("an operation"), call[0], call[1]);
    if mask.value.as_signed() == Some(-1) {
        return combine(call, "reduce", operation, value);
    }
    let identity = call.choose(&[("min", i32::MAX), ("max", i32::MIN), ("umin", -1), ("and", -1)]).unwrap_or(0);
    for_each_value(call, mask, |has_it| combine(call, "reduce", operation, value.unless(!has_it, identity)))
}

/// Each lane says which mask and which kind of operation it waits at, with 0 for a barrier of the group. It may go on
/// if the lanes of that mask say the same, but for those that have returned or are at the barrier. If no lane may, all are
/// at the barrier, or else the program has broken CUDA's rules and the others go on as they are.
fn meet<'a>(call: &Call<'a>) -> Term<'a> {
    let (mask, kind) = (call[1], call[2]);
    let [same_mask, same_kind] = [mask, kind].map(|key| for_each_value(call, key, |has_it| ballot(call, None, has_it)));
    let (is_working, working) = (kind.ne(0), ballot(call, None, kind.ne(0)));
    let is_ready = is_working & (mask & working & !(same_mask & same_kind)).eq(0);
    is_ready | working.eq(0) | (is_working & ballot(call, None, is_ready).eq(0))
}

/// Runs `body` once for each `key` that an active lane has, and gives each lane the result for its own. All lanes
/// stay active in it, so that no optimiser can part them.
fn for_each_value<'a>(call: &Call<'a>, key: Term<'a>, body: impl FnOnce(Term<'a>) -> Term<'a>) -> Term<'a> {
    Term::repeat_until([active(call), call.int(0)], |[pending, result]| {
        let has_it = key.eq(shuffle_word(call, key, pending.trailing_zeros()));
        let pending = pending & !ballot(call, None, has_it);
        ([pending, result.unless(has_it, body(has_it))], pending.eq(0))
    })[1]
}
