; SYMPTOM: writes FPFastMathMode
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %square = fmul reassoc float %x, %x
  store float %square, ptr addrspace(1) %out
  ret void
}
