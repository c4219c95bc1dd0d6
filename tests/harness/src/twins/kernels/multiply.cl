#define TILE 16

kernel void k(global const float *a, global const float *b, global float *c, uint n) {
    local float tiles[2][TILE][TILE];
    size_t x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (size_t start = 0; start < n; start += TILE) {
        tiles[0][y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        tiles[1][y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++) sum += tiles[0][y][i] * tiles[1][i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n) c[row * n + column] = sum;
}
