//! The functions of NVIDIA's libdevice. A module that is linked with the real one defines them, and keeps those.

use super::{
    Refused, Row, Table,
    operations::{bits, conversions, floats, functions, integers, rounding::Rounding},
};

pub(super) const NO_BESSEL: &str = "link a file that defines it";

#[rustfmt::skip]
pub const TABLE: Table = Table { prefix: "__nv_", refused: REFUSED, topics: &[
    ("C's functions", &[
        Row("{,a}{sin,cos,tan}{,h}{,f} {sin,cos}pi{,f} exp{,2,10,m1}{,f} log{,2,10,1p,b}{,f} {sqrt,cbrt,erf,erfc,lgamma,tgamma}{,f}
             {fabs,floor,ceil,trunc,rint,nearbyint,round}{,f}", "F = F", functions::standard),
        Row("{atan2,copysign,fdim,fmax,fmin,fmod,hypot,nextafter,pow,remainder}{,f}", "F = F F", functions::standard),
        Row("fma{,f}", "F = F F F", functions::standard),
        Row("{ldexp,scalbn}{,f}", "F = F i32", functions::standard),
        Row("ilogb{,f}", "i32 = F", |c| functions::standard(c).unless(c[0].is_nan(), i32::MIN)),
        Row("llrint{,f}", "i64 = F", |c| conversions::to_integer(c, true)),
        Row("llround{,f}", "i64 = F", |c| conversions::whole_to_integer(c, c[0].apply("round", &[]), true)),
        Row("frexp{,f}", "F = F *", |c| floats::storing_second(c, floats::fraction_and_exponent(c[0]))),
        Row("modf{,f}", "F = F *", |c| floats::storing_second(c, floats::fraction_and_whole(c[0]))),
        Row("remquo{,f}", "F = F F *", floats::remainder_and_quotient),
        Row("sincos{,pi}{,f} fast_sincosf", "v = F * *",
            |c| c.term(c.builder.store(floats::storing_second(c, functions::sine_and_cosine(c)).value, c[1].value))),
        Row("nan{,f}", "F = *", |c| c.term(c.result.float_constant(f64::NAN))),
        Row("isnan{f,d}", "i32 = F", |c| c.fit(c[0].is_nan())),
        Row("isinf{f,d}", "i32 = F", |c| c.fit(c[0].abs().eq(f64::INFINITY))),
        Row("finitef isfinited", "i32 = F", |c| c.fit(c[0].is_finite())),
        Row("signbit{f,d}", "i32 = F", |c| c.fit(c[0].has_sign())),
    ]),
    ("Further functions", &[
        Row("rsqrt{,f}", "F = F", |c| functions::reciprocal_root(c[0])),
        Row("rcbrt{,f}", "F = F", |c| functions::reciprocal_cube_root(c[0])),
        Row("powi{,f}", "F = F i32", functions::integer_power),
        Row("rhypot{,f}", "F = F F", |c| functions::length(c, true)),
        Row("{,r}norm3d{,f}", "F = F F F", |c| functions::length(c, c.name.contains("rnorm"))),
        Row("{,r}norm4d{,f}", "F = F F F F", |c| functions::length(c, c.name.contains("rnorm"))),
        Row("erfinv{,f}", "F = F", |c| functions::inverse_erf(c[0])),
        Row("erfcinv{,f}", "F = F", |c| functions::inverse_erfc(c[0])),
        Row("erfcx{,f}", "F = F", |c| functions::scaled_erfc(c[0])),
        Row("normcdf{,f}", "F = F", |c| functions::normal_distribution(c[0])),
        Row("normcdfinv{,f}", "F = F", |c| functions::inverse_normal_distribution(c[0])),
        Row("saturatef", "f32 = f32", |c| floats::saturate(c[0])),
    ]),
    ("Approximations", &[
        Row("fast_{exp,exp10,log,log2,log10}f", "f32 = f32", functions::fast),
        Row("fast_{sin,cos,tan}f", "f32 = f32", functions::standard),
        Row("fast_powf", "f32 = f32 f32", |c| functions::native(c[1] * functions::native(c[0], "log2"), "exp2")),
        Row("fast_fdividef", "f32 = f32 f32", |c| floats::rough_quotient(c[0], c[1])),
    ]),
    ("Rounded arithmetic", &[
        Row("{f,d}add_r{n,z,d,u}", "F = F F", |c| Rounding::of(c).add(c[0], c[1])),
        Row("{f,d}sub_r{n,z,d,u}", "F = F F", |c| Rounding::of(c).add(c[0], -c[1])),
        Row("{f,d}mul_r{n,z,d,u}", "F = F F", |c| Rounding::of(c).multiply(c[0], c[1])),
        Row("{f,d}div_r{n,z,d,u}", "F = F F", |c| Rounding::of(c).divide(c[0], c[1])),
        Row("{f,d}rcp_r{n,z,d,u}", "F = F", |c| Rounding::of(c).divide(c[0].like(1.0), c[0])),
        Row("{f,d}sqrt_r{n,z,d,u}", "F = F", |c| Rounding::of(c).square_root(c[0])),
        Row("fma{,f,f_ieee}_r{n,z,d,u}", "F = F F F", |c| Rounding::of(c).fma(c[0], c[1], c[2])),
        Row("frsqrt_rn", "f32 = f32", |c| functions::exact_reciprocal_root(c[0])),
    ]),
    ("Conversions", &[
        Row("{float,double}2{int,ll}_r{n,z,d,u}", "I = F", |c| conversions::to_integer(c, true)),
        Row("{float,double}2u{int,ll}_r{n,z,d,u}", "I = F", |c| conversions::to_integer(c, false)),
        Row("{int,ll}2float_r{n,z,d,u} ll2double_r{n,z,d,u} int2double_rn", "F = I", |c| conversions::to_float(c, c[0], true, c.result)),
        Row("u{int,ll}2float_r{n,z,d,u} ull2double_r{n,z,d,u} uint2double_rn", "F = I", |c| conversions::to_float(c, c[0], false, c.result)),
        Row("double2float_r{n,z,d,u}", "f32 = f64", |c| conversions::to_float(c, c[0], true, c.result)),
        Row("float2half_rn", "i16 = f32", conversions::to_half_bits),
        Row("half2float", "f32 = i16", |c| conversions::to_float(c, c[0].reinterpret(c.builder.context().half()), true, c.result)),
        Row("float_as_{int,uint} double_as_longlong", "I = F", |c| c[0].bits()),
        Row("{int,uint}_as_float", "f32 = i32", |c| c[0].reinterpret(c.result)),
        Row("longlong_as_double", "f64 = i64", |c| c[0].reinterpret(c.result)),
        Row("hiloint2double", "f64 = i32 i32", |c| conversions::double_of_words(c[1], c[0])),
        Row("double2loint", "i32 = f64", |c| c.fit(c[0].bits())),
        Row("double2hiint", "i32 = f64", |c| c.fit(c[0].bits() >> 32)),
    ]),
    ("Integers", &[
        Row("{,ll}abs", "I = I", |c| integers::absolute(c[0])),
        Row("{,ll,u,ull}min", "I = I I", |c| c[0].min(c[1], is_signed(&c.name))),
        Row("{,ll,u,ull}max", "I = I I", |c| c[0].max(c[1], is_signed(&c.name))),
        Row("{,u}mul{,64}hi", "I = I I", |c| integers::high_product(c[0], c[1], is_signed(&c.name))),
        Row("{,u}mul24", "i32 = i32 i32", |c| integers::product_24(c, is_signed(&c.name), 0)),
        Row("{,u}{,r}hadd", "i32 = i32 i32", |c| integers::mean(c, is_signed(&c.name), c.name.ends_with("rhadd"))),
        Row("{,u}sad", "i32 = i32 i32 i32", |c| integers::distance(c[0], c[1], is_signed(&c.name)) + c[2]),
        Row("clz{,ll}", "i32 = I", |c| c[0].leading_zeros()),
        Row("ffs{,ll}", "i32 = I", |c| bits::lowest(c[0])),
        Row("popc{,ll}", "i32 = I", |c| c[0].count_ones()),
        Row("brev{,ll}", "I = I", |c| c[0].apply("bitreverse", &[])),
        Row("byte_perm", "i32 = i32 i32 i32", |c| bits::permute(c[0], c[1], c[2] & 0x7777)),
    ]),
]};

const REFUSED: &[Refused] = &[
    ("{j,y}{0,1,n} cyl_bessel", "a Bessel function", NO_BESSEL),
    ("tex isurf itex", "an operation on textures or surfaces", super::nvvm::NO_TEXTURES),
];

fn is_signed(name: &str) -> bool {
    !name.starts_with("__nv_u")
}
