; In PropagateCmpUniformity::getEqualityBranches. It also takes `ueq` and `one` for tests of equality.
; SYMPTOM: wrong -0.0 0.0 7.0 -> -0.0 0.0 -0.0
target triple = "spirv64"

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %at.x = getelementptr float, ptr addrspace(1) %out, i64 %id
  %x = load float, ptr addrspace(1) %at.x
  %at.y = getelementptr float, ptr addrspace(1) %out, i64 1
  %y = load float, ptr addrspace(1) %at.y
  %equal = fcmp oeq float %x, %y
  br i1 %equal, label %copy, label %end

copy:
  %at.copy = getelementptr float, ptr addrspace(1) %at.x, i64 2
  store float %x, ptr addrspace(1) %at.copy
  br label %end

end:
  ret void
}
