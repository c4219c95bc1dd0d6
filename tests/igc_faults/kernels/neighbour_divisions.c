// The quotients and remainders of neighbours, of which one has wrapped.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0);
  unsigned x = input[i] & 3, n = 3 + input[i];
  out[i] = (x - 1) / n ^ (u64)((x - 1) % n) << 32 ^ (u64)(x / n) << 40 ^ (u64)(x % n) << 48;
}
