; In __spirv_ocl_ceil and __spirv_ocl_floor, of IGC's library. The words are the doubles -0.5 and -0.
; SYMPTOM: wrong 0 3219128320 -> 0 2147483648
target triple = "spirv64"

declare double @llvm.ceil.f64(double)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load double, ptr addrspace(1) %out
  %result = call double @llvm.ceil.f64(double %x)
  store double %result, ptr addrspace(1) %out
  ret void
}
