// clang's header of intrinsics includes a file of this name for the overloads of `__match_*_sync`.
#define XELOWER_MATCH(Type, Bits, width)                                                                               \
  XELOWER_DEVICE unsigned __match_any_sync(unsigned mask, Type value) {                                                \
    return __match##width##_any_sync(mask, __builtin_bit_cast(Bits, value));                                           \
  }                                                                                                                    \
  XELOWER_DEVICE unsigned __match_all_sync(unsigned mask, Type value, int *agree) {                                    \
    return __match##width##_all_sync(mask, __builtin_bit_cast(Bits, value), agree);                                    \
  }
XELOWER_MATCH(int, unsigned, 32)
XELOWER_MATCH(unsigned, unsigned, 32)
XELOWER_MATCH(float, unsigned, 32)
XELOWER_MATCH(long, unsigned long long, 64)
XELOWER_MATCH(unsigned long, unsigned long long, 64)
XELOWER_MATCH(long long, unsigned long long, 64)
XELOWER_MATCH(unsigned long long, unsigned long long, 64)
XELOWER_MATCH(double, unsigned long long, 64)
