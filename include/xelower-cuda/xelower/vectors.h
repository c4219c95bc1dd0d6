// `float4` and its kin, with CUDA's alignment, and `dim3`.
#pragma once

#define XELOWER_VECTORS(name, T)                                                                                       \
  struct name##1 { T x; };                                                                                             \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                                                   \
  struct name##3 { T x, y, z; };                                                                                       \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                                        \
  XELOWER_BOTH name##1 make_##name##1(T x) { return {x}; }                                                             \
  XELOWER_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                                                     \
  XELOWER_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                                             \
  XELOWER_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
XELOWER_VECTORS(char, signed char)
XELOWER_VECTORS(uchar, unsigned char)
XELOWER_VECTORS(short, short)
XELOWER_VECTORS(ushort, unsigned short)
XELOWER_VECTORS(int, int)
XELOWER_VECTORS(uint, unsigned)
XELOWER_VECTORS(long, long)
XELOWER_VECTORS(ulong, unsigned long)
XELOWER_VECTORS(longlong, long long)
XELOWER_VECTORS(ulonglong, unsigned long long)
XELOWER_VECTORS(float, float)
XELOWER_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __host__ __device__ constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  __host__ __device__ constexpr operator uint3() const { return {x, y, z}; }
};
