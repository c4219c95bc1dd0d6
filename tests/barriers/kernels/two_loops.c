// The first loop's count only looks varying, so the barriers of both loops are joined into one loop.
typedef unsigned long u64;
u64 local_id(unsigned) __asm__("_Z12get_local_idj");
void barrier(unsigned) __asm__("_Z7barrierj");
unsigned group_sum(unsigned) __asm__("_Z21work_group_reduce_addj");
__attribute__((section(".local"))) u64 shared[2][64];

__attribute__((noinline)) static u64 rounds(u64 me, u64 count, u64 x) {
    u64 side = 0, y = me, waits = shared[0][0] % 3;
    for (u64 wait = 0; wait < waits; wait++) {
        barrier(3);
        barrier(1);
    }
    for (u64 round = 0; round < count + 2; round++) {
        x = x * 3 + shared[side][me & 63];
        barrier(1);
        side ^= 1;
        y += group_sum(x);
    }
    return x + y;
}

void k_rounds(unsigned *out) {
    u64 me = local_id(0), x = out[me];
    shared[0][me] = x;
    shared[1][me] = me;
    barrier(1);
    out[me] = rounds(me, out[1] % 3 + 1, x);
}
