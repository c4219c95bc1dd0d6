; In LowPrecisionOpt::visitFPExtInst. The releases are those whose source has it.
; SYMPTOM: wrong 2049.0 -> 2048.0
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %short = fptrunc float %x to half
  %result = fpext half %short to float
  store float %result, ptr addrspace(1) %out
  ret void
}
