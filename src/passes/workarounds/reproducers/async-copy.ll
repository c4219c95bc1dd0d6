; SYMPTOM: no-build
target triple = "spirv64"

declare spir_func target("spirv.Event") @_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event(ptr addrspace(3), ptr addrspace(1), i64, target("spirv.Event"))

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(3) %tile) {
  %event = call spir_func target("spirv.Event") @_Z21async_work_group_copyPU3AS3iPU3AS1Kim9ocl_event(ptr addrspace(3) %tile, ptr addrspace(1) %in, i64 3, target("spirv.Event") zeroinitializer)
  ret void
}
