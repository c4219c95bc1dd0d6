; In CustomUnsafeOptPass::visitFCmpInstFCmpFAddOp.
; SYMPTOM: wrong 1e-12 -> 3.0
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %e = load float, ptr addrspace(1) %out
  %sum = fadd float %e, 1.0
  %grew = fcmp ogt float %sum, 1.0
  %result = select i1 %grew, float 2.0, float 3.0
  store float %result, ptr addrspace(1) %out
  ret void
}
