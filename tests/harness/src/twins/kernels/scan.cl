kernel void k(global const uint *input, global uint *output, uint n) {
    local uint sums[256];
    size_t i = get_global_id(0);
    uint me = get_local_id(0), sum = i < n ? input[i] : 0;
    for (uint step = 0; step < 8; step++) {
        sums[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= 1u << step) sum += sums[me - (1u << step)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n) output[i] = sum;
}
