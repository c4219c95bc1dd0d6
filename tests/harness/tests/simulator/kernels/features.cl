// Kernels `k(in, out)` with 32 random words of input and 32 words of output for each work-item.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL(name) kernel void name(global const uint *all_in, global uint *all_out)
#define MINE global const uint *in = all_in + 32 * get_global_linear_id(); global uint *out = all_out + 32 * get_global_linear_id()
#define PUT64(value) { ulong wide = (value); *out++ = wide; *out++ = wide >> 32; }

static void put_ids(global uint *out) {
    *out++ = get_work_dim();
    for (int d = 0; d < 3; d++) {
        *out++ = get_global_id(d); *out++ = get_local_id(d); *out++ = get_group_id(d); *out++ = get_global_size(d);
        *out++ = get_local_size(d); *out++ = get_num_groups(d); *out++ = get_global_offset(d);
    }
}

KERNEL(ids) { MINE; put_ids(out); out[30] = get_enqueued_local_size(0); out[31] = get_local_linear_id(); }

// A function that is called through the stack reads its ids from memory.
#define LEVEL(name, below) \
    __attribute__((noinline)) static uint name(uint n, const uint *above, global uint *out) { \
        uint own[4] = {above[n & 3] + n, above[1] * 3, above[2] ^ n, above[0]}; \
        if (n < 2) { put_ids(out); return own[0] + own[2]; } \
        return below(n - 1, own, out) * 5 + below(n - 2, own, out); \
    }
#ifdef NO_RECURSION
#define NEVER(...) 0
LEVEL(third, NEVER) LEVEL(second, third) LEVEL(recurse, second)
#else
LEVEL(recurse, recurse)
#endif

KERNEL(stack_calls) { MINE; uint first[4] = {in[0], in[1], in[2], in[3]}; out[31] = recurse(in[4] % 4, first, out); }

KERNEL(integers) {
    MINE;
    ulong a = upsample(in[0], in[1]), b = upsample(in[2], in[3]) >> (in[4] & 63) | 1;
    uint c = in[5], d = in[6] >> (in[7] & 31) | 1;
    PUT64(a / b) PUT64((long)a % (long)b) PUT64(a * b) PUT64(mul_hi((long)a, (long)b)) PUT64(rotate(a, b))
    PUT64((long)a >> (c & 63)) PUT64(add_sat((long)a, (long)b)) PUT64(abs((long)a) + clz(b) + popcount(a))
    *out++ = c / d; *out++ = (int)in[10] % (int)d; *out++ = mul_hi(c, d); *out++ = sub_sat(c, d); *out++ = rhadd(c, d);
    *out++ = ctz(c << 9) + clz(d); *out++ = rotate((uchar)c, (uchar)d) + rotate((ushort)c, (ushort)d);
    *out++ = (char)c / (char)d; *out++ = mad_sat((short)c, (short)d, (short)a); *out++ = bitselect(c, d, in[8]);
    *out++ = convert_uchar_sat((int)c >> 22) + convert_short_sat((long)a >> 47);
    int4 bytes = convert_int4(as_char4(c)) * convert_int4(as_char4(d));
    *out++ = in[9] + bytes.x + bytes.y + bytes.z + bytes.w;
}

KERNEL(conversions) {
    MINE;
    long a = upsample((int)in[0], in[1]) >> (in[2] & 31);
    float x = ldexp((float)(int)in[3], (int)(in[4] % 60) - 50), y = ldexp((float)(int)in[5], -20);
    *out++ = as_uint(convert_float_rtz(a)); *out++ = as_uint(convert_float_rtp(a)); *out++ = as_uint(convert_float_rtn(in[0]));
    *out++ = as_uint((float)(ulong)a); *out++ = convert_int_sat_rte(x); *out++ = convert_uint_sat_rtp(x);
    *out++ = convert_char_sat_rtn(x); PUT64(convert_long_sat(x * y))
    *out++ = as_uint(floor(x)); *out++ = as_uint(rint(x)); *out++ = as_uint(fma(x, y, x)); *out++ = as_uint(fmax(x, y));
    *out++ = as_uint(x / y); *out++ = as_uint(sqrt(fabs(x))); *out++ = as_uint(fmod(x, y));
    vstore_half_rtz(x, 0, (global half *)out); vstore_half_rtp(x, 1, (global half *)out); vstore_half(x, 2, (global half *)out);
    half h = y, g = as_half((ushort)(in[6] & 0xb7ff));
    out[2] = as_ushort(h * g); out[3] = as_ushort(fma(h, g, h)); out[4] = (int)h + (h < g);
}

