static bool is_digit(uchar byte) { return byte >= '0' && byte <= '9'; }

static uint evaluate(global const uchar *text, uint length) {
    uint sum = 0, product = 1, at = 0;
    while (at < length) {
        uchar byte = text[at++];
        if (is_digit(byte)) {
            uint number = byte - '0';
            while (at < length && is_digit(text[at])) number = number * 10 + (text[at++] - '0');
            product *= number;
        } else if (byte == '+') {
            sum += product, product = 1;
        } else if (byte != '*') {
            return UINT_MAX;
        }
    }
    return sum + product;
}

kernel void k(global const uchar *lines, global uint *values, uint length) {
    size_t i = get_global_id(0);
    values[i] = evaluate(lines + i * length, length);
}
