; SYMPTOM: writes Aligned 16
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 16 %out, ptr addrspace(1) align 1 %in, i64 64, i1 false)
  ret void
}
