; In IsNegate, of PatternMatchPass.cpp.
; SYMPTOM: wrong 0.0 -> 0.0
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %result = fsub float 0.0, %x
  store float %result, ptr addrspace(1) %out
  ret void
}
