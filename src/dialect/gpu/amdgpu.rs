//! AMDGPU: its intrinsics, as clang's HIP writes them, and the records in which its driver describes a launch.

use super::{
    Refused, Row, Table,
    nvvm::{NO_CLOCKS, NO_CLUSTERS, NO_MATRICES, NO_NARROW_FLOATS, NO_TEXTURES, WHOLE_GROUP},
    operations::{bits, conversions, floats, functions, group, integers, memory, warp, wave},
};
use crate::ir::{Function, Slot, Space};

/// Starts a message for the host's standard error.
pub const ERROR_MESSAGE: &str = "__ockl_fprintf_stderr_begin";

#[rustfmt::skip]
pub const TABLE: Table = Table { prefix: "llvm.amdgcn.", refused: REFUSED, topics: &[
    ("Ids", &[
        Row("workitem.id.{x,y,z}", "i32 =", |c| group::id(c, "local_id")),
        Row("workgroup.id.{x,y,z}", "i32 =", |c| group::id(c, "group_id")),
        Row("wavefrontsize", "i32 =", warp::size),
        Row("wave.id", "i32 =", warp::number),
        Row("mbcnt.lo", "i32 = i32 i32", |c| match c[0].value.as_signed() {
            Some(-1) => warp::lane(c),
            _ => (c[0] & warp::lanes_below(c)).count_ones(),
        } + c[1]),
        Row("mbcnt.hi", "i32 = i32 i32", |c| c[1]),
    ]),
    ("Barriers and memory", &[
        Row("s.barrier", "v =", group::barrier),
        Row("wave.barrier", "v =", |c| warp::barrier(c, None)),
        Row("endpgm", "v =", group::exit),
        Row("is.shared", "i1 = *", |c| memory::is_in(c, Space::LOCAL)),
        Row("is.private", "i1 = *", |c| memory::is_in(c, Space(5))),
    ]),
    ("Waves", &[
        Row("ballot", "I = i1", |c| c.fit(warp::ballot(c, None, c[0]))),
        Row("{i,f}cmp", "I = T T i32", wave::ballot_of_comparison),
        Row("inverse.ballot", "i1 = I", |c| c[0].resize(32, false).bit(warp::lane(c))),
        Row("readfirstlane", "T = T", |c| wave::read_first(c, c[0])),
        Row("readlane wave.shuffle", "T = T i32", |c| warp::read_lane(c, None, c[0], c[1] & 31)),
        Row("writelane", "T = T i32 T", |c| c[2].unless(warp::lane(c).eq(c[1] & 31), c[0])),
        Row("ds.bpermute", "i32 = i32 i32", |c| warp::read_lane(c, None, c[1], (c[0] >> 2) & 31)),
        Row("ds.permute", "i32 = i32 i32", wave::push),
        Row("ds.swizzle", "i32 = i32 i32", wave::swizzle),
        Row("update.dpp", "T = T T i32 i32 i32 i1", |c| wave::data_parallel(c, c[0], c[1], &c.arguments[2..])),
        Row("mov.dpp", "T = T i32 i32 i32 i1", |c| wave::data_parallel(c, c[0], c[0], &c.arguments[1..])),
        Row("mov.dpp8", "T = T i32", wave::in_eights),
        Row("permlane{,x}16", "T = T T i32 i32 i1 i1", |c| wave::in_rows(c, c.has("permlanex16"))),
        Row("wave.reduce.{add,min,max,umin,umax,and,or,xor}", "I = I i32", wave::reduce),
        Row("wave.reduce.f{add,min,max}", "F = F i32", wave::reduce),
    ]),
    ("Without effect", &[
        Row("s.{sleep,waitcnt,nop,setprio} sched.barrier iglp.opt", "v = I", |c| c.nothing()),
        Row("sched.group.barrier", "v = i32 i32 i32", |c| c.nothing()),
    ]),
    ("Integers", &[
        Row("{s,u}bfe", "i32 = i32 i32 i32", |c| bits::extract(c[0], c[1] & 31, c[2] & 31, c.has("sbfe"))),
        Row("alignbyte", "i32 = i32 i32 i32", |c| bits::funnel(c, false, [c[0], c[1], c[2] << 3])),
        Row("perm", "i32 = i32 i32 i32", bits::permute_by_bytes),
        Row("bitop3", "I = I I I i32", bits::by_truth_table),
        Row("sffbh", "i32 = i32", |c| bits::highest(c[0], true, c.truth(true))),
        Row("mul.{i,u}24", "I = i32 i32", |c| integers::product_24(c, c.has("i24"), 0)),
        Row("mulhi.{i,u}24", "i32 = i32 i32", |c| integers::product_24(c, c.has("i24"), 32)),
        Row("sad.u{8,16}", "i32 = i32 i32 i32", |c| integers::sum_of_distances(c, if c.has("u8") { 8 } else { 16 })),
        Row("sdot{2,4,8}", "i32 = T T i32 i1", |c| integers::dot_with_clamp(c, [true; 2], [c[0], c[1], c[2], c[3]])),
        Row("udot{2,4,8}", "i32 = T T i32 i1", |c| integers::dot_with_clamp(c, [false; 2], [c[0], c[1], c[2], c[3]])),
        Row("sudot{4,8}", "i32 = i1 i32 i1 i32 i32 i1",
            |c| integers::dot_with_clamp(c, [0, 2].map(|at| !c[at].value.is_zero()), [c[1], c[3], c[4], c[5]])),
    ]),
    ("Floats", &[
        Row("rcp", "F = F", |c| floats::rough_quotient(c[0].like(1.0), c[0])),
        Row("sqrt", "F = F", |c| functions::native(c[0], "sqrt")),
        Row("rsq", "F = F", |c| functions::reciprocal_root(c[0])),
        Row("exp2", "F = F", |c| functions::native(c[0], "exp2")),
        Row("log", "F = F", |c| functions::native(c[0], "log2")),
        // These two take whole turns.
        Row("sin", "F = F", |c| (c[0] * 2.0).apply("sinpi", &[])),
        Row("cos", "F = F", |c| (c[0] * 2.0).apply("cospi", &[])),
        Row("fract", "F = F", |c| floats::above_floor(c[0])),
        Row("frexp.mant", "F = F", |c| floats::fraction_and_exponent(c[0]).0),
        Row("frexp.exp", "I = F", |c| c.fit(floats::fraction_and_exponent(c[0]).1)),
        Row("ldexp", "F = F i32", |c| c[0].apply("ldexp", &[c[1]])),
        Row("class", "i1 = F i32", |c| floats::is_in_class(c[0], c[1])),
        Row("fmed3", "F = F F F", floats::median),
        Row("fdot2", "f32 = f16x2 f16x2 f32 i1", floats::dot),
        Row("cvt.pkrtz", "f16x2 = f32 f32", |c| conversions::to_pair(c, c[0], c[1])),
    ]),
]};

