// What only HIP for AMD has. Each check compares a builtin with plain code that follows AMD's description, and a
// failure leaves its line.

#define CHECK(condition) if (!(condition)) *line = __LINE__

__device__ unsigned size_along(int axis) {
  return axis == 0 ? __builtin_amdgcn_workgroup_size_x() : axis == 1 ? __builtin_amdgcn_workgroup_size_y() : __builtin_amdgcn_workgroup_size_z();
}

extern "C" __global__ void amd_builtins(const uint3 *in, int *lines) {
  unsigned own = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
  unsigned a = in[own].x, b = in[own].y, c = in[own].z, lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  int *line = &lines[own];
  auto of = [&](unsigned source) { return in[own - lane + source].x; };

  CHECK(lane == own % __builtin_amdgcn_wavefrontsize() && __builtin_amdgcn_grid_size_x() == gridDim.x * blockDim.x);
  CHECK(size_along(own % 3) == (own % 3 ? 1 : blockDim.x));
  CHECK(__builtin_amdgcn_readlane(a, 5) == of(5) && __builtin_amdgcn_readfirstlane(a) == of(0));
  if (lane % 4 == 3) {
    CHECK(__builtin_amdgcn_readfirstlane(a) == of(3));
    CHECK(__builtin_amdgcn_read_exec_lo() == 0x88888888);
    CHECK(__builtin_amdgcn_ds_bpermute(4 * (lane / 4), a) == (lane / 4 % 4 == 3 ? of(lane / 4) : 0));
  }
  CHECK(__builtin_amdgcn_ds_permute(4 * (lane / 2), a) == (lane < 16 ? of(2 * lane + 1) : 0));
  CHECK(__builtin_amdgcn_ds_swizzle(a, 0x041f) == of(lane ^ 1));
  CHECK(__builtin_amdgcn_ds_swizzle(a, 0x801b) == of(lane ^ 3));
  CHECK(__builtin_amdgcn_update_dpp(b, a, 0x112, 0xf, 0xf, false) == (lane % 16 < 2 ? b : of(lane - 2)));
  CHECK(__builtin_amdgcn_update_dpp(b, a, 0x101, 0x1, 0xe, true) == (lane >= 16 || lane < 4 ? b : lane == 15 ? 0 : of(lane + 1)));
  CHECK(__builtin_amdgcn_permlanex16(b, a, 0x76543210, 0xfedcba98, false, false) == of(lane ^ 16));
  unsigned greatest = 0;
  for (int source = 0; source < 32; source++) greatest = max(greatest, of(source));
  CHECK(__builtin_amdgcn_wave_reduce_max_u32(a, 0) == greatest);

  unsigned long long both = (unsigned long long)a << 32 | b;
  unsigned permuted = 0, choices = c & 0x0f0f0f0f;
  for (int i = 0; i < 4; i++) {
    unsigned choice = choices >> 8 * i & 255;
    permuted |= (choice < 8 ? both >> 8 * choice & 255 : choice < 12 ? (both >> (16 * (choice - 8) + 15) & 1) * 255 : choice == 12 ? 0 : 255) << 8 * i;
  }
  CHECK(__builtin_amdgcn_perm(a, b, choices) == permuted && __builtin_amdgcn_alignbyte(a, b, c) == unsigned(both >> 8 * (c & 3)));
  CHECK(__builtin_amdgcn_ubfe(a, b, c) == (a >> (b & 31) & (1u << (c & 31)) - 1));
  CHECK(__builtin_amdgcn_sudot4(true, a, true, b, c, false) == __dp4a(int(a), int(b), int(c)));
  CHECK(__builtin_amdgcn_udot4(a, b, c, true) == __builtin_elementwise_add_sat(__dp4a(a, b, 0u), c));
  float x = int(a) >> 20;
  CHECK(__builtin_amdgcn_fmed3f(x, -3, 5) == fminf(fmaxf(x, -3), 5) && __builtin_amdgcn_fractf(x / 4) == x / 4 - floorf(x / 4));
  CHECK(ldexpf(__builtin_amdgcn_frexp_mantf(x), __builtin_amdgcn_frexp_expf(x)) == x && fabsf(__builtin_amdgcn_sinf(x / 4)) == (int(x) & 1));
  __shared__ unsigned word;
  CHECK(__builtin_amdgcn_is_shared(&word) && !__builtin_amdgcn_is_shared(in) && __builtin_amdgcn_is_private(&x));
}
