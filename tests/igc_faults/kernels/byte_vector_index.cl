// A vector of bytes, with an index that is computed in 8 bits.
kernel void k(global const ulong *input, global ulong *out) {
  uchar x = input[get_global_id(0)];
  uchar8 bytes = (uchar8)(4, 3, 5, 1, 8, 6, 9, 2) + x;
  out[get_global_id(0)] = bytes[(uchar)(x % 7)];
}
