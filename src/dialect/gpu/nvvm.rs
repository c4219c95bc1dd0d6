//! NVVM: the intrinsics of NVPTX, as clang's CUDA, Zig and MLIR write them. LLVM 22 renames some older ones as it
//! reads a module; they are here for builds on older versions.

use super::{
    Refused, Row, Table,
    operations::{bits, conversions, floats, functions, group, integers, memory, rounding::Rounding, warp},
};
use crate::ir::{Function, Module, Slot, Space, Value};

pub const SPECIAL_REGISTER: &str = "llvm.nvvm.read.ptx.sreg.";
/// libdevice asks these what it is being compiled for.
pub const REFLECT: [&str; 3] = ["__nvvm_reflect", "__nvvm_reflect_ocl", "llvm.nvvm.reflect"];

pub(super) const NO_TEXTURES: &str = "pass the data in a buffer, and index it";
pub(super) const NO_MATRICES: &str = "multiply the tiles in plain code";
pub(super) const NO_CLOCKS: &str = "time the launch from the host";
pub(super) const NO_CLUSTERS: &str = "use plain blocks, with `__syncthreads` and global memory";
pub(super) const WHOLE_GROUP: &str = "make the whole block wait, with `__syncthreads`";
pub(super) const NO_NARROW_FLOATS: &str = "convert with integer operations, or use `half` or `bfloat`";

