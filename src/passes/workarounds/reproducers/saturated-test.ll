; SYMPTOM: wrong 0 64 9 7 -> 3 64 9 7
; CustomSafeOptPass::visitSelectInst turns the builtin's guards into `and` and `or`, through which its poison passes.
target triple = "spirv64"

declare spir_func i32 @_Z15convert_int_satf(float)

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next_trip, %next ]
  %n = phi float [ 1.0e10, %entry ], [ %next_n, %next ]
  %value = call spir_func i32 @_Z15convert_int_satf(float %n)
  %is_large = icmp ugt i32 %value, 5
  br i1 %is_large, label %count, label %next

count:
  %old = load volatile i32, ptr addrspace(1) %out
  %new = add i32 %old, 1
  store volatile i32 %new, ptr addrspace(1) %out
  br label %next

next:
  %next_n = fmul float %n, 0.0625
  %next_trip = add i32 %trip, 1
  %is_last = icmp eq i32 %next_trip, 3
  br i1 %is_last, label %end, label %loop

end:
  ret void
}
