// What `__half` and `__nv_bfloat16` share. Each is the compiler's own type, so operators and conversions are built in.
#pragma once
#include "../cuda_runtime.h"

#define XELOWER_NARROW_OPERATION(T, Pair, name, operation)                                                             \
  XELOWER_BOTH T __h##name(T a, T b) { return a operation b; }                                                         \
  XELOWER_BOTH Pair __h##name##2(Pair a, Pair b) { return {T(a.x operation b.x), T(a.y operation b.y)}; }              \
  XELOWER_BOTH Pair operator operation(Pair a, Pair b) { return __h##name##2(a, b); }                                  \
  XELOWER_BOTH Pair &operator operation##=(Pair &a, Pair b) { return a = a operation b; }
#define XELOWER_NARROW_TEST(T, name, relation) XELOWER_BOTH bool __h##name(T a, T b) { return a relation b; }
#define XELOWER_NARROW_FUNCTION(T, name) XELOWER_DEVICE T h##name(T a) { return T(name##f(float(a))); }
#define XELOWER_NARROW_SHUFFLE(T, name, Step)                                                                          \
  XELOWER_DEVICE T name(unsigned mask, T value, Step step, int width = 32) {                                           \
    unsigned word = 0;                                                                                                 \
    __builtin_memcpy(&word, &value, sizeof(T));                                                                        \
    word = name(mask, word, step, width);                                                                              \
    __builtin_memcpy(&value, &word, sizeof(T));                                                                        \
    return value;                                                                                                      \
  }
#ifdef __HIP__
#define XELOWER_NARROW_MOVES(T)
#else
#define XELOWER_NARROW_MOVES(T)                                                                                        \
  XELOWER_DEVICE T __ldg(const T *address) { return *address; }                                                        \
  XELOWER_NARROW_SHUFFLE(T, __shfl_sync, int)                                                                          \
  XELOWER_NARROW_SHUFFLE(T, __shfl_up_sync, unsigned)                                                                  \
  XELOWER_NARROW_SHUFFLE(T, __shfl_down_sync, unsigned)                                                                \
  XELOWER_NARROW_SHUFFLE(T, __shfl_xor_sync, int)
#endif

#define XELOWER_NARROW(T, Pair, name)                                                                                  \
  struct alignas(4) Pair { T x, y; };                                                                                  \
  XELOWER_BOTH T __float2##name(float a) { return T(a); }                                                              \
  XELOWER_BOTH T __float2##name##_rn(float a) { return T(a); }                                                         \
  XELOWER_BOTH T __double2##name(double a) { return T(a); }                                                            \
  XELOWER_BOTH T __int2##name##_rn(int a) { return T(a); }                                                             \
  XELOWER_BOTH float __##name##2float(T a) { return float(a); }                                                        \
  XELOWER_BOTH unsigned short __##name##_as_ushort(T a) { return __builtin_bit_cast(unsigned short, a); }              \
  XELOWER_BOTH short __##name##_as_short(T a) { return __builtin_bit_cast(short, a); }                                 \
  XELOWER_BOTH T __ushort_as_##name(unsigned short a) { return __builtin_bit_cast(T, a); }                             \
  XELOWER_BOTH T __short_as_##name(short a) { return __builtin_bit_cast(T, a); }                                       \
  XELOWER_BOTH Pair make_##name##2(T x, T y) { return {x, y}; }                                                        \
  XELOWER_BOTH Pair __halves2##name##2(T x, T y) { return {x, y}; }                                                    \
  XELOWER_BOTH Pair __##name##2##name##2(T a) { return {a, a}; }                                                       \
  XELOWER_BOTH Pair __float2##name##2_rn(float a) { return {T(a), T(a)}; }                                             \
  XELOWER_BOTH Pair __floats2##name##2_rn(float x, float y) { return {T(x), T(y)}; }                                   \
  XELOWER_BOTH Pair __float22##name##2_rn(float2 a) { return {T(a.x), T(a.y)}; }                                       \
  XELOWER_BOTH float2 __##name##22float2(Pair a) { return {float(a.x), float(a.y)}; }                                  \
  XELOWER_BOTH T __low2##name(Pair a) { return a.x; }                                                                  \
  XELOWER_BOTH T __high2##name(Pair a) { return a.y; }                                                                 \
  XELOWER_BOTH float __low2float(Pair a) { return float(a.x); }                                                        \
  XELOWER_BOTH float __high2float(Pair a) { return float(a.y); }                                                       \
  XELOWER_NARROW_OPERATION(T, Pair, add, +)                                                                            \
  XELOWER_NARROW_OPERATION(T, Pair, sub, -)                                                                            \
  XELOWER_NARROW_OPERATION(T, Pair, mul, *)                                                                            \
  XELOWER_NARROW_OPERATION(T, Pair, div, /)                                                                            \
  XELOWER_NARROW_TEST(T, eq, ==)                                                                                       \
  XELOWER_NARROW_TEST(T, lt, <)                                                                                        \
  XELOWER_NARROW_TEST(T, le, <=)                                                                                       \
  XELOWER_NARROW_TEST(T, gt, >)                                                                                        \
  XELOWER_NARROW_TEST(T, ge, >=)                                                                                       \
  XELOWER_BOTH bool __hne(T a, T b) { return a < b || a > b; }                                                         \
  XELOWER_BOTH bool __hisnan(T a) { return a != a; }                                                                   \
  XELOWER_BOTH T __hneg(T a) { return -a; }                                                                            \
  XELOWER_BOTH T __habs(T a) { return __builtin_elementwise_abs(a); }                                                  \
  XELOWER_BOTH T __hmin(T a, T b) { return __builtin_elementwise_minimumnum(a, b); }                                   \
  XELOWER_BOTH T __hmax(T a, T b) { return __builtin_elementwise_maximumnum(a, b); }                                   \
  XELOWER_BOTH T __hfma(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }                                  \
  XELOWER_BOTH Pair __hfma2(Pair a, Pair b, Pair c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }         \
  XELOWER_NARROW_FUNCTION(T, sqrt)                                                                                     \
  XELOWER_NARROW_FUNCTION(T, rsqrt)                                                                                    \
  XELOWER_NARROW_FUNCTION(T, exp)                                                                                      \
  XELOWER_NARROW_FUNCTION(T, log)                                                                                      \
  XELOWER_NARROW_FUNCTION(T, sin)                                                                                      \
  XELOWER_NARROW_FUNCTION(T, cos)                                                                                      \
  XELOWER_ATOMIC(Add, fetch_add, T, , __MEMORY_SCOPE_DEVICE)                                                           \
  XELOWER_NARROW_MOVES(T)                                                                                              \
  XELOWER_NARROW_MOVES(Pair)
