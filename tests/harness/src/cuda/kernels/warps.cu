// Kernels that depend on the warp, for CUDA and HIP alike.

#define ALL 0xffffffffu

__device__ int thread_number() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

template <class T> __device__ T warp_sum(T value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) value += __shfl_down_sync(ALL, value, offset);
  return value;
}

extern "C" __global__ void block_sum(const float *in, float *total) {
  __shared__ float sums[32];
  int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  float sum = warp_sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
  if (lane == 0) sums[warp] = sum;
  __syncthreads();
  if (warp == 0) {
    sum = warp_sum(lane < blockDim.x / warpSize ? sums[lane] : 0.0f);
    if (lane == 0) atomicAdd(total, sum);
  }
}

// For blocks of any shape, whose last warp may be partial.
extern "C" __global__ void warp_scan(long long *data) {
  int number = thread_number();
  long long sum = data[number];
  for (int step = 1; step < 32; step *= 2) {
    long long below = __shfl_up_sync(ALL, sum, step);
    if (number % 32 >= step) sum += below;
  }
  data[number] = sum;
}

extern "C" __global__ void segments(int4 *out, int width, int step) {
  int value = threadIdx.x;
  out[threadIdx.x] = make_int4(__shfl_sync(ALL, value, step + 32, width), __shfl_up_sync(ALL, value, step, width),
                               __shfl_down_sync(ALL, value, step, width), __shfl_xor_sync(ALL, value, step, width));
}

extern "C" __global__ void compact(const int *in, int *out, int *counts, int n) {
  if (threadIdx.x >= n) return;
  int value = in[threadIdx.x], lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  unsigned positive = __ballot_sync(ALL, value > 0);
  if (value > 0) out[warp * 32 + __popc(positive & ((1u << lane) - 1))] = value;
  int flags = __any_sync(ALL, value > 0) + 2 * __all_sync(ALL, value > -100) + 4 * __all_sync(ALL, value > 0);
  if (lane == 0) counts[warp] = __popc(positive) * 10 + flags;
}

extern "C" __global__ void halves(const int *in, int2 *out) {
  int value = in[threadIdx.x];
  unsigned own_half = threadIdx.x % 32 < 16 ? 0xffffu : 0xffff0000u;
  unsigned odd = __ballot_sync(ALL, value & 1);
  int first = 0;
  if (value & 1) first = __shfl_sync(odd, value, __ffs(odd) - 1) + (__activemask() == odd);
  out[threadIdx.x] = make_int2(__ballot_sync(own_half, value > 0), first);
}

extern "C" __global__ void peers(const int *in, int2 *out) {
  int key = in[threadIdx.x] & 3, agree;
  unsigned same = __match_any_sync(ALL, (long long)key << 40);
  unsigned whole = __match_all_sync(same, key, &agree);
  out[threadIdx.x] = make_int2(same, agree && whole == same);
}

// One atomic for each warp. Only the first lane sets `first`.
extern "C" __global__ void aggregated(const int *in, int *taken) {
  if (in[threadIdx.x] & 1) {
    unsigned lanes = __activemask(), rank = __popc(lanes & ((1u << threadIdx.x % 32) - 1));
    int first;
    if (rank == 0) first = atomicAdd(taken, __popc(lanes));
    taken[1 + __shfl_sync(lanes, first, __ffs(lanes) - 1) + rank] += 1;
  }
}

// As it was written before there were shuffles.
extern "C" __global__ void lockstep_sum(const int *in, int *total) {
  __shared__ int sums[64];
  sums[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < 32) {
    volatile int *shared = sums;
    for (int step = 32; step > 0; step /= 2) shared[threadIdx.x] += shared[threadIdx.x + step];
  }
  if (threadIdx.x == 0) *total = sums[0];
}

extern "C" __global__ void rotate(int *data) {
  __shared__ int ring[64];
  int start = threadIdx.x & ~31;
  ring[threadIdx.x] = data[threadIdx.x];
  for (int turn = 0; turn < 3; turn++) {
    __syncwarp();
    int next = ring[start + (threadIdx.x + 1) % 32];
    __syncwarp();
    ring[threadIdx.x] = next;
  }
  data[threadIdx.x] = ring[threadIdx.x];
}

// Whole warps return early, and the others meet at a barrier between two sums.
extern "C" __global__ void row_sums(const int *in, int *out, int rows) {
  __shared__ int sums[4];
  int row = threadIdx.x / 32;
  if (row >= rows) return;
  int sum = warp_sum(in[threadIdx.x]);
  if (threadIdx.x % 32 == 0) sums[row] = sum;
  __syncthreads();
  out[threadIdx.x] = __shfl_sync(ALL, warp_sum(threadIdx.x % 32 < rows ? sums[threadIdx.x % 32] : 0), 0);
}

// Each warp waits for a flag from the one before it.
extern "C" __global__ void relay(volatile int *flags, volatile float *sums) {
  int warp = threadIdx.x / 32;
  if (threadIdx.x % 32 != 0) return;
  while (warp > 0 && !flags[warp - 1]) {}
  sums[warp] += warp > 0 ? sums[warp - 1] : 0;
  __threadfence();
  flags[warp] = 1;
}
