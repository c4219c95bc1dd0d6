kernel void k(global const uint *signal, global const uint *taps, global uint *output, uint n, uint count) {
    size_t i = get_global_id(0);
    uint sum = 0;
    for (uint tap = 0; tap < count; tap++) sum += signal[i + tap] * taps[tap];
    output[i] = sum;
}
