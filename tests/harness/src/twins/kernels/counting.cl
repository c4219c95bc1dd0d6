kernel void k(global const uchar *lines, global uint *counts, uint length) {
    size_t i = get_global_id(0);
    global const uchar *line = lines + i * length;
    uint digits = 0, repeats = 0;
    for (uint at = 0; at < length; at++) digits += line[at] >= '0' && line[at] <= '9';
    for (uint at = 1; at < length; at++) repeats += line[at - 1] == line[at];
    counts[2 * i] = digits, counts[2 * i + 1] = repeats;
}
