// Atomics, in each of the three scopes. All are relaxed.
#pragma once

#define XELOWER_ATOMIC(name, builtin, T, suffix, scope)                                                                \
  XELOWER_DEVICE T atomic##name##suffix(T *address, T value) {                                                         \
    return __scoped_atomic_##builtin(address, value, __ATOMIC_RELAXED, scope);                                         \
  }
#define XELOWER_EXCHANGE(T, suffix, scope)                                                                             \
  XELOWER_DEVICE T atomicExch##suffix(T *address, T value) {                                                           \
    T old;                                                                                                             \
    __scoped_atomic_exchange(address, &value, &old, __ATOMIC_RELAXED, scope);                                          \
    return old;                                                                                                        \
  }
#define XELOWER_NUMBER_ATOMICS(T, ...)                                                                                 \
  XELOWER_ATOMIC(Add, fetch_add, T, __VA_ARGS__)                                                                       \
  XELOWER_ATOMIC(Sub, fetch_sub, T, __VA_ARGS__)                                                                       \
  XELOWER_EXCHANGE(T, __VA_ARGS__)
#define XELOWER_EXTREMA(T, ...)                                                                                        \
  XELOWER_ATOMIC(Min, fetch_min, T, __VA_ARGS__)                                                                       \
  XELOWER_ATOMIC(Max, fetch_max, T, __VA_ARGS__)
#define XELOWER_CAS(T, suffix, scope)                                                                                  \
  XELOWER_DEVICE T atomicCAS##suffix(T *address, T expected, T value) {                                                \
    __scoped_atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope);   \
    return expected;                                                                                                   \
  }
#define XELOWER_INTEGER_ATOMICS(...)                                                                                   \
  XELOWER_NUMBER_ATOMICS(__VA_ARGS__)                                                                                  \
  XELOWER_EXTREMA(__VA_ARGS__)                                                                                         \
  XELOWER_ATOMIC(And, fetch_and, __VA_ARGS__)                                                                          \
  XELOWER_ATOMIC(Or, fetch_or, __VA_ARGS__)                                                                            \
  XELOWER_ATOMIC(Xor, fetch_xor, __VA_ARGS__)                                                                          \
  XELOWER_CAS(__VA_ARGS__)
#define XELOWER_ATOMICS(...)                                                                                           \
  XELOWER_INTEGER_ATOMICS(int, __VA_ARGS__)                                                                            \
  XELOWER_INTEGER_ATOMICS(unsigned, __VA_ARGS__)                                                                       \
  XELOWER_INTEGER_ATOMICS(unsigned long, __VA_ARGS__)                                                                  \
  XELOWER_INTEGER_ATOMICS(long long, __VA_ARGS__)                                                                      \
  XELOWER_INTEGER_ATOMICS(unsigned long long, __VA_ARGS__)                                                             \
  XELOWER_NUMBER_ATOMICS(float, __VA_ARGS__)                                                                           \
  XELOWER_NUMBER_ATOMICS(double, __VA_ARGS__)                                                                          \
  XELOWER_CAS(unsigned short, __VA_ARGS__)                                                                             \
  XELOWER_ATOMIC(Inc, fetch_uinc, unsigned, __VA_ARGS__)                                                               \
  XELOWER_ATOMIC(Dec, fetch_udec, unsigned, __VA_ARGS__)
XELOWER_ATOMICS(, __MEMORY_SCOPE_DEVICE)
XELOWER_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
XELOWER_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)

// CUDA lacks these, and its programs define their own.
#ifdef __HIP__
XELOWER_EXTREMA(float, , __MEMORY_SCOPE_DEVICE)
XELOWER_EXTREMA(double, , __MEMORY_SCOPE_DEVICE)
#endif
