; SYMPTOM: lacks OpTypeArray
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca [32 x i8], align 8
  store volatile ptr addrspace(1) %out, ptr %slot
  %far = getelementptr i8, ptr %slot, i64 24
  store volatile i32 1, ptr %far
  %same = load volatile ptr addrspace(1), ptr %slot
  store i32 2, ptr addrspace(1) %same
  ret void
}
