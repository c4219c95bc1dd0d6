static void sort_by_digit(global const uint *from, global uint *to, uint length, uint shift) {
    uint starts[16] = {0}, total = 0;
    for (uint i = 0; i < length; i++) starts[(from[i] >> shift) % 16]++;
    for (int digit = 0; digit < 16; digit++) {
        uint count = starts[digit];
        starts[digit] = total;
        total += count;
    }
    for (uint i = 0; i < length; i++) {
        uint key = from[i];
        to[starts[(key >> shift) % 16]++] = key;
    }
}

kernel void k(global uint *keys, global uint *spare, uint length) {
    keys += get_global_id(0) * length;
    spare += get_global_id(0) * length;
    for (uint byte = 0; byte < 4; byte++) {
        sort_by_digit(keys, spare, length, 8 * byte);
        sort_by_digit(spare, keys, length, 8 * byte + 4);
    }
}
