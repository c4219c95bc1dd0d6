static void order(uint *values, int low, int high) {
    uint least = min(values[low], values[high]);
    values[high] = max(values[low], values[high]);
    values[low] = least;
}

kernel void k(global const uint *input, global uint *output, uint n) {
    size_t i = get_global_id(0);
    uint values[9];
    for (int at = 0; at < 9; at++) values[at] = input[i + at];
#pragma unroll
    for (int round = 0; round < 9; round++)
#pragma unroll
        for (int at = round % 2; at < 8; at += 2) order(values, at, at + 1);
    output[i] = values[4];
}
