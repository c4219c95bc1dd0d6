// The optimiser writes four of the bytes as one vector, at an odd offset.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0);
  unsigned char x = input[i], bytes[7];
  for (int n = 0; n < 7; n++)
    bytes[n] = x * (n + 2) + n;
  out[i] = bytes[x % 7];
}
