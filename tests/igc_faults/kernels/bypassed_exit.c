// `kept` is chosen by the condition of an exit that some trips bypass, and that comes after another exit.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0);
  unsigned x = input[i], kept = 0, trips = 0;
  while (++trips <= 3) {
    _Bool is_done = x >> trips & 1;
    kept = is_done ? 1000 : x + trips;
    if (x & 16) {
      out[i] += trips;
      continue;
    }
    out[i] ^= 64;
    if (is_done)
      break;
  }
  out[i] += kept << 8;
}
