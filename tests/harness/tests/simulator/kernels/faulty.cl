// Kernels that are right or wrong by their last argument.

kernel void reverse(global int *data, int mode) {
    local int tile[128];
    size_t me = get_local_id(0);
    tile[me] = data[me];
    if (mode == 0) barrier(CLK_LOCAL_MEM_FENCE);
    data[me] = tile[127 - me];
}

kernel void reverse_global(global int *data, global int *out, int mode) {
    size_t me = get_local_id(0);
    data[me] = me + 1;
    if (mode == 0) barrier(CLK_GLOBAL_MEM_FENCE);
    out[me] = data[127 - me];
}

kernel void wrong_fence(global int *data, global int *out) {
    size_t me = get_local_id(0);
    data[me] = me + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = data[127 - me];
}

kernel void count(global int *counter, int mode) {
    if (get_local_id(0) != 0) return;
    if (mode == 0) atomic_inc(counter); else ++*counter;
}

kernel void same_value(volatile global int *flag, global int *out) { *flag = 7; out[get_global_id(0)] = *flag; }

kernel void same_address(global int *out, int mask) { out[get_global_id(0) & mask] = get_global_id(0); }

// The last group to finish adds up what each has left.
kernel void publish(global int *parts, global atomic_int *finished, global int *sum, int mode) {
    if (get_local_id(0) == 5) parts[get_group_id(0)] = get_group_id(0) + 1;
    if (get_local_id(0) != 5) return;
    int before = mode == 0 ? atomic_fetch_add_explicit(finished, 1, memory_order_acq_rel, memory_scope_device)
                           : atomic_fetch_add_explicit(finished, 1, memory_order_relaxed, memory_scope_device);
    if (before == get_num_groups(0) - 1)
        for (int group = 0; group <= before; group++) *sum += parts[group];
}

kernel void shifted(global int *out, int by) { out[get_global_id(0) + by] = 1; }

kernel void local_index(global int *out, local int *tile, int index) {
    tile[get_local_id(0) + index] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = tile[index];
}

kernel void private_index(global int *out, int index) {
    volatile int slots[3000];
    slots[index] = 1;
    out[get_global_id(0)] = slots[index];
}

kernel void atomic_at(global char *bytes, int offset) { atomic_inc((global int *)(bytes + offset)); }

kernel void early_exit(global int *out, int limit) {
    local int flag;
    if (get_local_id(0) >= limit) return;
    flag = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = flag;
}

// The lane that takes the lock waits for the others to leave the loop.
kernel void spin_lock(volatile global int *lock, global int *out) {
    while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    atomic_inc(out);
    atomic_xchg(lock, 0);
}

kernel void ticket(global int *next, global int *out) { out[get_global_id(0)] = atomic_inc(next + (out[get_global_id(0)] & 1)); }

kernel void uninitialised(global int *out) {
    volatile local int tile[4];
    *out = tile[*out];
}

kernel void invert(global float *x) { x[get_global_id(0)] = native_recip(x[get_global_id(0)]); }
