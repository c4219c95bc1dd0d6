; In CustomUnsafeOptPass::visitIntrinsicInst.
; SYMPTOM: wrong -1.0 -> nan
target triple = "spirv64"

declare float @llvm.sqrt.f32(float)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %root = call float @llvm.sqrt.f32(float %x), !fpmath !{float 3.0}
  %result = fmul float %root, %root
  store float %result, ptr addrspace(1) %out
  ret void
}
