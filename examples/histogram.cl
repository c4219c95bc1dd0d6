// A weighted histogram in OpenCL C 2.0, which scripts/demo turns into a GPU binary.

#define BINS 64

// Kept out of line, so `cell` is a generic pointer that is local for one caller and global for the other.
__attribute__((noinline)) static void tally(atomic_uint *cell, uint weight) {
    atomic_fetch_add_explicit(cell, weight, memory_order_relaxed, memory_scope_device);
}

kernel void histogram(global const uchar *samples, global const uint *weights, global atomic_uint *totals) {
    local atomic_uint bins[BINS];
    for (size_t bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        atomic_init(&bins[bin], 0);
    barrier(CLK_LOCAL_MEM_FENCE);

    size_t item = get_global_id(0);
    tally(&bins[samples[item] % BINS], weights[item]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (size_t bin = get_local_id(0); bin < BINS; bin += get_local_size(0))
        tally(&totals[bin], atomic_load_explicit(&bins[bin], memory_order_relaxed, memory_scope_work_group));
}
