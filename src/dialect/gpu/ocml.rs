//! The functions of AMD's device libraries: ocml for maths, and ockl for the rest.

use super::{
    Row, Table,
    libdevice::NO_BESSEL,
    nvvm::{NO_CLOCKS, NO_CLUSTERS, NO_TEXTURES},
    operations::{conversions, floats, functions, group, integers, rounding::Rounding, warp, wave},
};
use crate::ir::RmwOp;

#[rustfmt::skip]
pub const MATHS: Table = Table { prefix: "__ocml_", refused: &[("{i,j,y}{0,1}_", "a Bessel function", NO_BESSEL)], topics: &[
    ("C's functions", &[
        Row("{,a}{sin,cos,tan}{,h}_f{32,64} {sin,cos,tan}pi_f{32,64} {expm1,log1p,logb,cbrt,erf,erfc,lgamma,tgamma,nearbyint,round}_f{32,64}
             {sin,cos}_{,2}f16 {exp,exp2,exp10,log,log2,log10,sqrt,fabs,floor,ceil,trunc,rint}_{f16,2f16,f32,f64}", "F = F", functions::standard),
        Row("{atan2,copysign,fdim,fmod,hypot,nextafter,pow,remainder}_f{32,64} f{min,max}_f{16,32,64}", "F = F F", functions::standard),
        Row("fma_{f16,2f16,f32,f64}", "F = F F F", functions::standard),
        Row("{ldexp,scalbn}_f{32,64}", "F = F i32", functions::standard),
        Row("ilogb_f{32,64}", "i32 = F", functions::standard),
        Row("frexp_f{32,64}", "F = F *", |c| floats::storing_second(c, floats::fraction_and_exponent(c[0]))),
        Row("modf_f{32,64}", "F = F *", |c| floats::storing_second(c, floats::fraction_and_whole(c[0]))),
        Row("remquo_f{32,64}", "F = F F *", floats::remainder_and_quotient),
        Row("sincos{,pi}_f{32,64}", "F = F *", |c| floats::storing_second(c, functions::sine_and_cosine(c))),
        Row("isnan_f{16,32,64}", "i32 = F", |c| c.fit(c[0].is_nan())),
        Row("isinf_f{16,32,64}", "i32 = F", |c| c.fit(c[0].abs().eq(f64::INFINITY))),
        Row("isfinite_f{32,64}", "i32 = F", |c| c.fit(c[0].is_finite())),
        Row("signbit_f{32,64}", "i32 = F", |c| c.fit(c[0].has_sign())),
    ]),
    ("Further functions", &[
        Row("rsqrt_{f16,2f16,f32,f64}", "F = F", |c| functions::reciprocal_root(c[0])),
        Row("rcbrt_f{32,64}", "F = F", |c| functions::reciprocal_cube_root(c[0])),
        Row("pown_f{16,32,64}", "F = F i32", functions::integer_power),
        Row("rhypot_f{32,64}", "F = F F", |c| functions::length(c, true)),
        Row("{,r}len3_f{32,64}", "F = F F F", |c| functions::length(c, c.has("rlen3"))),
        Row("{,r}len4_f{32,64}", "F = F F F F", |c| functions::length(c, c.has("rlen4"))),
        Row("erfinv_f{32,64}", "F = F", |c| functions::inverse_erf(c[0])),
        Row("erfcinv_f{32,64}", "F = F", |c| functions::inverse_erfc(c[0])),
        Row("erfcx_f{32,64}", "F = F", |c| functions::scaled_erfc(c[0])),
        Row("ncdf_f{32,64}", "F = F", |c| functions::normal_distribution(c[0])),
        Row("ncdfinv_f{32,64}", "F = F", |c| functions::inverse_normal_distribution(c[0])),
    ]),
    ("Approximations", &[
        Row("native_{exp,exp2,exp10,log,log2,log10,sqrt}_f32", "f32 = f32", functions::fast),
        Row("native_{sin,cos}_f32", "f32 = f32", functions::standard),
    ]),
    ("Rounded arithmetic", &[
        Row("add_rt{e,z,n,p}_f{32,64}", "F = F F", |c| Rounding::of(c).add(c[0], c[1])),
        Row("sub_rt{e,z,n,p}_f{32,64}", "F = F F", |c| Rounding::of(c).add(c[0], -c[1])),
        Row("mul_rt{e,z,n,p}_f{32,64}", "F = F F", |c| Rounding::of(c).multiply(c[0], c[1])),
        Row("div_rt{e,z,n,p}_f{32,64}", "F = F F", |c| Rounding::of(c).divide(c[0], c[1])),
        Row("sqrt_rt{e,z,n,p}_f{32,64}", "F = F", |c| Rounding::of(c).square_root(c[0])),
        Row("fma_rt{e,z,n,p}_f{32,64}", "F = F F F", |c| Rounding::of(c).fma(c[0], c[1], c[2])),
        Row("cvtrt{z,n,p}_f16_f32", "f16 = f32", |c| conversions::to_float(c, c[0], true, c.result)),
    ]),
]};

#[rustfmt::skip]
pub const KERNEL_LIBRARY: Table = Table { prefix: "__ockl_", topics: &[
    ("Ids", &[
        Row("get_{local_id,local_size,group_id,num_groups,global_id,global_size,global_offset}", "I = i32",
            |c| group::id(c, c.name.trim_start_matches("__ockl_get_"))),
        Row("lane_u32", "i32 =", warp::lane),
        Row("activelane_u32", "i32 =", |c| (warp::active(c) & warp::lanes_below(c)).count_ones()),
    ]),
    ("Groups and waves", &[
        Row("wgred_add_i32", "i32 = i32", |c| group::reduce(c, RmwOp::Add, c[0])),
        Row("wgred_and_i32", "i32 = i32", |c| group::reduce(c, RmwOp::And, c[0])),
        Row("wgred_or_i32", "i32 = i32", |c| group::reduce(c, RmwOp::Or, c[0])),
        Row("wfany_i32", "? = i32", |c| c.fit(warp::ballot(c, None, c[0].ne(0)).ne(0))),
        Row("wfall_i32", "? = i32", |c| c.fit(warp::ballot(c, None, c[0].eq(0)).eq(0))),
        Row("wfred_{add,min,max,and,or,xor}_{i,u}{32,64}", "I = I", wave::reduce),
        Row("wfred_{add,min,max}_f{16,32,64}", "F = F", wave::reduce),
        Row("wfscan_{add,min,max,and,or,xor}_{i,u}{32,64}", "I = I i1", wave::scan),
        Row("wfscan_{add,min,max}_f{16,32,64}", "F = F i1", wave::scan),
    ]),
    ("Arithmetic", &[
        Row("clz_u{8,16,32,64}", "I = I", |c| c.fit(c[0].leading_zeros())),
        Row("ctz_u{8,16,32,64}", "I = I", |c| c.fit(c[0].trailing_zeros())),
        Row("popcount_u{32,64}", "I = I", |c| c.fit(c[0].count_ones())),
        Row("mul24_{i,u}32", "i32 = i32 i32", |c| integers::product_24(c, c.has("i32"), 0)),
        Row("mul_hi_{i,u}{32,64}", "I = I I", |c| integers::high_product(c[0], c[1], c.has("i32") || c.has("i64"))),
        Row("sadd_u32", "i32 = i32 i32 i32", |c| integers::distance(c[0], c[1], false) + c[2]),
        Row("sdot{2,4,8}", "i32 = T T i32 i1", |c| integers::dot_with_clamp(c, [true; 2], [c[0], c[1], c[2], c[3]])),
        Row("udot{2,4,8}", "i32 = T T i32 i1", |c| integers::dot_with_clamp(c, [false; 2], [c[0], c[1], c[2], c[3]])),
        Row("fdot2", "f32 = f16x2 f16x2 f32 i1", floats::dot),
    ]),
], refused: &[
    ("image", "an operation on textures or surfaces", NO_TEXTURES),
    ("dm_", "a use of the heap", "use arrays of fixed size, or a buffer from the host"),
    ("{,multi_}grid_ gws_", "an operation of a whole grid", NO_CLUSTERS),
    ("{cycle,steady}ctr", "a clock", NO_CLOCKS),
    ("{,f}printf_", "a part of a `printf` whose format is no literal", "pass a string literal as the format"),
]};