#[rustfmt::skip]
pub const TABLE: Table = Table { prefix: "llvm.nvvm.", refused: REFUSED, topics: &[
    ("Special registers", &[
        Row("read.ptx.sreg.tid.{x,y,z}", "i32 =", |c| group::id(c, "local_id")),
        Row("read.ptx.sreg.ntid.{x,y,z}", "i32 =", |c| group::id(c, "local_size")),
        Row("read.ptx.sreg.ctaid.{x,y,z}", "i32 =", |c| group::id(c, "group_id")),
        Row("read.ptx.sreg.nctaid.{x,y,z}", "i32 =", |c| group::id(c, "num_groups")),
        Row("read.ptx.sreg.warpsize", "i32 =", warp::size),
        Row("read.ptx.sreg.laneid", "i32 =", warp::lane),
        Row("read.ptx.sreg.warpid", "i32 =", warp::number),
        Row("read.ptx.sreg.lanemask.{eq,lt,le,gt,ge}", "i32 =", warp::lane_mask),
    ]),
    ("Barriers and fences", &[
        Row("barrier0", "v =", group::barrier),
        Row("barrier.cta.sync{,.aligned}.all barrier.{n,sync} bar.sync", "v = i32", group::barrier),
        Row("barrier.cta.red.{popc,and,or}{,.aligned}.all", "? = i32 i1", group::vote),
        Row("barrier0.{popc,and,or}", "i32 = i32", group::vote),
        Row("bar.warp.sync", "v = i32", |c| warp::barrier(c, Some(c[0]))),
        Row("membar.{cta,gl,sys}", "v =", memory::fence),
        Row("exit", "v =", group::exit),
    ]),
    ("Warps", &[
        Row("shfl.sync.{idx,up,down,bfly}.{i32,f32}{,p}", "? = i32 T i32 i32", |c| warp::shuffle(c, Some(c[0]), &c.arguments[1..])),
        Row("shfl.{idx,up,down,bfly}.{i32,f32}{,p}", "? = T i32 i32", |c| warp::shuffle(c, None, &c.arguments)),
        Row("vote.{all,any,uni,ballot}.sync", "? = i32 i1", |c| warp::vote(c, Some(c[0]), c[1])),
        Row("vote.{all,any,uni,ballot}", "? = i1", |c| warp::vote(c, None, c[0])),
        Row("activemask", "i32 =", warp::active),
        Row("elect.sync", "? = i32", warp::elect),
        Row("match.any.sync.{i32,i64}", "I = i32 J", |c| c.fit(warp::match_any(c, c[0], c[1]))),
        Row("match.all.sync.{i32,i64}p", "? = i32 I", |c| warp::match_all(c, c[0], c[1])),
        Row("redux.sync.{add,min,max,umin,umax,and,or,xor}", "i32 = i32 i32",
            |c| warp::reduce_masked(c, c.words().last().unwrap_or_default(), c[1], c[0])),
    ]),
    ("Memory", &[
        // These names do not tell the sign, and NVPTX's back end takes it as signed.
        Row("atomic.{add,exch,and,or,xor,min,max,inc,dec}.gen.i.{cta,sys} atomic.load.{inc,dec}.32", "I = * I", |c| memory::atomic(c, true)),
        Row("atomic.add.gen.f.{cta,sys}", "F = * F", |c| memory::atomic(c, true)),
        Row("atomic.cas.gen.i.{cta,sys}", "I = * I I", |c| memory::atomic(c, true)),
        Row("{ldg,ldu}.global.{i,f,p}", "T = * i32", memory::load),
        Row("isspacep.global", "i1 = *", |c| memory::is_in(c, Space::GLOBAL)),
        Row("isspacep.shared", "i1 = *", |c| memory::is_in(c, Space::LOCAL)),
        Row("isspacep.local", "i1 = *", |c| memory::is_in(c, Space(5))),
        Row("cp.async.ca.shared.global.{4,8,16} cp.async.cg.shared.global.16", "v = * *", memory::copy),
    ]),
    ("Without effect", &[
        Row("cp.async.{commit.group,wait.all}", "v =", |c| c.nothing()),
        Row("cp.async.wait.group nanosleep", "v = i32", |c| c.nothing()),
        Row("prefetch{,.global,.local}.L{1,2} prefetchu.L1", "v = *", |c| c.nothing()),
        Row("move.{i16,i32,i64,float,double,ptr}", "T = T", |c| c[0]),
    ]),
    ("Integers", &[
        Row("mulhi.{s,i,ll}", "I = I I", |c| integers::high_product(c[0], c[1], true)),
        Row("mulhi.u{s,i,ll}", "I = I I", |c| integers::high_product(c[0], c[1], false)),
        Row("mul24.{i,ui}", "i32 = i32 i32", |c| integers::product_24(c, c.has("i"), 0)),
        Row("sad.{s,i,ll}", "I = I I I", |c| integers::distance(c[0], c[1], true) + c[2]),
        Row("sad.u{s,i,ll}", "I = I I I", |c| integers::distance(c[0], c[1], false) + c[2]),
        Row("idp4a.{s,u}.{s,u}", "i32 = i32 i32 i32", |c| integers::dot_of_bytes(c, signs(&c.name), c[2])),
        Row("idp2a.{s,u}.{s,u}", "i32 = i32 i32 i1 i32", |c| integers::dot_of_halves(c, signs(&c.name), c[2], c[3])),
        Row("prmt{,.f4e,.b4e}", "i32 = i32 i32 i32", |c| bits::permute_in_mode(c, c[0], c[1], c[2])),
        Row("prmt.{rc8,ecl,ecr,rc16}", "i32 = i32 i32", |c| bits::permute_in_mode(c, c[0], c.int(0), c[1])),
        Row("fsh{l,r}.clamp", "I = I I I", |c| bits::funnel(c, c.has("fshl"), [c[0], c[1], c[2]])),
        Row("flo.{s,u}", "i32 = I i1", |c| bits::highest(c[0], c.has("s"), c[1])),
        Row("{s,z}ext.{wrap,clamp}", "i32 = i32 i32", |c| bits::extend(c[0], bits::wrapped(c, 1), c.has("sext"))),
        Row("bmsk.{wrap,clamp}", "i32 = i32 i32", |c| bits::mask(c[0], bits::wrapped(c, 0), bits::wrapped(c, 1))),
        Row("fns", "i32 = i32 i32 i32", bits::nth_set),
    ]),
    ("Rounded arithmetic", &[
        Row("add.r{n,z,m,p}.{f,ftz.f,sat.f,ftz.sat.f,d}", "F = F F", |c| Rounding::of(c).add(c[0], c[1])),
        Row("mul.r{n,z,m,p}.{f,ftz.f,d}", "F = F F", |c| Rounding::of(c).multiply(c[0], c[1])),
        Row("div.r{n,z,m,p}.{f,ftz.f,d}", "F = F F", |c| Rounding::of(c).divide(c[0], c[1])),
        Row("rcp.r{n,z,m,p}.{f,ftz.f,d}", "F = F", |c| Rounding::of(c).divide(c[0].like(1.0), c[0])),
        Row("sqrt.r{n,z,m,p}.{f,ftz.f,d} sqrt.f", "F = F", |c| Rounding::of(c).square_root(c[0])),
        Row("fma.r{n,z,m,p}.{f,ftz.f,sat.f,ftz.sat.f,d} fma.rn{,.ftz}{,.sat,.relu}.{f16,bf16}{,x2}", "F = F F F", |c| Rounding::of(c).fma(c[0], c[1], c[2])),
    ]),
    ("Other exact floats", &[
        Row("f{min,max}{,.ftz}{,.nan}{,.xorsign.abs}.{f,f16,f16x2,bf16,bf16x2} f{min,max}.d", "F = F F", |c| floats::extremum(c, c.has("fmin"))),
        Row("fabs{,.ftz} fabs.{f,ftz.f,d} abs.bf16{,x2}", "F = F", |c| c[0].abs()),
        Row("neg.bf16{,x2}", "F = F", |c| -c[0]),
        Row("floor.{f,ftz.f,d}", "F = F", |c| c[0].apply("floor", &[])),
        Row("ceil.{f,ftz.f,d}", "F = F", |c| c[0].apply("ceil", &[])),
        Row("trunc.{f,ftz.f,d}", "F = F", |c| c[0].apply("trunc", &[])),
        // Unlike C's, it takes a tie to the even number.
        Row("round.{f,ftz.f,d}", "F = F", |c| c[0].apply("rint", &[])),
        Row("saturate.{f,ftz.f,d}", "F = F", |c| floats::saturate(c[0])),
    ]),
    ("Approximations", &[
        Row("div.approx{,.ftz}.f div.full{,.ftz}", "f32 = f32 f32", |c| floats::rough_quotient(c[0], c[1])),
        Row("rcp.approx.ftz.{f,d}", "F = F", |c| floats::rough_quotient(c[0].like(1.0), c[0])),
        Row("sqrt.approx{,.ftz}.f", "F = F", |c| functions::native(c[0], "sqrt")),
        Row("rsqrt.approx{,.ftz}.{f,d}", "F = F", |c| functions::reciprocal_root(c[0])),
        Row("ex2.approx{,.ftz} ex2.approx.{f,ftz.f,d,f16x2}", "F = F", |c| functions::native(c[0], "exp2")),
        Row("lg2.approx.{f,ftz.f,d}", "F = F", |c| functions::native(c[0], "log2")),
        // The device's own sine is far rougher than NVIDIA's.
        Row("sin.approx{,.ftz}.f", "F = F", |c| c[0].apply("sin", &[])),
        Row("cos.approx{,.ftz}.f", "F = F", |c| c[0].apply("cos", &[])),
    ]),
    ("Conversions", &[
        Row("f2{i,ll}.r{n,z,m,p}{,.ftz} d2{i,ll}.r{n,z,m,p}", "I = F", |c| conversions::to_integer(c, true)),
        Row("f2u{i,ll}.r{n,z,m,p}{,.ftz} d2u{i,ll}.r{n,z,m,p}", "I = F", |c| conversions::to_integer(c, false)),
        Row("{i,ll}2{f,d}.r{n,z,m,p}", "F = I", |c| conversions::to_float(c, c[0], true, c.result)),
        Row("u{i,ll}2{f,d}.r{n,z,m,p}", "F = I", |c| conversions::to_float(c, c[0], false, c.result)),
        Row("d2f.r{n,z,m,p}{,.ftz} f2{f16,bf16}.r{n,z}{,.relu}{,.satfinite}", "F = G", |c| conversions::to_float(c, c[0], true, c.result)),
        Row("ff2f16x2.r{n,z}{,.relu}{,.satfinite}", "f16x2 = f32 f32", |c| conversions::to_pair(c, c[1], c[0])),
        Row("ff2bf16x2.r{n,z}{,.relu}{,.satfinite}", "bf16x2 = f32 f32", |c| conversions::to_pair(c, c[1], c[0])),
        Row("f2h.rn{,.ftz} bf2h.rn", "i16 = F", conversions::to_half_bits),
        Row("lohi.i2d", "f64 = i32 i32", |c| conversions::double_of_words(c[0], c[1])),
        Row("d2i.lo", "i32 = f64", |c| c.fit(c[0].bits())),
        Row("d2i.hi", "i32 = f64", |c| c.fit(c[0].bits() >> 32)),
        Row("bitcast.{f2i,d2ll}", "I = F", |c| c[0].bits()),
        Row("bitcast.i2f", "f32 = i32", |c| c[0].reinterpret(c.result)),
        Row("bitcast.ll2d", "f64 = i64", |c| c[0].reinterpret(c.result)),
    ]),
]};

