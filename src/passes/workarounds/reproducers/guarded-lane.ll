; SYMPTOM: wrong 0 64 9 7 -> 2 64 9 7
; CustomSafeOptPass::visitSelectInst turns the `select` into an `and`, through which the poison of the first trip passes.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %words = load <4 x i32>, ptr addrspace(1) %out
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next_trip, %next ]
  %n = phi i32 [ 9, %entry ], [ %next_n, %next ]
  %fits = icmp ult i32 %n, 4
  %value = extractelement <4 x i32> %words, i32 %n
  %is_large = icmp ugt i32 %value, 5
  %counts = select i1 %fits, i1 %is_large, i1 false
  br i1 %counts, label %count, label %next

count:
  %old = load volatile i32, ptr addrspace(1) %out
  %new = add i32 %old, 1
  store volatile i32 %new, ptr addrspace(1) %out
  br label %next

next:
  %next_n = udiv i32 %n, 3
  %next_trip = add i32 %trip, 1
  %is_last = icmp eq i32 %next_trip, 3
  br i1 %is_last, label %end, label %loop

end:
  ret void
}
