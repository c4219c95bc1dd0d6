kernel void k(global const uint *starts, global const uint *columns, global const float *entries,
              global const float *x, global float *y, uint n) {
    size_t row = get_global_id(0);
    float sum = 0;
    for (uint at = starts[row], end = starts[row + 1]; at < end; at++) sum += entries[at] * x[columns[at]];
    y[row] = sum;
}
