; SYMPTOM: wrong 1 -> 0
; CastToGASAnalysis sees no cast instruction, so GenericCastToPtrOpt takes every generic pointer to be global.
target triple = "spirv64"

@tile = internal addrspace(3) global [8 x i8] undef

define spir_kernel void @k(ptr addrspace(1) %out) {
  %wanted = load i32, ptr addrspace(1) %out
  %is_local = icmp ne i32 %wanted, 0
  %local = addrspacecast ptr addrspace(3) @tile to ptr addrspace(4)
  %buffer = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %base = select i1 %is_local, ptr addrspace(4) %local, ptr addrspace(4) %buffer
  %pointer = getelementptr i8, ptr addrspace(4) %base, i32 %wanted
  %global = call spir_func ptr addrspace(1) @_Z41__spirv_GenericCastToPtrExplicit_ToGlobalPU3AS4vi(ptr addrspace(4) %pointer, i32 5)
  %address = ptrtoint ptr addrspace(1) %global to i32
  store i32 %address, ptr addrspace(1) %out
  ret void
}

declare spir_func ptr addrspace(1) @_Z41__spirv_GenericCastToPtrExplicit_ToGlobalPU3AS4vi(ptr addrspace(4), i32)
