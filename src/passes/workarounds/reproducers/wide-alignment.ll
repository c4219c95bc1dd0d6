; SYMPTOM: writes Alignment 4294967168
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca [4 x i32], align 128
  %address = ptrtoint ptr %slot to i64
  store i64 %address, ptr addrspace(1) %out
  ret void
}
