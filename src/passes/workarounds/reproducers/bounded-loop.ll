; SYMPTOM: wrong 2 -> 3
; LoopAllocaUpperbound replaces the use of %sum after the loop with a phi of %next.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %array = alloca [8 x i32]
  %count = load i32, ptr addrspace(1) %out
  br label %loop

loop:
  %index = phi i32 [ 0, %entry ], [ %later, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds [8 x i32], ptr %array, i32 0, i32 %index
  store volatile i32 %sum, ptr %element
  %next = mul i32 %sum, 3
  %later = add nsw i32 %index, 1
  %goes_on = icmp slt i32 %later, %count
  br i1 %goes_on, label %loop, label %end

end:
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
