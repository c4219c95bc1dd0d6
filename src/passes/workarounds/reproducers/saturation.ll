; In isSat, of PatternMatchPass.cpp. GenIRLowering::combineFMaxFMin does the same to `maxnum(minnum(x, 1), 0)`.
; SYMPTOM: wrong nan -> nan
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %low = fcmp olt float %x, 0.0
  %raised = select i1 %low, float 0.0, float %x
  %high = fcmp ogt float %raised, 1.0
  %result = select i1 %high, float 1.0, float %raised
  store float %result, ptr addrspace(1) %out
  ret void
}
