// A function that stays a call, and returns one of two pointers that lie side by side.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

static const u64 numbers[2] = {5, 8};
static const u64 *pair[2] = {numbers, numbers + 1};
static int has_second;

__attribute__((noinline)) static const u64 *first(void) {
  const u64 *found = pair[0];
  has_second = pair[1] != 0;
  return found;
}

void k(const u64 *input, u64 *out) {
  u64 i = get_global_id(0), local = 3;
  if (input[i] > 1000) pair[0] = pair[1] = &local, has_second = 1;
  out[i] = *first() + has_second + input[i];
}
