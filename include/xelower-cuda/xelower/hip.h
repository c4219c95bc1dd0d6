// For AMDGPU and SPIR-V, clang's headers have the maths. The rest is here.
#pragma once

#define XELOWER_BOUNDS(most, ...) __attribute__((amdgpu_flat_work_group_size(1, most)))
#define __launch_bounds__(...) XELOWER_BOUNDS(__VA_ARGS__, 0)
#define HIP_DYNAMIC_SHARED(Type, name) extern __shared__ Type name[];

// It has to come before the host's maths.
#include <__clang_cuda_math_forward_declares.h>

#include <cmath>
#include <cstdlib>
#include <stdint.h>
#include <string.h>

#ifndef __AMDGCN__
// clang's maths calls these for SPIR-V too.
#define __builtin_amdgcn_exp2f __builtin_exp2f
#define __builtin_amdgcn_logf __builtin_log2f
#define __builtin_amdgcn_rsqf __ocml_rsqrt_f32
#define __builtin_amdgcn_rcpf(a) (1 / (a))
#define __builtin_amdgcn_ldexpf __builtin_ldexpf
#define __builtin_amdgcn_ldexp __builtin_ldexp
#endif
#define OCML_BASIC_ROUNDED_OPERATIONS
#include <__clang_hip_libdevice_declares.h>
#include <__clang_hip_math.h>
#include <__clang_hip_stdlib.h>

#include <__clang_hip_cmath.h>

// Ids

extern "C" __device__ __attribute__((const)) size_t __ockl_get_local_id(unsigned), __ockl_get_group_id(unsigned),
    __ockl_get_local_size(unsigned), __ockl_get_num_groups(unsigned);

template <size_t (*read)(unsigned)> struct __xelower_id {
  __declspec(property(get = get_x)) unsigned x;
  __declspec(property(get = get_y)) unsigned y;
  __declspec(property(get = get_z)) unsigned z;
  XELOWER_DEVICE unsigned get_x() { return read(0); }
  XELOWER_DEVICE unsigned get_y() { return read(1); }
  XELOWER_DEVICE unsigned get_z() { return read(2); }
  __device__ operator dim3() const { return {x, y, z}; }
  __device__ operator uint3() const { return {x, y, z}; }
};
static constexpr __xelower_id<__ockl_get_local_id> threadIdx{};
static constexpr __xelower_id<__ockl_get_group_id> blockIdx{};
static constexpr __xelower_id<__ockl_get_local_size> blockDim{};
static constexpr __xelower_id<__ockl_get_num_groups> gridDim{};
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
static constexpr int warpSize = 32;

// Barriers and fences

extern "C" __device__ __attribute__((convergent)) int __ockl_wgred_add_i32(int);
extern "C" __device__ __attribute__((const)) unsigned __ockl_lane_u32();

#ifdef __AMDGCN__
XELOWER_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
XELOWER_DEVICE void __syncwarp(unsigned long long = ~0ull) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
XELOWER_DEVICE unsigned long long __ballot(int truth) { return __builtin_amdgcn_ballot_w32(truth); }
XELOWER_DEVICE int __xelower_read_lane(int word, int lane) { return __builtin_amdgcn_ds_bpermute(lane << 2, word); }
#else
// OpenCL's builtins, under names that no program uses.
typedef unsigned __xelower_words __attribute__((ext_vector_type(4)));
__device__ void __xelower_barrier(unsigned) __asm__("_Z7barrierj");
__device__ void __xelower_warp_barrier(unsigned) __asm__("_Z17sub_group_barrierj");
__device__ __xelower_words __xelower_ballot(int) __asm__("_Z16sub_group_balloti");
__device__ unsigned __xelower_shuffle(unsigned, unsigned) __asm__("_Z17sub_group_shufflejj");
XELOWER_DEVICE void __syncthreads() { __xelower_barrier(3); }
XELOWER_DEVICE void __syncwarp(unsigned long long = ~0ull) { __xelower_warp_barrier(3); }
XELOWER_DEVICE unsigned long long __ballot(int truth) { return __xelower_ballot(truth).x; }
XELOWER_DEVICE int __xelower_read_lane(int word, int lane) {
  return __xelower_shuffle(word, lane & 31) & -int(__ballot(1) >> (lane & 31) & 1);
}
#endif

