// Adds up numbers: within each warp by shuffles, and then within the block through shared memory.

__constant__ float scale = 1;

extern "C" __global__ void block_sum(const float *numbers, float *total) {
  extern __shared__ float warp_sums[];
  float sum = numbers[blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x % warpSize == 0) warp_sums[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x < blockDim.x / warpSize) atomicAdd(total, scale * warp_sums[threadIdx.x]);
}
