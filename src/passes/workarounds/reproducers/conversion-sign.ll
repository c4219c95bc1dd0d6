; SYMPTOM: wrong -3 -> -3
target triple = "spirv64"

declare spir_func i32 @_Z11convert_intc(i8)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(1) %out
  %result = call spir_func i32 @_Z11convert_intc(i8 %byte)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
