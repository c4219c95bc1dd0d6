; SYMPTOM: invalid
target triple = "spirv64"

declare spir_func i32 @_Z3allDv2_i(<2 x i32>)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %pair = load <2 x i32>, ptr addrspace(1) %out
  %all = call spir_func i32 @_Z3allDv2_i(<2 x i32> %pair)
  store i32 %all, ptr addrspace(1) %out
  ret void
}
