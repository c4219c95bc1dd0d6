; In GenSpecificPattern::visitSelectInst.
; SYMPTOM: wrong 5.0 2.0 1.0 -> -0.0
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load float, ptr addrspace(1) %out
  %at.a = getelementptr float, ptr addrspace(1) %out, i64 1
  %a = load float, ptr addrspace(1) %at.a
  %at.b = getelementptr float, ptr addrspace(1) %out, i64 2
  %b = load float, ptr addrspace(1) %at.b
  %less = fcmp olt float %a, %b
  %result = select i1 %less, float %x, float -0.0
  store float %result, ptr addrspace(1) %out
  ret void
}
