; SYMPTOM: lacks %uint_784
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  call void @llvm.spv.group.memory.barrier.with.group.sync()
  ret void
}
