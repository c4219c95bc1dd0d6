; SYMPTOM: no-build
target triple = "spirv64"

declare spir_func ptr addrspace(1) @_Z41__spirv_GenericCastToPtrExplicit_ToGlobalPU3AS4vi(ptr addrspace(4), i32)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %generic = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %word = getelementptr i32, ptr addrspace(4) %generic, i64 1
  %global = call spir_func ptr addrspace(1) @_Z41__spirv_GenericCastToPtrExplicit_ToGlobalPU3AS4vi(ptr addrspace(4) %word, i32 5)
  store i32 1, ptr addrspace(1) %global
  ret void
}
