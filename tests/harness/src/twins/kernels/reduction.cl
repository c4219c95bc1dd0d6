kernel void k(global const uint *input, global uint *totals, uint n) {
    local uint sums[256];
    uint me = get_local_id(0), sum = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) sum += input[i];
    sums[me] = sum;
    for (uint stride = 128; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < stride) sums[me] += sums[me + stride];
    }
    if (me == 0) totals[get_group_id(0)] = sums[0];
}
