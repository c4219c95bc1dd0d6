; In CustomSafeOptPass::removeHftoFCast.
; SYMPTOM: wrong 2049.0 1.0 -> 2048.0
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %a = load float, ptr addrspace(1) %out
  %at.b = getelementptr float, ptr addrspace(1) %out, i64 1
  %b = load float, ptr addrspace(1) %at.b
  %short.a = fptrunc float %a to half
  %short.b = fptrunc float %b to half
  %sum = fadd half %short.a, %short.b
  %result = fpext half %sum to float
  store float %result, ptr addrspace(1) %out
  ret void
}
