// Two small vectors overlap in the first five bytes, which IGC cuts out of the slot as an array of their own.
typedef unsigned char bytes __attribute__((vector_size(4), aligned(1), may_alias));
unsigned long get_global_id(unsigned) __asm__("_Z13get_global_idj");

void k(const unsigned long *input, unsigned long *out) {
    unsigned long id = get_global_id(0);
    unsigned char x = input[id], all[8] = {x};
    *(bytes *)(all + 1) = (bytes){x + 1, x * 3, x * 5, x * 7};
    if (x & 1)
        all[2] = 9;
    if (x & 2)
        all[4] ^= 6;
    bytes first = *(bytes *)all;
    out[id] = first[x >> 2 & 3] | all[4] << 8;
}
