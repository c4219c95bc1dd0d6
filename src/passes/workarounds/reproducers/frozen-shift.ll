; SYMPTOM: wrong 0 64 9 7 -> 2 64 9 7
; An operation out of range is poison to IGC, where SPIR-V leaves only its value undefined.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next_trip, %next ]
  %n = phi i32 [ 40, %entry ], [ %next_n, %next ]
  %fits = icmp ult i32 %n, 32
  %shifted = lshr i32 255, %n
  %value = freeze i32 %shifted
  %is_large = icmp ugt i32 %value, 5
  %counts = and i1 %fits, %is_large
  br i1 %counts, label %count, label %next

count:
  %old = load volatile i32, ptr addrspace(1) %out
  %new = add i32 %old, 1
  store volatile i32 %new, ptr addrspace(1) %out
  br label %next

next:
  %next_n = udiv i32 %n, 7
  %next_trip = add i32 %trip, 1
  %is_last = icmp eq i32 %next_trip, 3
  br i1 %is_last, label %end, label %loop

end:
  ret void
}
