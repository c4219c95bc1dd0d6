; In CodeGenPatternMatch::isFPToIntegerSatWithExactConstant.
; SYMPTOM: wrong nan -> -128.0
target triple = "spirv64"

declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %raised = call float @llvm.maxnum.f32(float %x, float -128.0)
  %clamped = call float @llvm.minnum.f32(float %raised, float 127.0)
  %byte = fptosi float %clamped to i8
  %result = sitofp i8 %byte to float
  store float %result, ptr addrspace(1) %out
  ret void
}
