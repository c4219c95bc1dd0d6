; SYMPTOM: wrong 0 0 0 0 0 0 -> 535 35 1 0 2 1
; WORK-ITEMS: 2
; %odd post-dominates %loop, so %digit counts as uniform, and both lanes get the one that was written last.
target triple = "spirv64"

declare spir_func i64 @_Z12get_local_idj(i32)

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %me = trunc i64 %id to i32
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  %last_odd = getelementptr i32, ptr addrspace(1) %own, i64 2
  %evens = getelementptr i32, ptr addrspace(1) %own, i64 4
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %later, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %longer, %latch ]
  %turn = xor i32 %me, %trip
  %is_odd = trunc i32 %turn to i1
  br i1 %is_odd, label %odd, label %even

odd:
  %is_late = icmp uge i32 %trip, 2
  br i1 %is_late, label %end, label %note

note:
  store i32 %trip, ptr addrspace(1) %last_odd
  br label %latch

even:
  %count = load i32, ptr addrspace(1) %evens
  %more = add i32 %count, 1
  store i32 %more, ptr addrspace(1) %evens
  br label %latch

latch:
  %digit = phi i32 [ 3, %note ], [ 5, %even ]
  %shifted = mul i32 %sum, 10
  %longer = add i32 %shifted, %digit
  %later = add i32 %trip, 1
  br label %loop

end:
  store i32 %sum, ptr addrspace(1) %own
  ret void
}
