; In isAbs, of PatternMatchPass.cpp.
; SYMPTOM: wrong -0.0 -> -0.0
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %negative = fcmp olt float %x, 0.0
  %negated = fneg float %x
  %result = select i1 %negative, float %negated, float %x
  store float %result, ptr addrspace(1) %out
  ret void
}
