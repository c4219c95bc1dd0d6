// Loops that go on until a product or a sum overflows, with each usual way to test for that.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

#define UNTIL(type, operator, overflows)                          \
  {                                                               \
    type value = input[i] % 50 + 1, step = input[i] % 7 + 2;      \
    for (; !(overflows); step++) value = value operator step;     \
    digest = digest * 1000003 + value;                            \
  }

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0), digest = 0;
  unsigned unused;
  UNTIL(unsigned, *, __builtin_mul_overflow(value, step, &unused))
  UNTIL(unsigned, *, (u64)value * step > -1u)
  UNTIL(unsigned, *, (u64)value * step >> 32)
  UNTIL(unsigned, *, value * step / step != value)
  UNTIL(u64, *, value > -1ul / step)
  UNTIL(unsigned short, *, (unsigned)value * step >= 65536)
  UNTIL(unsigned char, *, value * step != (unsigned char)(value * step))
  UNTIL(short, +, value + step > 32767 || value + step < -32768)
  UNTIL(signed char, +, value + step != (signed char)(value + step))
  out[i] = digest;
}
