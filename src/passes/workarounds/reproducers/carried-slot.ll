; SYMPTOM: wrong 2 -> 1
; AllocationLivenessAnalyzer does not follow the back edge of a loop that holds all the uses of a slot.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %carried = alloca i32
  %scratch = alloca i32
  %trips = load i32, ptr addrspace(1) %out
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %earlier = load volatile i32, ptr %carried
  store volatile i32 1, ptr %carried
  store volatile i32 2, ptr %scratch
  %next = add i32 %trip, 1
  %is_done = icmp eq i32 %next, %trips
  br i1 %is_done, label %end, label %loop

end:
  store i32 %earlier, ptr addrspace(1) %out
  ret void
}
