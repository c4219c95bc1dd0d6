; SYMPTOM: invalid
target triple = "spirv64"

define internal spir_func i32 @one() nonlazybind {
  ret i32 1
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = call spir_func i32 @one()
  store i32 %x, ptr addrspace(1) %out
  ret void
}
