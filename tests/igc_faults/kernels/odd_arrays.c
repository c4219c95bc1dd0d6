// Two private arrays of bytes, whose sizes are no multiple of 4.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0);
  unsigned x = input[i];
  unsigned char five[5], seven[7];
  for (unsigned n = 0; n < 5; n++)
    five[(x + n) % 5] = x + n;
  for (unsigned n = 0; n < 7; n++)
    seven[(x + n) % 7] = x * n;
  out[i] = five[x / 8 % 5] << 8 | seven[x / 4 % 7];
}