#[rustfmt::skip]
const REFUSED: &[Refused] = &[
    ("image", "an operation on textures or surfaces", NO_TEXTURES),
    ("{raw,struct,s,make}.{buffer,ptr,tbuffer,atomic}", "an access through a buffer descriptor", "use a plain pointer"),
    ("{,s}mfma {,s}wmma", "an operation of the matrix cores", NO_MATRICES),
    ("s.{memtime,memrealtime,sendmsg,getreg}", "a clock or a register of the hardware", NO_CLOCKS),
    ("cluster s.cluster", "an operation on clusters", NO_CLUSTERS),
    ("s.barrier. ds.gws", "a split, named or global barrier", WHOLE_GROUP),
    ("cvt.{scale,sr,f32.,f16.,pk.}", "a conversion of a narrow format", NO_NARROW_FLOATS),
];

/// A record that the driver fills, and the intrinsic that gives its address.
pub struct Packet {
    pub intrinsic: &'static str,
    pub fields: &'static [PacketField],
}

/// Three numbers in a row, one for each axis.
pub struct PacketField {
    pub offset: u64,
    pub bytes: u64,
    /// The work-item function that gives each, as [`group::id_along`] takes it. `None` for zero.
    pub source: Option<&'static str>,
}

const fn field(offset: u64, bytes: u64, source: Option<&'static str>) -> PacketField {
    PacketField { offset, bytes, source }
}

/// HSA's dispatch packet, and the hidden arguments of code objects from version 5 on. A grid has only whole blocks, so
/// its remainders are zero.
pub const PACKETS: [Packet; 2] = [
    Packet {
        intrinsic: "llvm.amdgcn.dispatch.ptr",
        fields: &[field(4, 2, Some("local_size")), field(12, 4, Some("global_size"))],
    },
    Packet {
        intrinsic: "llvm.amdgcn.implicitarg.ptr",
        fields: &[
            field(0, 4, Some("num_groups")),
            field(12, 2, Some("local_size")),
            field(18, 2, None),
            field(40, 8, Some("global_offset")),
        ],
    },
];

/// Whether a function was compiled for a wave of 64, which is all that processors before gfx10 have.
pub fn has_wide_waves(function: Function<'_>) -> bool {
    let attribute = |name| function.string_attribute(Slot::Function, name).unwrap_or_default();
    let (features, processor) = (attribute("target-features"), attribute("target-cpu"));
    let is_old = ["gfx6", "gfx7", "gfx8", "gfx9"].iter().any(|start| processor.starts_with(start));
    !features.contains("+wavefrontsize32") && (is_old || features.contains("+wavefrontsize64"))
}
