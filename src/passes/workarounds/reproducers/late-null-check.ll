; SYMPTOM: wrong 0 -> 1
; The to_private in @k makes IGC tag private pointers. GenericNullPtrPropagation has by then left @is_null, into which
; LowerGPCallArg moved the cast.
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
  %wide = zext i32 %wanted to i64
  %unknown = inttoptr i64 %wide to ptr addrspace(4)
  %bytes = getelementptr i8, ptr addrspace(4) %unknown, i64 0
  %private = call spir_func ptr @_Z42__spirv_GenericCastToPtrExplicit_ToPrivatePU3AS4vi(ptr addrspace(4) %bytes, i32 7)
  %number = ptrtoint ptr %private to i64
  %zero = trunc i64 %number to i32
  %sum = add i32 %result, %zero
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

declare spir_func ptr @_Z42__spirv_GenericCastToPtrExplicit_ToPrivatePU3AS4vi(ptr addrspace(4), i32)
