// The guard is all that keeps the index inside an array that fits in registers.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

__attribute__((noinline)) static unsigned mix(unsigned x) { return x * 37 >> 2; }

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0);
  unsigned x = input[i], at = mix(x) & 15, kept[4];
  for (unsigned n = 0; n < 4; n++)
    kept[(x + n) & 3] = x * n;
  if (at < 4)
    kept[at] = 7;
  out[i] = kept[x >> 2 & 3];
}
