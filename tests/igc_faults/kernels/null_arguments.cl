// Private and local pointers that may be null, in their own spaces and as generic ones.
__attribute__((noinline)) ulong private_or_9(private ulong *p) { return p ? *p : 9; }
__attribute__((noinline)) ulong local_or_8(local ulong *p) { return p ? *p : 8; }
__attribute__((noinline)) bool is_null(ulong *p) { return !p; }

kernel void k(global const ulong *input, global ulong *out) {
  local ulong tile[64];
  ulong i = get_global_id(0), x = input[i], own[4] = {x, x + 1, x + 2, x + 3};
  tile[i % 64] = x;
  out[i] = private_or_9(x & 4 ? 0 : &own[x & 3]) + (local_or_8(x & 2 ? 0 : &tile[i % 64]) << 16) +
           ((ulong)is_null(x & 8 ? (ulong *)0 : (ulong *)&own[x & 3]) << 32);
}
