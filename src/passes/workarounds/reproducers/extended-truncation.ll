; SYMPTOM: invalid
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %byte = trunc i64 %x to i8
  %wider = zext i8 %byte to i32
  store i32 %wider, ptr addrspace(1) %out
  ret void
}
