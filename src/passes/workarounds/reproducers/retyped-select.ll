; SYMPTOM: wrong 1 0 0 -> 1 7 1
; AddrSpaceCastFixing::fixCase2 gives %first the type of its cast, although %second uses it too.
target triple = "spirv64"

define internal spir_func i32 @is_private(ptr addrspace(4) %pointer) noinline {
  %bytes = getelementptr i8, ptr addrspace(4) %pointer, i64 0
  %private = call spir_func ptr @_Z42__spirv_GenericCastToPtrExplicit_ToPrivatePU3AS4vi(ptr addrspace(4) %bytes, i32 7)
  %number = ptrtoint ptr %private to i64
  %is_private = icmp ne i64 %number, 0
  %byte = load volatile i8, ptr addrspace(4) %pointer
  %result = zext i1 %is_private to i32
  ret i32 %result
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %a = alloca i32
  %b = alloca i32
  %c = alloca i32
  store volatile i32 7, ptr %a
  store volatile i32 8, ptr %b
  store volatile i32 9, ptr %c
  %choice = load i32, ptr addrspace(1) %out
  %takes_a = icmp eq i32 %choice, 1
  %takes_c = icmp eq i32 %choice, 2
  %takes_out = icmp eq i32 %choice, 3
  %first = select i1 %takes_a, ptr %a, ptr %b
  %second = select i1 %takes_c, ptr %c, ptr %first
  %generic = addrspacecast ptr %first to ptr addrspace(4)
  %global = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %either = select i1 %takes_out, ptr addrspace(4) %global, ptr addrspace(4) %generic
  %is_private = call spir_func i32 @is_private(ptr addrspace(4) %either)
  %value = load volatile i32, ptr %second
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %value, ptr addrspace(1) %out.1
  store i32 %is_private, ptr addrspace(1) %out.2
  ret void
}

declare spir_func ptr @_Z42__spirv_GenericCastToPtrExplicit_ToPrivatePU3AS4vi(ptr addrspace(4), i32)
