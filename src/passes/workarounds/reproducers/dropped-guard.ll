; In CustomUnsafeOptPass::visitSelectInst.
; SYMPTOM: wrong 5.0 0.0 inf -> 5.0
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %a = load float, ptr addrspace(1) %out
  %at.w = getelementptr float, ptr addrspace(1) %out, i64 1
  %w = load float, ptr addrspace(1) %at.w
  %at.x = getelementptr float, ptr addrspace(1) %out, i64 2
  %x = load float, ptr addrspace(1) %at.x
  %product = fmul float %w, %x
  %sum = fadd float %a, %product
  %weightless = fcmp oeq float %w, 0.0
  %result = select i1 %weightless, float %a, float %sum
  store float %result, ptr addrspace(1) %out
  ret void
}
