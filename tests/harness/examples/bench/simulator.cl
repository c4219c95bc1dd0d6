// One kernel for each kind of work that the simulator does. All take the same two buffers, of a word for each work-item.

kernel void hash(global const uint *in, global uint *out) {
    uint a = in[get_global_id(0)], b = 0x9e3779b9, c = 0x85ebca6b;
    for (int round = 0; round < 1000; round++) {
        a += bitselect(b, c, a) + round;
        b = rotate(b, 7u) ^ a * 5;
        c += b >> 3;
    }
    out[get_global_id(0)] = c;
}

kernel void gravity(global const uint *in, global uint *out) {
    float x = in[get_global_id(0)] & 1023, force = 0;
    for (int other = 0; other < 1000; other++) {
        float distance = (in[other] & 1023) - x;
        force = fma(distance, native_rsqrt(fma(distance, distance, 1.0f)), force);
    }
    out[get_global_id(0)] = force > 0.5f;
}

kernel void collatz(global const uint *in, global uint *out) {
    uint steps = 0;
    for (ulong n = in[get_global_id(0)] | 1; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    out[get_global_id(0)] = steps + in[get_global_id(0)] % (steps + 1);
}

// Multiplies a matrix of 128 by 128 by itself, in groups of 256.
kernel void matrices(global const uint *in, global uint *out) {
    local uint left[16][16], right[16][16];
    uint x = get_local_id(0) % 16, y = get_local_id(0) / 16, sum = 0;
    uint column = get_group_id(0) % 8 * 16 + x, row = get_group_id(0) / 8 * 16 + y;
    for (uint start = 0; start < 128; start += 16) {
        left[y][x] = in[row * 128 + start + x];
        right[y][x] = in[(start + y) * 128 + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < 16; i++) sum += left[y][i] * right[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * 128 + column] = sum;
}

kernel void sorting(global const uint *in, global uint *out) {
    uint own[100];
    for (int count = 0; count < 20; count++) {
        uint next = in[(get_global_id(0) + count * 97) % get_global_size(0)];
        int at = count;
        for (; at > 0 && own[at - 1] > next; at--) own[at] = own[at - 1];
        own[at] = next;
    }
    out[get_global_id(0)] = own[10];
}
