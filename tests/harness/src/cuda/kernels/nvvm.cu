// What only CUDA has. Each check of PTX compares it with plain code that follows NVIDIA's description, and a failure
// leaves its line.

#define ALL 0xffffffffu
typedef unsigned long long u64;

__device__ int sum_of(unsigned mask, int value, int lanes) {
  for (int step = lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(mask, value, step);
  return value;
}

// The lanes of a mask meet across the sides of a branch.
extern "C" __global__ void across_branches(const int *in, int4 *out, int lanes) {
  int value = in[threadIdx.x], lane = threadIdx.x % 32;
  int4 result = {};
  if (lane % 2) {
    result.x = __shfl_sync(ALL, value, lane - 1);
    result.y = 2 * sum_of(ALL, value, lanes);
  } else {
    result.x = -__shfl_sync(ALL, value + 1, lane + 1);
    result.y = sum_of(ALL, value, lanes);
  }
  unsigned own_half = lane < 16 ? 0xffffu : 0xffff0000u;
  if (value > 0)
    result.z = __ballot_sync(own_half, lane % 3 == 0);
  else
    result.z = ~__ballot_sync(own_half, 0);
  result.w = __reduce_max_sync(own_half, value) + __reduce_add_sync(ALL, value);
  out[threadIdx.x] = result;
}

// And on different trips of a loop.
extern "C" __global__ void across_trips(int *out) {
  int lane = threadIdx.x % 32, other = 0;
  for (int trip = 0; trip < 4; trip++)
    if (trip == lane % 4) other = __shfl_xor_sync(ALL, lane, 3);
  out[threadIdx.x] = other;
}

// Tiles of 8 lanes, each of which goes its own way to a barrier. The last lanes return.
extern "C" __global__ void tiles(const int *in, int4 *out, int lanes) {
  __shared__ int sums[64];
  if (threadIdx.x >= 56) return;
  int value = in[threadIdx.x], lane = threadIdx.x % 32;
  unsigned tile = 0xffu << (lane & 24);
  int4 result = {};
  for (int trip = 0; trip < lanes; trip++)
    if (trip == lane % 3) result.x = __shfl_xor_sync(tile, value, 1);
  if (lane < 8) result.z = __reduce_add_sync(tile, value);
  if (value > 0) result.y = __ballot_sync(tile, 1);
  if (value <= 0) result.y = __ballot_sync(tile, 0);
  sums[threadIdx.x] = lane & 1 ? sum_of(tile, value, lanes) : -sum_of(tile, value, lanes);
  __syncthreads();
  result.w = sums[55 - threadIdx.x];
  out[threadIdx.x] = result;
}

__device__ void leave_if(bool condition) {
  if (condition) asm volatile("exit;");
}

extern "C" __global__ void exits(int *out) {
  leave_if(threadIdx.x % 3 == 0);
  out[threadIdx.x] = __syncthreads_count(1);
}

#define CHECK(condition) if (!(condition)) *line = __LINE__
#define PTX(Type, kind, text, ...) ({ Type d; asm(text : "=" kind(d) : __VA_ARGS__); d; })
#define WORD(text) PTX(unsigned, "r", text, "r"(a), "r"(b), "r"(c))

__device__ unsigned add_first(unsigned a, unsigned b) { unsigned d; asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ unsigned add_next(unsigned a, unsigned b) { unsigned d; asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }

__device__ unsigned field(unsigned a, unsigned start, unsigned length, bool is_signed) {
  unsigned d = 0, sign = is_signed && length > 0 ? a >> min(start + length - 1, 31u) & 1 : 0;
  for (unsigned i = 0; i < 32; i++) d |= (i < length && start + i < 32 ? a >> (start + i) & 1 : sign) << i;
  return d;
}

extern "C" __global__ void ptx_integers(const uint3 *in, int *lines) {
  unsigned own = blockIdx.x * blockDim.x + threadIdx.x, a = in[own].x, b = in[own].y, c = in[own].z;
  int *line = &lines[own];
  u64 both = (u64)b << 32 | a;

  CHECK(WORD("bfe.u32 %0, %1, %2, %3;") == field(a, b & 255, c & 255, false));
  CHECK(WORD("bfe.s32 %0, %1, %2, %3;") == field(a, b & 255, c & 255, true));
  unsigned inserted = ~a, permuted = 0, nth = -1;
  for (unsigned i = 0; i < (c & 255) && (b & 255) + i < 32; i++) inserted = inserted & ~(1u << ((b & 255) + i)) | (a >> i & 1) << ((b & 255) + i);
  CHECK(WORD("{ .reg .b32 t; not.b32 t, %1; bfi.b32 %0, %1, t, %2, %3; }") == inserted);
  for (int i = 0; i < 4; i++) {
    unsigned choice = c >> 4 * i & 15, byte = both >> 8 * (choice & 7) & 255;
    permuted |= (choice < 8 ? byte : byte < 128 ? 0 : 255) << 8 * i;
  }
  CHECK(WORD("prmt.b32 %0, %1, %2, %3;") == permuted);
  CHECK(WORD("prmt.b32.f4e %0, %1, %2, %3;") == unsigned(both >> 8 * (c & 3)));
  CHECK(WORD("shf.l.wrap.b32 %0, %1, %2, %3;") == unsigned(both << (c & 31) >> 32));
  CHECK(WORD("shf.l.clamp.b32 %0, %1, %2, %3;") == unsigned(both << min(c, 32u) >> 32));
  CHECK(WORD("shf.r.clamp.b32 %0, %1, %2, %3;") == unsigned(both >> min(c, 32u)));
  CHECK(WORD("shl.b32 %0, %1, %2;") == (b < 32 ? a << b : 0) && WORD("shr.s32 %0, %1, %2;") == int(a) >> min(b, 31u));
  CHECK(WORD("lop3.b32 %0, %1, %2, %3, 0xca;") == (a & b | ~a & c) && WORD("lop3.b32 %0, %1, %2, %3, 0x0d;") == (~a & (b | ~c)));
  CHECK(WORD("bfind.u32 %0, %1;") == 31 - __clz(a) && WORD("bfind.s32 %0, %1;") == 31 - __clz(int(a) < 0 ? ~a : a));
  for (int at = b & 31, left = c % 5 + 1; at < 32 && left > 0; at++) if (a >> at & 1 && --left == 0) nth = at;
  CHECK(__fns(a, b & 31, c % 5 + 1) == nth && __fns(__brev(a), 31 - (b & 31), -int(c % 5 + 1)) == (nth == -1 ? nth : 31 - nth));
  CHECK(WORD("mul24.hi.s32 %0, %1, %2;") == unsigned((long long)(int(a << 8) >> 8) * (int(b << 8) >> 8) >> 16));
  CHECK(WORD("dp4a.s32.s32 %0, %1, %2, %3;") == __dp4a(int(a), int(b), int(c)));
  CHECK(WORD("cvt.sat.s8.s32 %0, %1;") == max(-128, min(127, int(a))) && WORD("cvt.sat.s32.u32 %0, %1;") == min(a, ~0u / 2));
  CHECK(PTX(u64, "l", "mad.wide.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "l"(both)) == u64((long long)int(a) * int(b)) + both);
  CHECK(PTX(u64, "l", "mov.b64 %0, {%1, %2}; // packs", "r"(a), "r"(b)) == both);
  CHECK(WORD("{ .reg .pred p; mov.u32 %0, %3; setp.lt.s32 p, %1, %2; @!p sub.u32 %0, %0, -1; }") == c + (int(a) >= int(b)));

  unsigned low = add_first(a, c), high = add_next(b, a), top = add_next(0, 0);
  unsigned __int128 sum = (unsigned __int128)both + ((u64)a << 32 | c);
  CHECK(low == unsigned(sum) && high == unsigned(sum >> 32) && top == unsigned(sum >> 64));
  low = a, high = b;
  asm("sub.cc.u32 %0, %0, %2;\n\tsubc.u32 %1, %1, 0;\n\tmad.lo.cc.u32 %0, %2, %2, %0;\n\tmadc.hi.u32 %1, %2, %2, %1;" : "+r"(low), "+r"(high) : "r"(c));
  CHECK(((u64)high << 32 | low) == both - c + (u64)c * c);

  unsigned lane = own % 32;
  CHECK(WORD("mov.u32 %0, %%laneid;") == lane && WORD("mov.u32 %0, %%lanemask_ge;") == ALL << lane && WORD("mov.u32 %0, %%ctaid.x;") == blockIdx.x);
  unsigned scanned = WORD("{ .reg .u32 t; .reg .pred p; shfl.sync.up.b32 t|p, %1, 2, 0, -1; @p add.u32 t, t, %1; mov.u32 %0, t; }");
  CHECK(scanned == (lane < 2 ? a : a + in[own - 2].x));
  CHECK(PTX(int, "r", "ld.global.nc.s8 %0, [%1+4];", "l"(&in[own])) == (signed char)b && __ldcg((const uint2 *)in).y == in[0].y);
  __shared__ unsigned word;
  CHECK(__isShared(&word) && !__isShared(in) && __isGlobal(in) && !__isGlobal(&word) && __isLocal(&low));
}

#define REAL(text) __float_as_uint(PTX(float, "f", text, "f"(a), "f"(b)))

extern "C" __global__ void ptx_floats(const float2 *in, int *lines) {
  unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
  float a = in[own].x, b = in[own].y;
  int *line = &lines[own];
  auto flushed = [](float x) { return fabsf(x) < 0x1p-126f ? copysignf(0, x) : x; };
  auto is = [](unsigned bits, float x) { return bits == __float_as_uint(x) || (x != x && isnan(__uint_as_float(bits))); };

  CHECK(is(REAL("add.rz.f32 %0, %1, %2;"), __fadd_rz(a, b)) && is(REAL("mul.ftz.rn.f32 %0, %1, %2;"), flushed(__fmul_rn(flushed(a), flushed(b)))));
  CHECK(is(REAL("add.sat.f32 %0, %1, 0f3E800000;"), a + 0.25f > 0 ? fminf(a + 0.25f, 1) : 0));
  CHECK(is(REAL("cvt.rmi.f32.f32 %0, %1;"), floorf(a)) && is(REAL("copysign.f32 %0, %1, %2;"), copysignf(b, a)));
  CHECK(is(REAL("max.NaN.f32 %0, %1, 1.5;"), a != a ? a : fmaxf(a, 1.5f)));
  CHECK(PTX(int, "r", "cvt.rni.sat.u8.f32 %0, %1;", "f"(a)) == (a > 0 ? int(rintf(fminf(a, 255))) : 0));
  CHECK(is(REAL("{ .reg .f16 h<2>; .reg .b32 t; cvt.rn.f16x2.f32 t, %2, %1; mov.b32 {h0, h1}, t; cvt.f32.f16 %0, h0; }"), float(_Float16(a))));
  CHECK(is(REAL("{ .reg .b16 h; cvt.rz.bf16.f32 h, %1; cvt.f32.bf16 %0, h; }"), a != a ? a : __uint_as_float(__float_as_uint(a) & 0xffff0000)));
  CHECK(__nvvm_reflect("__CUDA_ARCH") == 800 && is(__float_as_uint(__nvvm_round_f(a)), rintf(a)));
}
