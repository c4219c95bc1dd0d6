// For NVPTX, clang's headers have nearly everything.
#pragma once

#ifndef __CUDACC__
#define __CUDACC__
#endif
#ifndef CUDA_VERSION
#define CUDA_VERSION 12000
#endif
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// It has to come before the host's maths.
#include <__clang_cuda_math_forward_declares.h>

#include <climits>
#include <cmath>
#include <cstdlib>
#include <stdint.h>
#include <string.h>

typedef uint32_t cuuint32_t;

#include <__clang_cuda_builtin_vars.h>
#include <__clang_cuda_libdevice_declares.h>

#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>

#include <__clang_cuda_cmath.h>
#include <__clang_cuda_intrinsics.h>

// Often only the lane that is read has set its value. Without this, clang concludes that every lane is that one.
#define XELOWER_MAYBE_UNSET(T)                                                                                         \
  inline __device__ T __shfl_sync(unsigned, __attribute__((maybe_undef)) T, int, int);                                 \
  inline __device__ T __shfl_up_sync(unsigned, __attribute__((maybe_undef)) T, unsigned, int);                         \
  inline __device__ T __shfl_down_sync(unsigned, __attribute__((maybe_undef)) T, unsigned, int);                       \
  inline __device__ T __shfl_xor_sync(unsigned, __attribute__((maybe_undef)) T, int, int);
XELOWER_MAYBE_UNSET(int)
XELOWER_MAYBE_UNSET(unsigned)
XELOWER_MAYBE_UNSET(long)
XELOWER_MAYBE_UNSET(unsigned long)
XELOWER_MAYBE_UNSET(long long)
XELOWER_MAYBE_UNSET(unsigned long long)
XELOWER_MAYBE_UNSET(float)
XELOWER_MAYBE_UNSET(double)

#define XELOWER_AS_VECTOR(name)                                                                                        \
  __device__ inline __cuda_builtin_##name##_t::operator dim3() const { return {x, y, z}; }                             \
  __device__ inline __cuda_builtin_##name##_t::operator uint3() const { return {x, y, z}; }
XELOWER_AS_VECTOR(threadIdx)
XELOWER_AS_VECTOR(blockIdx)
XELOWER_AS_VECTOR(blockDim)
XELOWER_AS_VECTOR(gridDim)

XELOWER_DEVICE void __nanosleep(unsigned) {}
XELOWER_DEVICE float min(float a, float b) { return fminf(a, b); }
XELOWER_DEVICE float max(float a, float b) { return fmaxf(a, b); }
XELOWER_DEVICE double min(double a, double b) { return fmin(a, b); }
XELOWER_DEVICE double max(double a, double b) { return fmax(a, b); }
XELOWER_DEVICE unsigned __isGlobal(const void *address) { return __nvvm_isspacep_global(address); }
XELOWER_DEVICE unsigned __isShared(const void *address) { return __nvvm_isspacep_shared(address); }
XELOWER_DEVICE unsigned __isLocal(const void *address) { return __nvvm_isspacep_local(address); }
XELOWER_DEVICE size_t __cvta_generic_to_shared(const void *address) { return __nv_cvta_generic_to_shared_impl(address); }
