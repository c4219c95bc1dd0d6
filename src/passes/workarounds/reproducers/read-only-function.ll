; SYMPTOM: writes Const %
target triple = "spirv64"

define internal spir_func i32 @read(ptr addrspace(1) %from) memory(read) {
  %x = load i32, ptr addrspace(1) %from
  ret i32 %x
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = call spir_func i32 @read(ptr addrspace(1) %out)
  store i32 %x, ptr addrspace(1) %out
  ret void
}
