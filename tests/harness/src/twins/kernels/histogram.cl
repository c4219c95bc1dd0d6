kernel void k(global const uchar *data, global uint *bins, uint n) {
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[data[i]]);
}
