; SYMPTOM: invalid
target triple = "spirv64"

@word = internal addrspace(1) global i32 1
@byte = internal addrspace(1) global i8 2
@both = internal addrspace(1) global [2 x ptr addrspace(1)] [ptr addrspace(1) @word, ptr addrspace(1) @byte]

define spir_kernel void @k(ptr addrspace(1) %out) {
  %index = load i64, ptr addrspace(1) %out
  %slot = getelementptr i64, ptr addrspace(1) @both, i64 %index
  %address = load i64, ptr addrspace(1) %slot
  store i64 %address, ptr addrspace(1) %out
  ret void
}
