; SYMPTOM: wrong 0 -> 0
; In scratch space, the first lane's slot is at address 0.
target triple = "spirv64"

define internal spir_func i32 @is_null(ptr %pointer) noinline {
  %address = ptrtoint ptr %pointer to i64
  %is_null = icmp eq i64 %address, 0
  %result = zext i1 %is_null to i32
  ret i32 %result
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca [4 x i32]
  %index = load i32, ptr addrspace(1) %out
  %element = getelementptr i32, ptr %slot, i32 %index
  %result = call spir_func i32 @is_null(ptr %element)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
