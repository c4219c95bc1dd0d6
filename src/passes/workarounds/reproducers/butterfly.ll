; In SubGroupReductionPattern. Lanes 0 and 1 cancel first, and so do not absorb the others.
; SYMPTOM: wrong 1e8 -1e8 1.0 1.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 0.0 -> 2.0
; WORK-ITEMS: 16
target triple = "spirv64"

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func float @_Z21sub_group_shuffle_xorfj(float, i32) convergent

define spir_kernel void @k(ptr addrspace(1) %out) !intel_reqd_sub_group_size !{i32 16} {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %own = getelementptr float, ptr addrspace(1) %out, i64 %id
  %x = load float, ptr addrspace(1) %own
  %neighbour = call spir_func float @_Z21sub_group_shuffle_xorfj(float %x, i32 1)
  %pair = fadd float %x, %neighbour
  %other.pair = call spir_func float @_Z21sub_group_shuffle_xorfj(float %pair, i32 2)
  %four = fadd float %pair, %other.pair
  %other.four = call spir_func float @_Z21sub_group_shuffle_xorfj(float %four, i32 4)
  %eight = fadd float %four, %other.four
  %other.eight = call spir_func float @_Z21sub_group_shuffle_xorfj(float %eight, i32 8)
  %result = fadd float %eight, %other.eight
  store float %result, ptr addrspace(1) %own
  ret void
}
