//! What each function should give, in C.

/// Names without their prefix, type and rounding mode; an expression for each output; and the error allowed, in units
/// in the last place, which for C's functions is OpenCL's. The arguments are `a` to `d`, and `A` to `D` as
/// `long double`. `$` is the name.
#[rustfmt::skip]
pub const ROWS: &[(&str, &str, u64)] = &[
    ("fabs floor ceil trunc rint nearbyint round logb", "$l(A)", 0),
    ("copysign fmax fmin fmod remainder", "$l(A, B)", 0),
    ("cbrt log1p", "$l(A)", 2),
    ("exp{,2,10,m1} log{,2,10}", "$l(A)", 3),
    ("{,a}{sin,cos}{,h} {sin,cos}pi", "$l(A)", 4),
    ("{,a}tan{,h} tanpi", "$l(A)", 6),
    ("erf erfc lgamma tgamma", "$l(A)", 16),
    ("hypot", "$l(A, B)", 4),
    ("atan2", "$l(A, B)", 6),
    // glibc's `powl` is wrong for -infinity and -2^63.
    ("pow powi pown", "isinf(A) ? pow(a, b) : powl(A, B)", 16),
    ("fdim nextafter", "sizeof a == 8 ? $(a, b) : $f(a, b)", 0),
    ("ldexp scalbn", "ldexpl(A, b)", 0),
    ("ilogb", "a != a ? (IS_NVIDIA ? INT_MIN : INT_MAX) : ilogbl(A)", 0),
    ("frexp", "frexpl(A, &(int){0}); exponent(A)", 0),
    ("modf", "modfl(A, &(long double){0}); truncl(A)", 0),
    ("remquo", "remainderl(A, B); quotient(A, B)", 0),
    ("sincos fast_sincos", "sinl(A); cosl(A)", 4),
    ("sincospi", "sinpil(A); cospil(A)", 4),
    ("nan", "NAN", 0),
    ("isnan{,d}", "a != a", 0),
    ("isinf{,d}", "fabsl(A) == INFINITY", 0),
    ("finite isfinite{,d}", "fabsl(A) < INFINITY", 0),
    ("signbit{,d}", "copysignl(1, A) < 0", 0),

    ("rsqrt", "1 / sqrtl(A)", 2),
    ("frsqrt", "1 / sqrtl(A)", 0),
    ("rcbrt", "1 / cbrtl(A)", 4),
    ("rhypot", "1 / hypotl(A, B)", 2),
    ("norm3d len3", "hypotl(hypotl(A, B), C)", 2),
    ("rnorm3d rlen3", "1 / hypotl(hypotl(A, B), C)", 2),
    ("norm4d len4", "hypotl(hypotl(A, B), hypotl(C, D))", 2),
    ("rnorm4d rlen4", "1 / hypotl(hypotl(A, B), hypotl(C, D))", 2),
    ("erfinv", "copysignl(inverse(fabsl(A), 1 - fabsl(A)), A)", 16),
    ("erfcinv", "erfcinvl(A)", 16),
    ("normcdfinv ncdfinv", "0 - sqrtl(2) * erfcinvl(2 * A)", 16),
    ("erfcx", "A > 100 ? (1 - 0.5L / A / A + 0.75L / powl(A, 4) - 1.875L / powl(A, 6)) / A / sqrtl(M_PIl) : expl(A * A) * erfcl(A)", 20),
    ("normcdf ncdf", "erfcl(-A / sqrtl(2)) / 2", 18),
    ("saturate", "a > 0 ? fminl(A, 1) : 0", 0),

    // NVIDIA's error for `__expf` grows with the argument, to about this.
    ("{fast,native}_{exp,exp2,exp10}", "$l(A)", 128),
    ("{fast,native}_{log,log2,log10,sin,cos,tan,sqrt}", "$l(A)", 6),
    ("fast_pow", "exp2l(B * log2l(A))", 256),
    ("fast_fdivide", "A / B", 3),

    ("{,f,d}add", "a + b", 0),
    ("{,f,d}sub", "a - b", 0),
    ("{,f,d}mul", "a * b", 0),
    ("{,f,d}div", "a / b", 0),
    ("{f,d}rcp", "1 / a", 0),
    ("{,f,d}sqrt", "sizeof a == 8 ? sqrt(a) : sqrtf(a)", 0),
    ("fma fmaf_ieee", "sizeof a == 8 ? fma(a, b, c) : sizeof a == 4 ? fmaf(a, b, c) : A * B + C", 0),

    ("{float,double}2int", "a != a ? (sizeof a == 8 ? INT_MIN : 0) : (int)clamp(rintl(A), INT_MIN, INT_MAX)", 0),
    ("{float,double}2uint", "a != a ? (sizeof a == 8 ? INT_MIN : 0) : (unsigned)clamp(rintl(A), 0, UINT_MAX)", 0),
    ("{float,double}2ll llrint", "a != a ? LONG_MIN : (long)clamp(rintl(A), LONG_MIN, LONG_MAX)", 0),
    ("{float,double}2ull", "a != a ? LONG_MIN : (unsigned long)clamp(rintl(A), 0, ULONG_MAX)", 0),
    ("llround", "a != a ? LONG_MIN : (long)clamp(roundl(A), LONG_MIN, LONG_MAX)", 0),
    ("{int,ll}2{float,double} double2float", "a", 0),
    ("u{int,ll}2{float,double}", "U(a)", 0),
    ("cvt", "to_half(a)", 0),
    ("float2half", "a != a ? 0x7e00 : *(short *)&(_Float16){a}", 0),
    ("half2float", "*(_Float16 *)&a", 0),
    ("float_as_{int,uint} double2loint", "*(int *)&a", 0),
    ("double2hiint", "((int *)&a)[1]", 0),
    ("double_as_longlong", "*(long *)&a", 0),
    ("{int,uint}_as_float", "*(float *)&a", 0),
    ("longlong_as_double", "*(double *)&a", 0),
    ("hiloint2double", "*(double *)(int[]){b, a}", 0),

    ("{,ll}abs", "a < 0 ? -a : a", 0),
    ("{,ll}min", "a < b ? a : b", 0),
    ("{,ll}max", "a > b ? a : b", 0),
    ("u{,ll}min", "U(a) < U(b) ? a : b", 0),
    ("u{,ll}max", "U(a) > U(b) ? a : b", 0),
    ("mul{,64}hi", "(__int128)a * b >> 8 * sizeof a", 0),
    ("umul{,64}hi", "(unsigned __int128)U(a) * U(b) >> 8 * sizeof a", 0),
    ("mul24", "(a << 8 >> 8) * (b << 8 >> 8)", 0),
    ("umul24", "(a & 0xffffff) * (b & 0xffffff)", 0),
    ("hadd", "(long)a + b >> 1", 0),
    ("rhadd", "(long)a + b + 1 >> 1", 0),
    ("uhadd", "U(a) + U(b) >> 1", 0),
    ("urhadd", "U(a) + U(b) + 1 >> 1", 0),
    ("sad", "labs((long)a - b) + c", 0),
    ("usad", "labs(U(a) - U(b)) + c", 0),
    ("clz{,ll}", "__builtin_clzg(U(a), 64) - 64 + 8 * sizeof a", 0),
    ("ffs{,ll}", "ffsl(a)", 0),
    ("popc{,ll}", "__builtin_popcountl(U(a))", 0),
    ("brev{,ll}", "__builtin_bitreverse64(a) >> 64 - 8 * sizeof a", 0),
    ("byte_perm", "BYTE(0) | BYTE(1) | BYTE(2) | BYTE(3)", 0),
];