#ifdef cl_khr_fp64
KERNEL(doubles) {
    MINE;
    long a = upsample((int)in[0], in[1]);
    double x = ldexp((double)a, (int)(in[2] % 200) - 130), y = (int)in[3];
    PUT64(as_ulong(x / y)) PUT64(as_ulong(sqrt(fabs(x)))) PUT64(as_ulong(fma(x, y, x))) PUT64(as_ulong(floor(x)))
    PUT64(as_ulong(convert_double_rtn(a))) PUT64(convert_long_sat_rte(x)) PUT64(as_ulong(fmod(x, y)))
    *out++ = as_uint(convert_float_rtp(x)); *out++ = as_uint((float)x);
    *out++ = fabs(exp(log(fabs(x))) / fabs(x) - 1) < 1e-12; *out++ = fabs(rsqrt(fabs(x)) * sqrt(fabs(x)) - 1) < 1e-14;
    *out++ = fabs(sin(y) * sin(y) + cos(y) * cos(y) - 1) < 1e-14; *out++ = fabs(tanh(atanh(y / 3e9)) - y / 3e9) < 1e-14;
}
#endif

KERNEL(control_flow) {
    MINE;
    uint array[12], sum = 0;
    for (int i = 0; i < 12; i++) array[i] = in[i];
    for (uint trip = 0; trip < in[12] % 20; trip++) {
        uint word = array[(sum + trip) % 12];
        switch (word % 6) {
        case 0: sum += word; break;
        case 1: continue;
        case 2: array[word % 12] = sum; break;
        case 3: if (word & 64) goto done;
        case 4: for (uint rest = word & 0xff; rest; rest >>= 1) sum = sum * 3 + 1;
        }
        out[1 + trip] = sum;
    }
done:
    out[0] = sum;
}

constant ushort primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
global uint zeros[40], seven[2] = {7, 77};
global uint *global pointers[] = {seven + 1, zeros + 39, seven};

KERNEL(program_scope) { MINE; out[0] = primes[in[0] % 8] + *pointers[in[1] % 3] + zeros[in[2] % 40]; }

KERNEL(work_groups) {
    MINE;
    out[0] = work_group_reduce_add(in[0]);
    out[1] = work_group_scan_exclusive_max(in[1]);
    out[2] = work_group_broadcast(in[2], 1, 0, 0);
    out[3] = work_group_any(in[3] % 100 == 0);
}

__attribute__((intel_reqd_sub_group_size(16))) KERNEL(sub_groups) {
    MINE;
    out[0] = sub_group_reduce_min((int)in[0]);
    out[1] = sub_group_scan_inclusive_add(in[1]);
    out[2] = intel_sub_group_shuffle(in[2], in[3] % 16);
    out[3] = intel_sub_group_shuffle_down(in[4], in[5], 3u);
    out[4] = intel_sub_group_shuffle_xor(in[4], 5u);
    out[5] = sub_group_broadcast(in[6], 7) + sub_group_all(in[7] % 16);
    out[6] = get_sub_group_id() << 8 | get_sub_group_local_id();
    out[7] = intel_sub_group_block_read2(all_in + 64 * get_sub_group_id()).y;
    out[8] = sub_group_ballot(in[8] & 1).x;
}

typedef struct { char small; long wide[3]; short last; } Record;

kernel void arguments(global long *out, Record record, local char *bytes, local long4 *vectors, char tiny, int3 three, constant int *table) {
    local short own[65];
    size_t me = get_local_id(0), other = get_local_size(0) - 1 - me;
    bytes[me] = me + tiny; vectors[me] = (long4)(record.wide[me % 3]); own[me] = record.last + me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bytes[other] + vectors[other].w * own[other] + record.small + three.z + table[me & 1];
}

kernel void print(int n, float x) {
    printf("%d|%5i|%-5d|%05d|%+d|%u|%x|%#X|%#o|%.4d|%c|%%|%hhd|%ld\n", n, n, n, n, -n, n, n, 255, 8, n, 'q', (char)n, n * 10000000000);
    printf("%f|%.2f|%10.3e|%g|%G|%+08.2f|%a|%s|%.2s|%6s\n", x, x, x, x, x * 1e-9f, x, x, "text", "text", "text");
    printf("%v4hd|%.1v2hlf|%v3hhx|%v2lu|%d\n", (short4)(1, -2, 3, n), (float2)(x, 2), (uchar3)(10, 11, 12), (ulong2)(5, 6), 9);
}
