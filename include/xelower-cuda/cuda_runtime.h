// What a CUDA or HIP file takes for granted, for clang with no SDK. clang's own headers supply the maths.
// docs/front-ends.md has the commands.
#pragma once
#pragma clang system_header

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __grid_constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define XELOWER_DEVICE static __device__ __forceinline__
#define XELOWER_BOTH static __host__ __device__ __forceinline__

#include <stddef.h>

#include "xelower/vectors.h"
#ifdef __HIP__
#include "xelower/hip.h"
#else
#include "xelower/cuda.h"
#endif
#include "xelower/atomics.h"
#include "xelower/host.h"

#include <assert.h>
#include <stdio.h>

extern "C" {
__device__ int printf(const char *, ...);
__device__ __attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *) noexcept;
}

#define XELOWER_MIN_MAX(Result, Left, Right)                                                                           \
  XELOWER_DEVICE Result min(Left a, Right b) { return a < b ? a : b; }                                                 \
  XELOWER_DEVICE Result max(Left a, Right b) { return a > b ? a : b; }
#define XELOWER_MIN_MAX_UNSIGNED(Type)                                                                                 \
  XELOWER_MIN_MAX(unsigned Type, unsigned Type, unsigned Type)                                                         \
  XELOWER_MIN_MAX(unsigned Type, Type, unsigned Type)                                                                  \
  XELOWER_MIN_MAX(unsigned Type, unsigned Type, Type)
XELOWER_MIN_MAX_UNSIGNED(int)
XELOWER_MIN_MAX_UNSIGNED(long)
XELOWER_MIN_MAX_UNSIGNED(long long)
XELOWER_MIN_MAX(long, long, long)
XELOWER_MIN_MAX(long long, long long, long long)
XELOWER_DEVICE double min(float a, double b) { return fmin(double(a), b); }
XELOWER_DEVICE double min(double a, float b) { return fmin(a, double(b)); }
XELOWER_DEVICE double max(float a, double b) { return fmax(double(a), b); }
XELOWER_DEVICE double max(double a, float b) { return fmax(a, double(b)); }

XELOWER_DEVICE int __dp4a(int a, int b, int sum) {
  for (int bit = 0; bit < 32; bit += 8) sum = unsigned(sum) + (signed char)(a >> bit) * (signed char)(b >> bit);
  return sum;
}
XELOWER_DEVICE unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int bit = 0; bit < 32; bit += 8) sum += (a >> bit & 255) * (b >> bit & 255);
  return sum;
}
