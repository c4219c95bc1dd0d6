; SYMPTOM: wrong 0 -> 1
; AllocationLivenessAnalyzer does not extend the life of a slot that escapes in a block with no successor.
target triple = "spirv64"

define internal spir_func i32 @read(i64 %address) noinline {
  %pointer = inttoptr i64 %address to ptr
  %value = load i32, ptr %pointer
  ret i32 %value
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %first = alloca i32
  %second = alloca i32
  store i32 1, ptr %first
  %address = ptrtoint ptr %first to i64
  store volatile i32 2, ptr %second
  %result = call spir_func i32 @read(i64 %address)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
