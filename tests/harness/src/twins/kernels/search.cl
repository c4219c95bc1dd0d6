kernel void k(global const uint *sorted, global uint *keys, uint n) {
    size_t i = get_global_id(0);
    uint key = keys[i], low = 0, high = n;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (sorted[middle] < key) low = middle + 1; else high = middle;
    }
    keys[i] = low;
}
