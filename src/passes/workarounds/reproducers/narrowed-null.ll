; SYMPTOM: wrong 0 -> 1
; GASPropagator::visitSelect makes the select private, and the cast of its result tags the null.
target triple = "spirv64"

define internal spir_func i32 @is_null(ptr addrspace(4) %pointer) noinline {
  %address = ptrtoint ptr addrspace(4) %pointer to i64
  %is_null = icmp eq i64 %address, 0
  %result = zext i1 %is_null to i32
  ret i32 %result
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %slot = alloca i32
  %generic = addrspacecast ptr %slot to ptr addrspace(4)
  %wanted = load i32, ptr addrspace(1) %out
  %is_wanted = icmp ne i32 %wanted, 0
  %pointer = select i1 %is_wanted, ptr addrspace(4) %generic, ptr addrspace(4) null
  %result = call spir_func i32 @is_null(ptr addrspace(4) %pointer)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
