// Each kernel takes the input, the output and their length, and is named by its class.
#include <cassert>
#include <cmath>
#include <sycl/sycl.hpp>

using namespace sycl;
#ifdef NO_LIBRARY
namespace maths = sycl;
#else
namespace maths = std;
#endif

#define KERNEL(name, ...)                                                                                              \
  class name;                                                                                                          \
  void run_##name(queue &q, const uint32_t *in, uint32_t *out, uint32_t n) {                                           \
    q.parallel_for<name>(nd_range<1>(n, 32), [in, out, n](nd_item<1> item) {                                           \
      size_t i = item.get_global_id(0);                                                                                \
      if (n != 0) __VA_ARGS__                                                                                          \
    });                                                                                                                \
  }

KERNEL(k_saxpy, { out[i] = bit_cast<uint32_t>(2.5f * float(in[i] & 0xffff) + float(i)); })

KERNEL(k_maths, {
  float x = float(in[i] % 1000) / 128;
  out[i] = uint32_t(16 * (sycl::sqrt(x) + sycl::exp(-x) + sycl::fabs(sycl::sin(x)) + sycl::fma(x, x, 1.f)));
})

KERNEL(k_standard_maths, {
  float x = float(in[i] % 1000) / 128;
  out[i] = uint32_t(16 * (maths::log(x + 1) + maths::fabs(maths::cos(x)) + maths::hypot(x, 2.f)));
})

KERNEL(k_tile, {
  auto &tile = *ext::oneapi::group_local_memory_for_overwrite<uint32_t[32]>(item.get_group());
  size_t me = item.get_local_id(0);
  tile[me] = in[i];
  group_barrier(item.get_group());
  out[i] = tile[31 - me] ^ tile[(me + 1) % 32];
})

KERNEL(k_group_sums, {
  out[i] = reduce_over_group(item.get_group(), in[i], plus<>()) ^
           exclusive_scan_over_group(item.get_group(), in[i], plus<>()) ^ group_broadcast(item.get_group(), in[i], 3);
})

KERNEL(k_shuffles, {
  sub_group lanes = item.get_sub_group();
  out[i] = permute_group_by_xor(lanes, in[i], 1) + 3 * permute_group_by_xor(lanes, in[i], 6);
})

KERNEL(k_histogram, {
  atomic_ref<uint32_t, memory_order::relaxed, memory_scope::device> bin(out[in[i] % 8]), most(out[8]);
  bin += 1;
  most.fetch_max(in[i]);
})

KERNEL(k_vectors, {
  uint4 v(in[i], in[(i + 1) % n], i, 7);
  uint4 w = uint4(v.w(), v.z(), v.y(), v.x()) * 3 + sycl::min(v, uint4(1000));
  float4 f = (w & 0xff).convert<float>();
  out[i] = uint32_t(dot(f, f)) + popcount(w.x()) + uint32_t(half(f.y()) * half(2));
})

KERNEL(k_private_array, {
  uint32_t values[6];
  for (int k = 0; k < 6; k++) values[k] = in[(i + k * 5) % n];
  for (int k = 1; k < 6; k++)
    for (int j = k; j > 0 && values[j] < values[j - 1]; j--) std::swap(values[j], values[j - 1]);
  out[i] = values[in[i] % 6];
})

KERNEL(k_assert, {
  assert(in[i] != 0xdead && "no such input");
  out[i] = in[i] + 1;
})

KERNEL(k_print, {
  if (i == 3) ext::oneapi::experimental::printf("item %d has %s %u\n", int(i), "the value", in[i]);
  out[i] = in[i];
})
