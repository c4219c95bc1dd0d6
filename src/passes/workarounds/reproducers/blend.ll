; In CustomSafeOptPass::matchMixOperation. With 1e30, 1 and 1 it gives 0, where 1 is right.
; SYMPTOM: needs 2 mul
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %at.y = getelementptr float, ptr addrspace(1) %out, i64 1
  %y = load float, ptr addrspace(1) %at.y
  %at.t = getelementptr float, ptr addrspace(1) %out, i64 2
  %t = load float, ptr addrspace(1) %at.t
  %rest = fsub float 1.0, %t
  %from.x = fmul float %x, %rest
  %from.y = fmul float %y, %t
  %result = fadd float %from.x, %from.y
  store float %result, ptr addrspace(1) %out
  ret void
}
