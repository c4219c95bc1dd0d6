; In CustomUnsafeOptPass::visitBinaryOperatorFDivFMulCancellation.
; SYMPTOM: wrong 1.0 0.0 -> nan
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %a = load float, ptr addrspace(1) %out
  %at.b = getelementptr float, ptr addrspace(1) %out, i64 1
  %b = load float, ptr addrspace(1) %at.b
  %quotient = fdiv float %a, %b, !fpmath !{float 2.5}
  %result = fmul float %quotient, %b
  store float %result, ptr addrspace(1) %out
  ret void
}
