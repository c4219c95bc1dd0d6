// What the programs of floats.rs are written in. Where a macro takes a type, it gives a value of that type.
typedef unsigned long u64;
typedef unsigned u32;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

u64 global_id(u32) __asm__("_Z13get_global_idj");

#define INF __builtin_inf()
#define AS(type, value) __builtin_bit_cast(type, value)

#define DOUBLE_INPUTS(results) enum { doubles = 1 }; u64 i = global_id(0), *own = out + results * i;
#define FLOAT_INPUTS(results) enum { doubles = 0 }; u64 i = global_id(0), *own = out + results * i;
#define PACKED_f16(word) AS(f16, (unsigned short)(word >> 32))
#define PACKED_f32(word) AS(f32, (u32)word)
#define PACKED_f64(word) 0
#define WORD(T, word) __builtin_choose_expr(doubles, (T)AS(f64, word), (T)PACKED_##T(word))
#define INPUT(T, n) WORD(T, input[4 * i + n])
#define UNIFORM(T, n) WORD(T, input[n])

#define HELPERS(T, Bits, infinity)                                                        \
  typedef T T##x4 __attribute__((ext_vector_type(4)));                                    \
  typedef struct { T first, second; } T##_pair;                                           \
  typedef T __attribute__((may_alias)) T##_in_buffer;                                     \
  static T same_##T(T a) { return a; }                                                    \
  static T add_##T(T a, T b) { return a + b; }                                            \
  static T subtract_##T(T a, T b) { return a - b; }                                       \
  static T multiply_##T(T a, T b) { return a * b; }                                       \
  static T divide_##T(T a, T b) { return a / b; }                                         \
  static int less_##T(T a, T b) { return a < b; }                                         \
  static _Bool equal_##T(T a, T b) { return a == b; }                                     \
  static T choose_##T(int test, T a, T b) { if (test) return a; return b; }               \
  static void put_##T(T *to, T a) { *to = a; }                                            \
  static T##_pair pair_##T(T a) { return (T##_pair){3, a}; }                              \
  static u64 bits_##T(T a) { return (Bits)(AS(Bits, a) << 1) > 2 * infinity ? 1234 : AS(Bits, a); }
HELPERS(f16, unsigned short, 0x7c00u)
HELPERS(f32, u32, 0x7f800000u)
HELPERS(f64, u64, 0x7ff0000000000000ul)
static int same_int(int a) { return a; }

// The last result's word is free until that result is stored.
#define THROUGH_BUFFER(T, a) ({ T value = a; *(T##_in_buffer *)(own + 7) = value; *(T##_in_buffer *)(own + 7); })
#define THROUGH_POINTER(T, a) ({ T slot; put_##T(&slot, a); slot; })
#define THROUGH_PAIR(T, a) pair_##T(a).second
#define IN_LANES(T, op, a, b) ((T##x4)((T##x4){a, 1, -0.0, INPUT(T, 0)} op (T##x4){b, 0, 3, INPUT(T, 1)})).x
#define KEEP_BRANCH (void)*(volatile const u64 *)input
#define REPEAT(counter, count) for (int counter = 0; counter < count; counter++)

#define FABS(T, a) __builtin_elementwise_abs((T)a)
#define SQRT(T, a) __builtin_elementwise_sqrt((T)a)
#define FLOOR(T, a) __builtin_elementwise_floor((T)a)
#define CEIL(T, a) __builtin_elementwise_ceil((T)a)
#define TRUNC(T, a) __builtin_elementwise_trunc((T)a)
#define RINT(T, a) __builtin_elementwise_rint((T)a)
#define ROUND(T, a) __builtin_elementwise_round((T)a)
#define LDEXP(T, a) (T)_Generic((T)0, f64: __builtin_ldexp(a, 9 * (int)i - 1200), default: __builtin_ldexpf(a, (int)i - 170))
#define FREXP(T, a) ({ int exponent; (T)_Generic((T)0, f64: __builtin_frexp(a, &exponent), default: __builtin_frexpf(a, &exponent)); })
#define FMOD(T, a, b) __builtin_elementwise_fmod((T)a, (T)b)
#define COPYSIGN(T, a, b) __builtin_elementwise_copysign((T)a, (T)b)
#define MINIMUM(T, a, b) __builtin_elementwise_minimum((T)a, (T)b)
#define MAXIMUM(T, a, b) __builtin_elementwise_maximum((T)a, (T)b)
// These may give either zero, so the programs add a zero to the result or convert it to an integer.
#define FMIN(T, a, b) __builtin_elementwise_min((T)a, (T)b)
#define FMAX(T, a, b) __builtin_elementwise_max((T)a, (T)b)
#define FMA(T, a, b, c) __builtin_elementwise_fma((T)a, (T)b, (T)c)

// The operand is in range, except that `half` rounds 32767 up.
#define TO_I8(T, a) (T)(signed char)a
#define TO_U8(T, a) (T)(unsigned char)a
#define TO_I16(T, a) (T)__builtin_choose_expr(sizeof(T) == 2, (int)a, (short)a)

// Rust's conversions, which saturate.
#define SATURATING(name, Integer, intrinsic)                     \
  Integer name##_f16(f16) __asm__("llvm." intrinsic ".f16");     \
  Integer name##_f32(f32) __asm__("llvm." intrinsic ".f32");     \
  Integer name##_f64(f64) __asm__("llvm." intrinsic ".f64");
SATURATING(sat_u8, unsigned char, "fptoui.sat.i8")
SATURATING(sat_i16, short, "fptosi.sat.i16")
SATURATING(sat_i32, int, "fptosi.sat.i32")
SATURATING(sat_u32, u32, "fptoui.sat.i32")
SATURATING(sat_i64, long, "fptosi.sat.i64")
SATURATING(sat_u64, u64, "fptoui.sat.i64")
#define SAT_U8(T, a) (T)sat_u8_##T(a)
#define SAT_I16(T, a) (T)sat_i16_##T(a)
#define SAT_I32(T, a) (T)sat_i32_##T(a)
#define SAT_U32(T, a) (T)sat_u32_##T(a)
#define SAT_I64(T, a) (T)sat_i64_##T(a)
#define SAT_U64(T, a) (T)sat_u64_##T(a)