#[rustfmt::skip]
const REFUSED: &[Refused] = &[
    ("tex tld4 txq suld sust suq istypep", "an operation on textures or surfaces", NO_TEXTURES),
    ("{w,wg,}mma {ld,st,mov}matrix tcgen05", "an operation of the tensor cores", NO_MATRICES),
    ("read.ptx.sreg.{clock,globaltimer,pm}", "a clock or a counter", NO_CLOCKS),
    ("read.ptx.sreg.{,n}cluster barrier.cluster cluster mapa getctarank", "an operation on clusters", NO_CLUSTERS),
    ("barrier mbarrier", "a barrier for a part of a block", WHOLE_GROUP),
    ("read.ptx.sreg.{smid,nsmid,nwarpid,gridid,envreg,dynamic_smem,total_smem}", "a register that only NVIDIA's driver fills",
        "pass the number as an argument of the kernel"),
    ("cp.async tensormap", "a bulk or partial asynchronous copy", "copy with loads and stores"),
    ("{ff,f16x2,bf16x2,f32x4}.to e{2,3,4,5}m ue8m0 f2tf32", "a conversion of a narrow float format", NO_NARROW_FLOATS),
];

/// The signs that a name ends in, as `idp4a.s.u` does.
fn signs(name: &str) -> [bool; 2] {
    [name.ends_with(".s.s") || name.ends_with(".s.u"), name.ends_with(".s")]
}