XELOWER_DEVICE int __syncthreads_count(int truth) { return __ockl_wgred_add_i32(truth != 0); }
XELOWER_DEVICE int __syncthreads_and(int truth) { return __syncthreads_count(!truth) == 0; }
XELOWER_DEVICE int __syncthreads_or(int truth) { return __syncthreads_count(truth) != 0; }
XELOWER_DEVICE void __threadfence_block() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP); }
XELOWER_DEVICE void __threadfence() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE); }
XELOWER_DEVICE void __threadfence_system() { __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM); }
XELOWER_DEVICE void __trap() { __builtin_trap(); }

// Waves. As on AMD's GPUs, the lanes of a mask have to be at the same call.

typedef unsigned long long __xelower_mask;
XELOWER_DEVICE unsigned __lane_id() { return __ockl_lane_u32(); }
XELOWER_DEVICE __xelower_mask __activemask() { return __ballot(1); }
XELOWER_DEVICE int __any(int truth) { return __ballot(truth) != 0; }
XELOWER_DEVICE int __all(int truth) { return __ballot(!truth) == 0; }
XELOWER_DEVICE __xelower_mask __ballot_sync(__xelower_mask mask, int truth) { return __ballot(truth) & mask; }
XELOWER_DEVICE int __any_sync(__xelower_mask mask, int truth) { return __ballot_sync(mask, truth) != 0; }
XELOWER_DEVICE int __all_sync(__xelower_mask mask, int truth) { return __ballot_sync(mask, !truth) == 0; }

template <class T> XELOWER_DEVICE T __xelower_from_lane(T value, int lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int &word : words) word = __xelower_read_lane(word, lane);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}
#define XELOWER_SHUFFLE(name, Step, source)                                                                            \
  template <class T> XELOWER_DEVICE T name(__attribute__((maybe_undef)) T value, Step step, int width = warpSize) {    \
    unsigned own = __lane_id(), first = own & ~(width - 1), column = own - first;                                      \
    return __xelower_from_lane(value, source);                                                                         \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  XELOWER_DEVICE T name##_sync(__xelower_mask, __attribute__((maybe_undef)) T value, Step step, int width = warpSize) {\
    return name(value, step, width);                                                                                   \
  }
XELOWER_SHUFFLE(__shfl, int, first + (step & (width - 1)))
XELOWER_SHUFFLE(__shfl_up, unsigned, step <= column ? own - step : own)
XELOWER_SHUFFLE(__shfl_down, unsigned, column + step < width ? own + step : own)
XELOWER_SHUFFLE(__shfl_xor, int, (own ^ step) < first + width ? own ^ step : own)

template <class T> XELOWER_DEVICE __xelower_mask __match_any(T value) {
  __xelower_mask same = 0;
  for (__xelower_mask pending = __activemask(); pending != 0;) {
    T other = __xelower_from_lane(value, __builtin_ctzll(pending));
    bool has_it = true;
    for (unsigned byte = 0; byte < sizeof(T); byte++) has_it &= ((char *)&value)[byte] == ((char *)&other)[byte];
    __xelower_mask peers = __ballot(has_it);
    same |= peers & -__xelower_mask(has_it);
    pending &= ~peers;
  }
  return same;
}
template <class T> XELOWER_DEVICE __xelower_mask __match_any_sync(__xelower_mask mask, T value) {
  return __match_any(value) & mask;
}
template <class T> XELOWER_DEVICE __xelower_mask __match_all_sync(__xelower_mask mask, T value, int *agree) {
  *agree = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
  return *agree ? mask : 0;
}

// Bits and conversions

