// Signed and unsigned divisions of the same operands, of all signs, and the least integer among them.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0);
  unsigned x = input[i], a = x * 0x01010101u << (x & 7), b = x & 8 ? -3 - x : 2 + x;
  a = x % 50 ? a : 1u << 31;
  out[i] = (u64)(a / b + (int)a % (int)b) << 32 | (((int)a / (int)b) ^ (a % b));
}
