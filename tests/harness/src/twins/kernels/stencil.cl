constant float WEIGHTS[3][3] = {{0.05f, 0.1f, 0.05f}, {0.1f, 0.4f, 0.1f}, {0.05f, 0.1f, 0.05f}};

kernel void k(global const float *input, global float *output, uint width, uint height) {
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x == 0 || y == 0 || x + 1 >= width || y + 1 >= height) return;
    float sum = 0;
    for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++) sum += WEIGHTS[dy][dx] * input[(y + dy - 1) * width + x + dx - 1];
    output[y * width + x] = sum;
}
