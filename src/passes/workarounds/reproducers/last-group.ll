; SYMPTOM: wrong 9 9 9 -> 0 1 2
; WORK-ITEMS: 3
; GROUP-SIZE: 2
; OPTIONS: -cl-std=CL2.0 -cl-opt-disable
; In a stack call, LowerImplicitArgIntrinsics loads the local size for getEnqueuedLocalSize.
target triple = "spirv64"

define internal spir_func i64 @id() noinline {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  ret i64 %id
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %own = call spir_func i64 @_Z13get_global_idj(i32 0)
  %asked = call spir_func i64 @id()
  %narrow = trunc i64 %asked to i32
  %result = getelementptr i32, ptr addrspace(1) %out, i64 %own
  store i32 %narrow, ptr addrspace(1) %result
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32)
