; SYMPTOM: invalid
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %index = load i64, ptr addrspace(1) %out
  %field = getelementptr { i32, i64 }, ptr addrspace(1) %out, i64 %index, i32 0
  store i32 1, ptr addrspace(1) %field
  ret void
}
