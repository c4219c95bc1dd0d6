//! The intrinsics of LLVM that SPIR-V has instructions for, those of its own target included.

use rspirv::spirv::Op as Core;

use super::{
    Action::{Do, Op, Read},
    Row,
    Special::*,
    rows_named,
};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("llvm.abs", "I = I i1", Op("s_abs 0")),
    ("llvm.smin", "I = I I", Op("s_min")),
    ("llvm.smax", "I = I I", Op("s_max")),
    ("llvm.umin", "I = I I", Op("u_min")),
    ("llvm.umax", "I = I I", Op("u_max")),
    ("llvm.sadd.sat", "I = I I", Op("s_add_sat")),
    ("llvm.uadd.sat", "I = I I", Op("u_add_sat")),
    ("llvm.ssub.sat", "I = I I", Op("s_sub_sat")),
    ("llvm.usub.sat", "I = I I", Op("u_sub_sat")),
    ("llvm.ctpop", "I = I", Op("popcount")),
    ("llvm.ctlz", "I = I i1", Op("clz 0")),
    ("llvm.cttz", "I = I i1", Op("ctz 0")),
    ("llvm.{fabs,sqrt,floor,ceil,trunc,rint,round}", "F = F", Op("$")),
    ("llvm.copysign", "F = F F", Op("$")),
    ("llvm.minnum", "F = F F", Op("fmin")),
    ("llvm.maxnum", "F = F F", Op("fmax")),
    // IGC leaves `mad` as a product and a sum, unless the whole module allows contraction.
    ("llvm.{fma,fmuladd}", "F = F F F", Op("fma")),
    ("llvm.memcpy", "v = * * z i1", Do(CopyMemory)),
    ("llvm.lifetime.start", "v = ...", Do(Lifetime(Core::LifetimeStart))),
    ("llvm.lifetime.end", "v = ...", Do(Lifetime(Core::LifetimeStop))),
    ("llvm.dbg.{declare,value,assign,label} llvm.spv.{assume,expect}", "? = ...", Do(Hint)),

    ("llvm.spv.thread.id", "z = i32", Read("GlobalInvocationId")),
    ("llvm.spv.thread.id.in.group", "z = i32", Read("LocalInvocationId")),
    ("llvm.spv.flattened.thread.id.in.group", "z =", Read("LocalInvocationIndex")),
    ("llvm.spv.group.id", "z = i32", Read("WorkgroupId")),
    ("llvm.spv.workgroup.size", "z = i32", Read("WorkgroupSize")),
    ("llvm.spv.global.size", "z = i32", Read("GlobalSize")),
    ("llvm.spv.global.offset", "z = i32", Read("GlobalOffset")),
    ("llvm.spv.num.workgroups", "z = i32", Read("NumWorkgroups")),
    ("llvm.spv.{subgroup.size,wave.get.lane.count}", "z =", Read("SubgroupSize")),
    ("llvm.spv.subgroup.max.size", "z =", Read("SubgroupMaxSize")),
    ("llvm.spv.num.subgroups", "z =", Read("NumSubgroups")),
    ("llvm.spv.subgroup.id", "z =", Read("SubgroupId")),
    ("llvm.spv.subgroup.local.invocation.id", "z =", Read("SubgroupLocalInvocationId")),
    // It is `__syncthreads` to <gpuintrin.h>: sequentially consistent, for local and global memory.
    ("llvm.spv.group.memory.barrier.with.group.sync", "v =", Op("ControlBarrier =2 =2 =784")),
    ("llvm.spv.generic.cast.to.ptr.explicit", "* = *bytes", Do(TryCast)),

    ("llvm.spv.wave.all", "i1 = i1", Op("GroupNonUniformAll @scope 0")),
    ("llvm.spv.wave.any", "i1 = i1", Op("GroupNonUniformAny @scope 0")),
    ("llvm.spv.{wave,subgroup}.ballot", "i32x4 = i1", Op("GroupNonUniformBallot @scope 0")),
    ("llvm.spv.wave.active.countbits", "i32 = i1", Do(CountTrue)),
    ("llvm.spv.wave.is.first.lane", "i1 =", Op("GroupNonUniformElect @scope")),
    ("llvm.spv.wave.readlane", "T = T i32 | i1 = i1 i32", Op("GroupNonUniformShuffle @scope ..")),
    ("llvm.spv.wave.reduce.sum", "T = T", Op("GroupNonUniform{F,I,I}Add @scope @operation 0")),
    ("llvm.spv.wave.reduce.max", "T = T", Op("GroupNonUniform{F,S,S}Max @scope @operation 0")),
    ("llvm.spv.wave.reduce.min", "T = T", Op("GroupNonUniform{F,S,S}Min @scope @operation 0")),
    ("llvm.spv.wave.reduce.umax", "T = T", Op("GroupNonUniform{F,U,U}Max @scope @operation 0")),
    ("llvm.spv.wave.reduce.umin", "T = T", Op("GroupNonUniform{F,U,U}Min @scope @operation 0")),

    ("llvm.spv.all", "i1 = ?", Do(Truths { all: true })),
    ("llvm.spv.any", "i1 = ?", Do(Truths { all: false })),
    ("llvm.spv.isinf", "B = F", Op("IsInf")),
    ("llvm.spv.isnan", "B = F", Op("IsNan")),
    ("llvm.spv.{degrees,radians,rsqrt}", "F = F", Op("$")),
    ("llvm.spv.normalize", "1234: F = F", Op("$")),
    ("llvm.spv.length", "1234: e = F", Op("$")),
    ("llvm.spv.distance", "1234: e = F F", Op("$")),
    ("llvm.spv.cross", "34: F = F F", Op("$")),
    ("llvm.spv.step", "F = F F", Op("$")),
    ("llvm.spv.smoothstep", "F = F F F", Op("$")),
    ("llvm.spv.lerp", "F = F F F", Op("mix")),
    ("llvm.spv.saturate", "F = F", Do(Saturate)),
    ("llvm.spv.nclamp", "F = F F F", Op("fclamp")),
    ("llvm.spv.sclamp", "I = I I I", Op("s_clamp")),
    ("llvm.spv.uclamp", "I = I I I", Op("u_clamp")),
    ("llvm.spv.{f,s,u}dot", "e = T T", Do(Dot)),
];

/// The longest start of an intrinsic's symbol that a row has, if only types follow it.
pub fn without_suffixes(symbol: &str) -> Option<&str> {
    let is_type = |suffix: &str| suffix.contains(|letter: char| letter.is_ascii_digit());
    let shorter =
        |name: &&'_ str| name.rsplit_once('.').filter(|(_, suffix)| is_type(suffix)).map(|(name, _)| name.len());
    std::iter::successors(Some(symbol), |name| Some(&symbol[..shorter(name)?]))
        .find(|name| !rows_named(name).is_empty())
}
