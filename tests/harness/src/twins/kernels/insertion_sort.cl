kernel void k(global uint *rows) {
    global uint *row = rows + 24 * get_global_id(0);
    uint values[24];
    for (int at = 0; at < 24; at++) values[at] = row[at];
    for (int sorted = 1; sorted < 24; sorted++) {
        uint value = values[sorted];
        int at = sorted;
        for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
        values[at] = value;
    }
    for (int at = 0; at < 24; at++) row[at] = values[at];
}