/// What `!nvvm.annotations` says of each function: a key and a number. LLVM 22 turns these into attributes as it reads.
pub fn annotations(module: Module<'_>) -> Vec<(Function<'_>, String, u64)> {
    let mut found = Vec::new();
    for node in module.named_metadata("nvvm.annotations") {
        let operands = node.metadata_operands();
        let Some(function) = operands.first().copied().flatten().and_then(Value::as_function) else { continue };
        let pairs = operands[1..].as_chunks().0.iter();
        found
            .extend(pairs.filter_map(|&[key, value]| Some((function, key?.metadata_string()?, value?.as_unsigned()?))));
    }
    found
}

/// What a call of one of [`REFLECT`] in `function` gives. As in LLVM, an unknown question gives 0.
pub fn reflect(function: Function<'_>, question: &str) -> u64 {
    let flag = |name: &str| {
        function.module().named_metadata("llvm.module.flags").into_iter().find_map(|flag| {
            let &[_, key, value] = &flag.metadata_operands()[..] else { return None };
            (key?.metadata_string()? == name).then(|| value?.as_unsigned())?
        })
    };
    // libdevice's own functions name no processor.
    let architecture = || {
        let mut functions =
            std::iter::once(function).chain(std::iter::once_with(|| function.module().kernels()).flatten());
        let processor = functions.find_map(|it| it.string_attribute(Slot::Function, "target-cpu"))?;
        Some(10 * u64::from(processor.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<u32>().ok()?))
    };
    match question {
        "__CUDA_FTZ" => flag("nvvm-reflect-ftz"),
        "__CUDA_PREC_SQRT" => flag("nvvm-reflect-prec-sqrt"),
        "__CUDA_ARCH" => architecture(),
        _ => None,
    }
    .unwrap_or(0)
}