XELOWER_DEVICE int __popc(unsigned a) { return __builtin_popcount(a); }
XELOWER_DEVICE int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
XELOWER_DEVICE int __clz(int a) { return __builtin_clzg(unsigned(a), 32); }
XELOWER_DEVICE int __clzll(long long a) { return __builtin_clzg((unsigned long long)a, 64); }
XELOWER_DEVICE int __ffs(int a) { return __builtin_ffs(a); }
XELOWER_DEVICE int __ffsll(long long a) { return __builtin_ffsll(a); }
XELOWER_DEVICE unsigned __brev(unsigned a) { return __builtin_bitreverse32(a); }
XELOWER_DEVICE unsigned long long __brevll(unsigned long long a) { return __builtin_bitreverse64(a); }
XELOWER_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return __builtin_elementwise_fshl(high, low, by);
}
XELOWER_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return __builtin_elementwise_fshr(high, low, by);
}
template <class T> XELOWER_DEVICE T __ldg(const T *address) { return *address; }

// These have no library of AMD's behind them, so they take the names that xelower knows from NVIDIA's.
#define XELOWER_AS_CUDA(Result, name, ...) __device__ __attribute__((const)) Result __##name(__VA_ARGS__) __asm__("__nv_" #name);
#define XELOWER_ROUNDED(Result, name, From)                                                                            \
  XELOWER_AS_CUDA(Result, name##_rn, From)                                                                             \
  XELOWER_AS_CUDA(Result, name##_rz, From)                                                                             \
  XELOWER_AS_CUDA(Result, name##_rd, From)                                                                             \
  XELOWER_AS_CUDA(Result, name##_ru, From)
#define XELOWER_CONVERSIONS(name, Integer)                                                                             \
  XELOWER_ROUNDED(Integer, float2##name, float)                                                                        \
  XELOWER_ROUNDED(Integer, double2##name, double)                                                                      \
  XELOWER_ROUNDED(float, name##2float, Integer)
XELOWER_CONVERSIONS(int, int)
XELOWER_CONVERSIONS(uint, unsigned)
XELOWER_CONVERSIONS(ll, long long)
XELOWER_CONVERSIONS(ull, unsigned long long)
XELOWER_ROUNDED(float, double2float, double)
XELOWER_ROUNDED(double, ll2double, long long)
XELOWER_ROUNDED(double, ull2double, unsigned long long)
XELOWER_AS_CUDA(double, int2double_rn, int)
XELOWER_AS_CUDA(double, uint2double_rn, unsigned)
XELOWER_AS_CUDA(int, float_as_int, float)
XELOWER_AS_CUDA(unsigned, float_as_uint, float)
XELOWER_AS_CUDA(float, int_as_float, int)
XELOWER_AS_CUDA(float, uint_as_float, unsigned)
XELOWER_AS_CUDA(long long, double_as_longlong, double)
XELOWER_AS_CUDA(double, longlong_as_double, long long)
XELOWER_AS_CUDA(int, double2hiint, double)
XELOWER_AS_CUDA(int, double2loint, double)
XELOWER_AS_CUDA(double, hiloint2double, int, int)
XELOWER_AS_CUDA(unsigned, byte_perm, unsigned, unsigned, unsigned)
XELOWER_AS_CUDA(int, mul24, int, int)
XELOWER_AS_CUDA(unsigned, umul24, unsigned, unsigned)
XELOWER_AS_CUDA(int, mulhi, int, int)
XELOWER_AS_CUDA(unsigned, umulhi, unsigned, unsigned)
XELOWER_AS_CUDA(long long, mul64hi, long long, long long)
XELOWER_AS_CUDA(unsigned long long, umul64hi, unsigned long long, unsigned long long)
XELOWER_AS_CUDA(int, hadd, int, int)
XELOWER_AS_CUDA(int, rhadd, int, int)
XELOWER_AS_CUDA(unsigned, uhadd, unsigned, unsigned)
XELOWER_AS_CUDA(unsigned, urhadd, unsigned, unsigned)
XELOWER_AS_CUDA(unsigned, sad, int, int, unsigned)
XELOWER_AS_CUDA(unsigned, usad, unsigned, unsigned, unsigned)

XELOWER_DEVICE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
XELOWER_DEVICE void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
