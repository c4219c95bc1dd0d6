; SYMPTOM: wrong 2 -> 6
; @add becomes a select on the condition of the first exit. LoopDCE replaces that with 0 after the loop, though the
; loop left by its other exit.
target triple = "spirv64"

define internal spir_func i32 @add(i32 %left, i32 %right, ptr %has_failed) {
  %sum = add i32 %left, %right
  %overflows = icmp ult i32 %sum, %left
  br i1 %overflows, label %failed, label %done

failed:
  store i32 1, ptr %has_failed
  ret i32 0

done:
  ret i32 %sum
}

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %has_failed = alloca i32
  store i32 0, ptr %has_failed
  %last = load i32, ptr addrspace(1) %out
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %later, %latch ]
  %total = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = call spir_func i32 @add(i32 %total, i32 %last, ptr %has_failed)
  %flag = load i32, ptr %has_failed
  %stops = icmp ne i32 %flag, 0
  br i1 %stops, label %end, label %test

test:
  %is_last = icmp eq i32 %trip, %last
  br i1 %is_last, label %finished, label %latch

latch:
  %later = add i32 %trip, 1
  br label %loop

finished:
  store i32 %next, ptr addrspace(1) %out
  br label %end

end:
  ret void
}