pub const PRELUDE: &str = "
#define _GNU_SOURCE
#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#define U(x) (sizeof x == 8 ? (unsigned long)x : (unsigned)x)
#define BYTE(at) ((U(b) << 32 | U(a)) >> 8 * (c >> 4 * at & 7) & 255) << 8 * at
#define sinpil sine_of_half_turns
#define cospil cosine_of_half_turns
#define tanpil(x) (sinpil(x) / cospil(x))
typedef long double real;
real clamp(real x, real least, real greatest) { return fminl(fmaxl(x, least), greatest); }
int exponent(real x) { int power = 0; frexpl(x, &power); return isfinite(x) ? power : 0; }
int quotient(real x, real y) { int bits = 0; remquol(x, y, &bits); return bits; }
real sinpil(real x) {
  real rest = remainderl(x, 1);
  return rest == 0 ? copysignl(0, x) : sinl(M_PIl * rest) * (fabsl(remainderl(x - rest, 2)) == 1 ? -1 : 1);
}
real cospil(real x) { return sinpil(0.5L - fabsl(remainderl(x, 2))) + 0; }
// The number that has this erf and this erfc, by halving the range of its logarithm.
real inverse(real erf, real erfc) {
  if (!(erfc > 0) || erf == 0) return erf == 0 ? 0 : erfc == 0 ? INFINITY : NAN;
  real low = 1e-400L, high = 30;
  for (int step = 0; step < 80; step++) {
    real middle = sqrtl(low * high);
    *((erf < 0.5 ? erfl(middle) < erf : erfcl(middle) > erfc) ? &low : &high) = middle;
  }
  return low;
}
real erfcinvl(real x) { return x > 1 ? -inverse(x - 1, 2 - x) : inverse(1 - x, x); }
// Rounds to the last bit of a half in the current mode.
_Float16 to_half(float x) {
  int last_bit = fmaxl(exponent(x), -13) - 11;
  real rounded = ldexpl(rintl(ldexpl(x, -last_bit)), last_bit);
  int stays_finite = isfinite(x) && fegetround() != (x < 0 ? FE_DOWNWARD : FE_UPWARD);
  return fabsl(rounded) > 65504 ? copysignf(stays_finite ? 65504 : INFINITY, x) : (float)rounded;
}";
