// A test for all ones, beside a sum that can carry for other values too.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0);
  unsigned x = input[i] * input[i] * 0x01010101 ^ input[i], *halves = (unsigned *)&out[i];
  halves[0] = x + 0x40000000;
  halves[1] = x == -1u;
}
