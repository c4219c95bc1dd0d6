// Everyday kernels, for CUDA and HIP alike.

#define TILE 8

extern "C" __global__ void saxpy(int n, float a, const float *__restrict__ x, float *__restrict__ y) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] = a * __ldg(&x[i]) + y[i];
}

extern "C" __global__ void ids(unsigned *out) {
  dim3 grid = gridDim;
  unsigned block = (blockIdx.z * grid.y + blockIdx.y) * grid.x + blockIdx.x;
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] = block * 1000 + thread + grid.z * 100000;
}

extern "C" __global__ void __launch_bounds__(TILE *TILE) transpose(const int *in, int *out, int rows, int columns) {
  __shared__ int tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < columns && y < rows) tile[threadIdx.y][threadIdx.x] = in[y * columns + x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x;
  y = blockIdx.x * TILE + threadIdx.y;
  if (x < rows && y < columns) out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
}

extern "C" __global__ void multiply(const float *a, const float *b, float *c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

template <class T> __device__ T *shared_memory() {
  extern __shared__ unsigned char bytes[];
  return reinterpret_cast<T *>(bytes);
}

extern "C" __global__ void tree_sum(const int *in, int *sums) {
  int *partial = shared_memory<int>();
  partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  for (unsigned step = blockDim.x / 2; step > 0; step >>= 1) {
    if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

// Two arrays of dynamic size are one, and lie beside a fixed one of an odd size.
extern "C" __global__ void reverse(int4 *data) {
  extern __shared__ int4 vectors[];
  extern __shared__ int words[];
  __shared__ char offsets[3];
  if (threadIdx.x < 3) offsets[threadIdx.x] = threadIdx.x;
  vectors[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  int last = 4 * (blockDim.x - threadIdx.x) - 1;
  data[threadIdx.x] = make_int4(words[last], words[last - offsets[1]], words[last - offsets[2]], words[last - 3]);
}

extern "C" __global__ void block_scan(int *data) {
  extern __shared__ int buffers[];
  int n = blockDim.x, from = 0;
  buffers[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  for (int step = 1; step < n; step *= 2, from ^= 1) {
    int *in = buffers + from * n, *out = buffers + (from ^ 1) * n;
    out[threadIdx.x] = in[threadIdx.x] + (threadIdx.x >= step ? in[threadIdx.x - step] : 0);
    __syncthreads();
  }
  data[threadIdx.x] = buffers[from * n + threadIdx.x];
}

extern "C" __global__ void histogram(const unsigned char *bytes, int n, unsigned *bins) {
  __shared__ unsigned own[16];
  if (threadIdx.x < 16) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) atomicAdd_block(&own[bytes[i] >> 4], 1u);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

extern "C" __global__ void weighted_histogram(const int *in, float *weights, int *extremes, unsigned long long *total) {
  int value = in[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(&weights[value & 3], 0.5f * value);
  atomicMin(&extremes[0], value);
  atomicMax_system(&extremes[1], value);
  for (int seen = 0, old; (old = atomicCAS(&extremes[2], seen, seen + 3)) != seen;) seen = old;
  atomicDec((unsigned *)&extremes[3], 9);
  atomicAdd(total, (unsigned long long)value << 32);
}

extern "C" __global__ void bitonic_sort(int *data) {
  __shared__ int keys[64];
  unsigned own = threadIdx.x;
  keys[own] = data[own];
  __syncthreads();
  for (unsigned size = 2; size <= 64; size *= 2)
    for (unsigned step = size / 2; step > 0; step /= 2) {
      unsigned other = own ^ step;
      if (other > own && (keys[own] > keys[other]) == ((own & size) == 0)) {
        int key = keys[own];
        keys[own] = keys[other];
        keys[other] = key;
      }
      __syncthreads();
    }
  data[own] = keys[own];
}

__device__ unsigned blocks_done = 0;

// The last block to finish adds up what all have left.
extern "C" __global__ void last_block_sum(const int *in, volatile int *partial, int *total) {
  if (threadIdx.x != 0) return;
  int sum = 0;
  for (int i = 0; i < 8; i++) sum += in[blockIdx.x * 8 + i];
  partial[blockIdx.x] = sum;
  __threadfence();
  if (atomicInc(&blocks_done, gridDim.x) == gridDim.x - 1) {
    __threadfence();
    for (int block = 0; block < gridDim.x; block++) *total += partial[block];
  }
}

__constant__ int taps[3];
__device__ int bias = 7;
__device__ double never_read[2];

extern "C" __global__ void convolve(const int *in, int *out) {
  int sum = bias;
  for (int k = 0; k < 3; k++) sum += taps[k] * in[threadIdx.x + k];
  out[threadIdx.x] = sum;
}

struct Shape {
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  int side;
  __device__ Square(int side) : side(side) {}
  __device__ int area() const override { return side * side; }
};
struct Strip : Shape {
  int length;
  __device__ Strip(int length) : length(length) {}
  __device__ int area() const override { return 2 * length; }
};

extern "C" __global__ void areas(int *data) {
  Square square(data[threadIdx.x]);
  Strip strip(data[threadIdx.x]);
  const Shape *shape = threadIdx.x % 3 ? static_cast<Shape *>(&square) : &strip;
  data[threadIdx.x] = shape->area();
}

struct Ramp {
  char step;
  int starts[3];
};

template <class Function> __device__ void fill(int *out, Function function) { out[threadIdx.x] = function(threadIdx.x); }

extern "C" __global__ void ramps(Ramp ramp, int *out) {
  fill(out, [&](int i) { return ramp.starts[i % 3] + ramp.step * i; });
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

extern "C" __global__ void recursive(int *out) { out[threadIdx.x] = fibonacci(threadIdx.x); }

extern "C" __global__ void checked(int *data) {
  assert(data[threadIdx.x] >= 0);
  data[threadIdx.x] += 1;
}

extern "C" __global__ void report(const float *in, long long big) {
  if (threadIdx.x != 2) return;
  printf("thread %u: %.2f %lld %s %c 100%%\n", threadIdx.x, in[2], big, in[0] > 0 ? "up" : "down", 'x');
  if (in[1] > 0)
    printf("first %d\n", int(in[1]));
  else
    printf("second %x\n", int(in[2]) + 10);
  printf("%5.1f done\n", 1.5);
}

// The rest of a block goes on through barriers after some threads have returned.
extern "C" __global__ void smooth(int *data, int n, int rounds) {
  __shared__ int line[96];
  int i = threadIdx.x;
  if (i >= n) return;
  int value = data[i];
  for (int round = 0; round < rounds; round++) {
    line[i] = value;
    __syncthreads();
    value += line[(i + 1) % n];
    __syncthreads();
  }
  data[i] = value;
}

extern "C" __global__ void count_votes(const int *in, int *out, int n) {
  if (threadIdx.x >= n) return;
  int value = in[threadIdx.x];
  int odd = __syncthreads_count(value & 1);
  int all = __syncthreads_and(value > -100), some = __syncthreads_and(value > 0), none = __syncthreads_or(value > 100);
  out[threadIdx.x] = odd * 1000 + all * 100 + some * 10 + none;
}

extern "C" __global__ void softmax(float *row) {
  __shared__ float terms[16];
  terms[threadIdx.x] = __expf(row[threadIdx.x]) + sqrtf(fabsf(sin(row[threadIdx.x])));
  __syncthreads();
  float sum = 0;
  for (float term : terms) sum += term;
  row[threadIdx.x] = fmaxf(terms[threadIdx.x] / sum, 0.0f);
}

extern "C" __global__ void bit_tricks(unsigned *data) {
  unsigned x = data[threadIdx.x];
  data[threadIdx.x] = __popc(x) + __clz(x) + __ffs(x) + __brev(x) + __byte_perm(x, 0, 0x0123) + __umulhi(x, x) +
                      __funnelshift_l(x, x, 5) + __float2int_rd(__int2float_rz(x >> 9) * -0.5f);
}

#include <cuda_bf16.h>
#include <cuda_fp16.h>

extern "C" __global__ void narrow_floats(float2 *data) {
  half2 pair = __float22half2_rn(data[threadIdx.x]);
  pair = __hfma2(pair, pair, __float2half2_rn(0.5f));
  __nv_bfloat16 rough = __hadd(__float2bfloat16(data[threadIdx.x].y), __float2bfloat16(256.0f));
  data[threadIdx.x] = make_float2(__low2float(pair) + __high2float(pair), __bfloat162float(rough));
}
