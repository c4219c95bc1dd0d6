// Constant arrays that are read with another stride, or another width, than that of their entries.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

static const unsigned steps[8] = {5, 5, 5, 5, 5, 90000, 90000, 90000};
static const unsigned short small[8] = {4, 3, 3, 5, 4, 6, 9, 1};

u64 look_up(unsigned x) {
  unsigned both;
  __builtin_memcpy(&both, &small[x % 7], sizeof both);
  return (u64)((const unsigned(*)[2])steps)[x & 3][0] << 32 | both;
}

// The host's optimiser does not inline through this, and IGC does.
u64 (*const volatile indirect)(unsigned) = look_up;

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0);
  for (u64 n = 0; n < 1 + (input[i] >> 8); n++)
    out[i + n] = indirect(input[i + n]);
}
