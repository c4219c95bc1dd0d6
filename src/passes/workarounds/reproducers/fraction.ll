; In CodeGenPatternMatch::MatchFrc. For -1e-12 the result must be 1.
; SYMPTOM: needs 1 rndd
target triple = "spirv64"

declare float @llvm.floor.f32(float)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %floor = call float @llvm.floor.f32(float %x)
  %result = fsub float %x, %floor
  store float %result, ptr addrspace(1) %out
  ret void
}
