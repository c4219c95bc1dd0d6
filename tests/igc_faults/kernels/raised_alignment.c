// `pair` lies 4 bytes into the program's variables, and is read as one word of 8.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

unsigned before = 1, pair[2] = {2, 3}, after = 4;

void k(const u64 *input, u64 *out) {
  u64 both;
  if (*input > 1000)
    before = pair[0] = after = 0;
  __builtin_memcpy(&both, pair, sizeof both);
  out[get_global_id(0)] = both + before + after;
}
