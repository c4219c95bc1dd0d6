// A loop over the start of a private array, which leaves the values of its last trip and of the one before.
typedef unsigned long u64;
u64 get_global_id(unsigned) __asm__("_Z13get_global_idj");

void k(const u64 *input, u64 *out) {
  u64 id = get_global_id(0);
  int x = input[id], count = 1 + input[x & 3], array[8], before = 0, sum = 1;
  for (int i = 0; i < 8; i++)
    array[i] = x * i + 3;
  for (int i = 0; i < count; i++)
    before = sum, sum = sum * 3 + array[i];
  out[id] = (u64)before << 32 | sum;
}
