//! The instructions of PTX that inline assembly may hold. `xe-translate-ptx` reads the text and keeps the registers.
//!
//! Modifiers may come in any order. In a signature, `T` and `U` are the types that an instruction's suffixes name, and
//! `W` is twice as wide as `T`. `*` is an address in brackets, `c` is the carry flag and takes no operand, and a
//! result `T|i1` may have a predicate beside it.

use std::sync::LazyLock;

use super::{
    Call, Refused, Row, Table,
    nvvm::{NO_CLUSTERS, NO_MATRICES, NO_TEXTURES, WHOLE_GROUP},
    operations::{bits, conversions, floats, functions, group, integers, memory, rounding::Rounding, warp},
};
use crate::{
    ir::{FloatPredicate, IntPredicate, Map, Opcode, Space},
    rebuild::term::Term,
    target::legal::Obstacle,
};

#[rustfmt::skip]
pub(super) const TABLE: Table = Table { prefix: "", refused: REFUSED, topics: &[
    ("Moves and choices", &[
        Row("mov.{b,u,s}{16,32,64} mov.{f32,f64,pred} cvta{,.to}.global.u64", "T = T", |c| c[0]),
        Row("selp.{b,u,s}{16,32,64} selp.f{32,64}", "T = T T i1", |c| c[1].unless(c[2], c[0])),
        Row("slct.{b,u,s,f}{32,64}.{s,f}32", "T = T T U", |c| c[1].unless(c[2].ge(c.term(c[2].ty().zero())), c[0])),
        Row("setp.{eq,ne,lt,le,gt,ge}.{u,s,f}{16,32,64} setp.{eq,ne}.b{16,32,64} setp.{lo,ls,hi,hs}.u{16,32,64}
             setp.{equ,neu,ltu,leu,gtu,geu,num,nan}.f{16,32,64}", "i1|i1 = T T", |c| c.with_flag(compare(c), !compare(c))),
        Row("set.{eq,ne,lt,le,gt,ge}.{u,s}32.{u,s,f}{32,64}", "T = U U", |c| compare(c).resize(32, true)),
    ]),
    ("Integers", &[
        Row("add.{u,s}{16,32,64}", "T = T T", |c| c[0] + c[1]),
        Row("sub.{u,s}{16,32,64}", "T = T T", |c| c[0] - c[1]),
        Row("{add,sub}.sat.s32", "T = T T", |c| c[0].apply(if c.has("add") { "sadd.sat" } else { "ssub.sat" }, &[c[1]])),
        Row("mul.{lo,hi}.{u,s}{16,32,64}", "T = T T", product),
        Row("mad.{lo,hi}.{u,s}{16,32,64}", "T = T T T", |c| product(c) + c[2]),
        Row("mul.wide.{u,s}{16,32}", "W = T T", product),
        Row("mad.wide.{u,s}{16,32}", "W = T T W", |c| product(c) + c[2]),
        Row("mul24.{lo,hi}.{u,s}32", "T = T T", product),
        Row("mad24.{lo,hi}.{u,s}32", "T = T T T", |c| product(c) + c[2]),
        Row("div.{u,s}{16,32,64}", "T = T T", |c| integers::divide(c, if is_signed(c) { Opcode::SDiv } else { Opcode::UDiv })),
        Row("rem.{u,s}{16,32,64}", "T = T T", |c| integers::divide(c, if is_signed(c) { Opcode::SRem } else { Opcode::URem })),
        Row("abs.s{16,32,64}", "T = T", |c| integers::absolute(c[0])),
        Row("neg.s{16,32,64}", "T = T", |c| -c[0]),
        Row("min.{u,s}{16,32,64}", "T = T T", |c| c[0].min(c[1], is_signed(c))),
        Row("max.{u,s}{16,32,64}", "T = T T", |c| c[0].max(c[1], is_signed(c))),
        Row("sad.{u,s}{16,32,64}", "T = T T T", |c| integers::distance(c[0], c[1], is_signed(c)) + c[2]),
        Row("dp4a.{u,s}32.{u,s}32", "T = T T T", |c| integers::dot_of_bytes(c, signs(c), c[2])),
        Row("dp2a.{lo,hi}.{u,s}32.{u,s}32", "T = T T T", |c| integers::dot_of_halves(c, signs(c), c.truth(c.has("hi")), c[2])),
    ]),
    ("With carry", &[
        Row("{add,sub}{.cc,c,c.cc}.{u,s}{32,64}", "T = T T c", |c| integers::with_carry(c, c[0], c[1])),
        Row("mad.{lo,hi}.cc.{u,s}{32,64} madc.{lo,hi}{,.cc}.{u,s}{32,64}", "T = T T T c", |c| integers::with_carry(c, product(c), c[2])),
    ]),
    ("Bits", &[
        Row("and.{b16,b32,b64,pred}", "T = T T", |c| c[0] & c[1]),
        Row("or.{b16,b32,b64,pred}", "T = T T", |c| c[0] | c[1]),
        Row("xor.{b16,b32,b64,pred}", "T = T T", |c| c[0] ^ c[1]),
        Row("not.{b16,b32,b64,pred}", "T = T", |c| !c[0]),
        Row("cnot.b{16,32,64}", "T = T", |c| c.fit(c[0].eq(0))),
        Row("lop3.b32", "T = T T T i32", bits::by_truth_table),
        Row("shl.b{16,32,64}", "T = T i32", |c| bits::shift_left(c[0], c[1])),
        Row("shr.{b,u,s}{16,32,64}", "T = T i32", |c| bits::shift_right(c[0], c[1], is_signed(c))),
        Row("shf.{l,r}.{wrap,clamp}.b32", "T = T T T", |c| bits::funnel(c, c.has("l"), [c[1], c[0], c[2]])),
        Row("prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", "T = T T T", |c| bits::permute_in_mode(c, c[0], c[1], c[2])),
        Row("bfe.{u,s}{32,64}", "T = T i32 i32", |c| bits::extract(c[0], c[1] & 0xff, c[2] & 0xff, is_signed(c))),
        Row("bfi.b{32,64}", "T = T T i32 i32", |c| bits::insert(c[0], c[1], c[2] & 0xff, c[3] & 0xff)),
        Row("bfind{,.shiftamt}.{u,s}{32,64}", "i32 = T", |c| bits::highest(c[0], is_signed(c), c.truth(c.has("shiftamt")))),
        Row("szext.{wrap,clamp}.{u,s}32", "T = T T", |c| bits::extend(c[0], bits::wrapped(c, 1), is_signed(c))),
        Row("bmsk.{wrap,clamp}.b32", "T = T T", |c| bits::mask(c[0], bits::wrapped(c, 0), bits::wrapped(c, 1))),
        Row("fns.b32", "T = T T T", bits::nth_set),
        Row("popc.b{32,64}", "i32 = T", |c| c[0].count_ones()),
        Row("clz.b{32,64}", "i32 = T", |c| c[0].leading_zeros()),
        Row("brev.b{32,64}", "T = T", |c| c[0].apply("bitreverse", &[])),
    ]),
    ("Floats", &[
        Row("add{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f{32,64} add{,.rn}{,.ftz}{,.sat}.{f,bf}16{,x2}", "T = T T", |c| Rounding::of(c).add(c[0], c[1])),
        Row("sub{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f{32,64} sub{,.rn}{,.ftz}{,.sat}.{f,bf}16{,x2}", "T = T T", |c| Rounding::of(c).add(c[0], -c[1])),
        Row("mul{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.f{32,64} mul{,.rn}{,.ftz}{,.sat}.{f,bf}16{,x2}", "T = T T", |c| Rounding::of(c).multiply(c[0], c[1])),
        Row("{fma,mad}.r{n,z,m,p}{,.ftz}{,.sat}.f{32,64} fma.rn{,.ftz}{,.sat,.relu}.{f,bf}16{,x2}", "T = T T T", |c| Rounding::of(c).fma(c[0], c[1], c[2])),
        Row("div.r{n,z,m,p}{,.ftz}.f{32,64}", "T = T T", |c| Rounding::of(c).divide(c[0], c[1])),
        Row("rcp.r{n,z,m,p}{,.ftz}.f{32,64}", "T = T", |c| Rounding::of(c).divide(c[0].like(1.0), c[0])),
        Row("sqrt.r{n,z,m,p}{,.ftz}.f{32,64}", "T = T", |c| Rounding::of(c).square_root(c[0])),
        Row("{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.{f32,f64,f16,f16x2,bf16,bf16x2}", "T = T T", |c| floats::extremum(c, c.has("min"))),
        Row("abs{,.ftz}.{f32,f64,f16,f16x2,bf16,bf16x2}", "T = T", |c| c[0].abs()),
        Row("neg{,.ftz}.{f32,f64,f16,f16x2,bf16,bf16x2}", "T = T", |c| -c[0]),
        Row("copysign.f{32,64}", "T = T T", |c| c[1].with_sign_of(c[0])),
    ]),
    ("Approximations", &[
        Row("div.{approx,full}{,.ftz}.f32", "T = T T", |c| floats::rough_quotient(c[0], c[1])),
        Row("rcp.approx{,.ftz}.f{32,64}", "T = T", |c| floats::rough_quotient(c[0].like(1.0), c[0])),
        Row("sqrt.approx{,.ftz}.f32", "T = T", |c| functions::native(c[0], "sqrt")),
        Row("rsqrt.approx{,.ftz}.f{32,64}", "T = T", |c| functions::reciprocal_root(c[0])),
        Row("ex2.approx{,.ftz}.{f32,f16,f16x2,bf16,bf16x2}", "T = T", |c| functions::native(c[0], "exp2")),
        Row("lg2.approx{,.ftz}.f32", "T = T", |c| functions::native(c[0], "log2")),
        Row("{sin,cos}.approx{,.ftz}.f32 tanh.approx.{f32,f16,f16x2,bf16,bf16x2}", "T = T", functions::standard),
    ]),
    ("Conversions", &[
        Row("cvt{,.sat}.{u,s}{8,16,32,64}.{u,s}{8,16,32,64}", "T = U", |c| {
            let ([to_signed, from_signed], bits) = (signs(c), c.result.int_bits().unwrap_or_default());
            if c.has("sat") { integers::clamp(c[0], from_signed, bits, to_signed) } else { c[0].resize(bits, from_signed) }
        }),
        Row("cvt.r{n,z,m,p}i{,.ftz}{,.sat}.{u,s}{8,16,32,64}.{f16,bf16,f32,f64}", "T = U", |c| conversions::to_integer(c, is_signed(c))),
        Row("cvt.r{n,z,m,p}i{,.ftz}{,.sat}.{f16.f16,bf16.bf16,f32.f32,f64.f64}", "T = U", |c| conversions::to_whole(c, c[0])),
        Row("cvt.r{n,z,m,p}{,.sat}.{f16,bf16,f32,f64}.{u,s}{8,16,32,64} cvt{,.rn,.rz,.rm,.rp}{,.ftz}{,.sat}.{f16,bf16,f32,f64}.{f16,bf16,f32,f64}
             cvt.r{n,z}.{relu,satfinite,relu.satfinite}.{f,bf}16.f32", "T = U", |c| conversions::to_float(c, c[0], signs(c)[1], c.result)),
        Row("cvt.r{n,z}{,.relu}{,.satfinite}.{f,bf}16x2.f32", "T = U U", |c| conversions::to_pair(c, c[1], c[0])),
        Row("cvta.to.shared.u64", "T = T", |c| change_space(c, Space::PRIVATE, Space::LOCAL)),
        Row("cvta.shared.u64", "T = T", |c| change_space(c, Space::LOCAL, Space::PRIVATE)),
    ]),
    ("Warps", &[
        Row("shfl.sync.{idx,up,down,bfly}.b32", "T|i1 = T T T T", |c| warp::shuffle(c, Some(c[3]), &c.arguments)),
        Row("shfl.{idx,up,down,bfly}.b32", "T|i1 = T T T", |c| warp::shuffle(c, None, &c.arguments)),
        Row("vote.sync.{all.pred,any.pred,uni.pred,ballot.b32}", "T = i1 i32", |c| warp::vote(c, Some(c[1]), c[0])),
        Row("vote.{all.pred,any.pred,uni.pred,ballot.b32}", "T = i1", |c| warp::vote(c, None, c[0])),
        Row("activemask.b32", "T =", warp::active),
        Row("match.any.sync.b{32,64}", "i32 = T i32", |c| warp::match_any(c, c[1], c[0])),
        Row("match.all.sync.b{32,64}", "i32|i1 = T i32", |c| warp::match_all(c, c[1], c[0])),
        Row("redux.sync.{add,min,max}.s32 redux.sync.add.u32 redux.sync.{and,or,xor}.b32", "T = T T", |c| {
            let operation = c.words().find(|word| word.len() <= 3 && !is_type(word));
            warp::reduce_masked(c, operation.unwrap_or_default(), c[1], c[0])
        }),
        Row("redux.sync.{min,max}.u32", "T = T T", |c| warp::reduce_masked(c, if c.has("min") { "umin" } else { "umax" }, c[1], c[0])),
        Row("bar.warp.sync", "v = i32", |c| warp::barrier(c, Some(c[0]))),
    ]),
    ("Memory", &[
        Row("ld{,.global,.shared}{,.volatile,.ca,.cg,.cs,.lu,.cv}{,.nc}{,.v2,.v4}.{b,u,s}{8,16,32,64}
             ld{,.global,.shared}{,.volatile,.ca,.cg,.cs,.lu,.cv}{,.nc}{,.v2,.v4}.f{32,64}
             ld{,.global,.shared}.{relaxed,acquire}.{cta,gpu,sys}.{b,u,s,f}{32,64}", "T = *", memory::load),
        Row("st{,.global,.shared}{,.volatile,.wb,.cg,.cs,.wt}{,.v2,.v4}.{b,u,s}{8,16,32,64}
             st{,.global,.shared}{,.volatile,.wb,.cg,.cs,.wt}{,.v2,.v4}.f{32,64}
             st{,.global,.shared}.{relaxed,release}.{cta,gpu,sys}.{b,u,s,f}{32,64}", "v = * T", memory::store),
        Row("atom{,.relaxed,.acquire,.release,.acq_rel}{,.cta,.gpu,.sys}{,.global,.shared}.{add.u,add.s,add.f,min.u,min.s,max.u,max.s,inc.u,dec.u,and.b,or.b,xor.b,exch.b}{32,64}",
            "T = * T", |c| memory::atomic(c, is_signed(c))),
        Row("atom{,.relaxed,.acquire,.release,.acq_rel}{,.cta,.gpu,.sys}{,.global,.shared}.cas.b{32,64}", "T = * T T", |c| memory::atomic(c, false)),
        Row("red{,.relaxed,.release}{,.cta,.gpu,.sys}{,.global,.shared}.{add.u,add.s,add.f,min.u,min.s,max.u,max.s,inc.u,dec.u,and.b,or.b,xor.b}{32,64}",
            "v = * T", |c| memory::atomic(c, is_signed(c))),
        Row("membar.{cta,gl,sys} fence{,.sc,.acq_rel}.{cta,gpu,sys}", "v =", memory::fence),
        Row("prefetch{,.global}.L{1,2}", "v = *", |c| c.nothing()),
    ]),
    ("Control", &[
        Row("bar{,.cta}.sync barrier{,.cta}.sync{,.aligned}", "v = i32", group::barrier),
        Row("bar{,.cta}.red.{popc.u32,and.pred,or.pred}", "T = i32 i1", group::vote),
        Row("nanosleep.u32", "v = T", |c| c.nothing()),
        Row("exit", "v =", group::exit),
        Row("trap", "v =", group::trap),
    ]),
]};

#[rustfmt::skip]
const REFUSED: &[Refused] = &[
    ("bra brx call ret", "control flow", "write the branch in the source language, around straight-line assembly"),
    ("tex tld4 txq suld sust sured suq", "an operation on textures or surfaces", NO_TEXTURES),
    ("{w,wg,}mma {ld,st,mov}matrix tcgen05", "an operation of the tensor cores", NO_MATRICES),
    ("barrier.cluster mapa getctarank", "an operation on clusters", NO_CLUSTERS),
    ("bar mbarrier", "a barrier for a part of a block", WHOLE_GROUP),
    ("cp.", "an asynchronous copy", "copy with loads and stores"),
    ("v{add,sub,absdiff,min,max,shl,shr,mad,set,avrg}", "a video instruction", "take the bytes apart in plain code"),
];

/// Whether a suffix names a type, as `u32`, `f16x2` and `pred` do.
pub fn is_type(word: &str) -> bool {
    let bits = word.trim_end_matches("x2").trim_start_matches(['b', 'u', 's', 'f']);
    word == "pred" || (bits != word && ["8", "16", "32", "64"].contains(&bits))
}

/// The opcode, its modifiers in one order, and its types. Hints for caches, which hold `::`, are left out.
fn canonical(name: &str) -> String {
    let words = name.split('.').map(|word| word.trim_end_matches("::cta")).filter(|word| !word.contains("::"));
    let (types, mut modifiers): (Vec<_>, Vec<_>) = words.partition(|word| is_type(word));
    modifiers.get_mut(1..).unwrap_or_default().sort_unstable();
    [modifiers, types].concat().join(".")
}

pub fn find(name: &str) -> Result<&'static Row, Obstacle> {
    static INDEX: LazyLock<Map<String, &Row>> =
        LazyLock::new(|| TABLE.names().map(|(name, row)| (canonical(&name), row)).collect());
    INDEX.get(&canonical(name)).copied().ok_or_else(|| refusal(name))
}

pub fn refusal(name: &str) -> Obstacle {
    TABLE.refusal(name, &format!("the PTX instruction `{name}`"))
}

/// Whether the first and the last type are signed.
fn signs(call: &Call<'_>) -> [bool; 2] {
    let types = || call.words().filter(|word| is_type(word));
    [types().next(), types().last()].map(|word| word.is_some_and(|word| word.starts_with('s')))
}

fn is_signed(call: &Call<'_>) -> bool {
    signs(call)[0]
}

fn product<'a>(call: &Call<'a>) -> Term<'a> {
    match () {
        () if call.has("mul24") || call.has("mad24") => {
            integers::product_24(call, is_signed(call), if call.has("hi") { 16 } else { 0 })
        }
        () if call.has("wide") => integers::wide_product(call[0], call[1], is_signed(call)),
        () if call.has("hi") => integers::high_product(call[0], call[1], is_signed(call)),
        () => call[0] * call[1],
    }
}

fn compare<'a>(call: &Call<'a>) -> Term<'a> {
    if call[0].is_float() {
        use FloatPredicate::*;
        let ordered = [("eq", Oeq), ("ne", One), ("lt", Olt), ("le", Ole), ("gt", Ogt), ("ge", Oge), ("num", Ord)];
        let unordered = [("equ", Ueq), ("neu", Une), ("ltu", Ult), ("leu", Ule), ("gtu", Ugt), ("geu", Uge)];
        return call[0].float_compare(call.choose(&ordered).or(call.choose(&unordered)).unwrap_or(Uno), call[1]);
    }
    use IntPredicate::*;
    let [less, at_most, greater, at_least] = if signs(call)[1] { [Slt, Sle, Sgt, Sge] } else { [Ult, Ule, Ugt, Uge] };
    let relations = [("eq", Eq), ("lt", less), ("le", at_most), ("gt", greater), ("ge", at_least)];
    let unsigned = [("lo", Ult), ("ls", Ule), ("hi", Ugt), ("hs", Uge)];
    call[0].compare(call.choose(&relations).or(call.choose(&unsigned)).unwrap_or(Ne), call[1])
}

/// Space 0 is the flat one here.
fn change_space<'a>(call: &Call<'a>, from: Space, to: Space) -> Term<'a> {
    let pointer = call[0].cast(Opcode::IntToPtr, call.builder.context().pointer(from));
    call.term(call.builder.cast_to_space(pointer.value, to)).cast(Opcode::PtrToInt, call.result)
}
