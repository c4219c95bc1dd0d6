; SYMPTOM: wrong 0 64 9 7 -> 2 64 9 7
; CustomSafeOptPass::visitSelectInst turns the `select` into an `and`, through which the poison of the first trip passes.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next_trip, %next ]
  %n = phi float [ 1.0e10, %entry ], [ %next_n, %next ]
  %fits = fcmp olt float %n, 1.0e9
  %value = fptosi float %n to i32
  %is_large = icmp ugt i32 %value, 5
  %counts = select i1 %fits, i1 %is_large, i1 false
  br i1 %counts, label %count, label %next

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
