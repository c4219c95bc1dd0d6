; In the finaliser's Optimizer::foldCmpSel. With 1 and a NaN it gives 1, where the NaN is right.
; SYMPTOM: needs 1 cmp
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %a = load float, ptr addrspace(1) %out
  %at.b = getelementptr float, ptr addrspace(1) %out, i64 1
  %b = load float, ptr addrspace(1) %at.b
  %less = fcmp olt float %a, %b
  %result = select i1 %less, float %a, float %b
  store float %result, ptr addrspace(1) %out
  ret void
}
