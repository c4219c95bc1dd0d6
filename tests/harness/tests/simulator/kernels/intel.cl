// What only the GPU's compiler takes. Each kernel leaves in `out` the reverse of 1, 2, ... 64.

// At SIMD32 on dg2, IGC signals twice.
__attribute__((intel_reqd_sub_group_size(16))) kernel void split_barrier(global int *out) {
    local int tile[64];
    tile[get_local_id(0)] = get_local_id(0) + 1;
    intel_work_group_barrier_arrive(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] = 0;
    intel_work_group_barrier_wait(CLK_LOCAL_MEM_FENCE);
    out[get_local_id(0)] += tile[63 - get_local_id(0)];
}

kernel void packed_dot(global int *out) {
    char4 left = (char4)(get_local_id(0), 8, 0, out[get_local_id(0)]);
    out[get_local_id(0)] = dot_acc_sat(left, (char4)(-1, 7, 100, 3), 8);
}

kernel void non_uniform(global int *out) {
    int me = get_local_id(0);
    if (me % 4 == 1) out[me] = 64 - me + sub_group_non_uniform_reduce_add(1) - get_max_sub_group_size() / 4;
    else out[me] = 64 - me + sub_group_elect() - (get_sub_group_local_id() == 0);
}

kernel void bfloats(global int *out) {
    out[get_local_id(0)] = intel_convert_as_bfloat16_float(intel_convert_bfloat16_as_ushort(63.9999f - get_local_id(0)));
}
