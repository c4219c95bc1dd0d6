; SYMPTOM: wrong 10 20 30 40 2 2 -> 10 20 30 40 100 2
; The second index wraps to 0, and is taken to be one more than the first, which is 3.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %result = getelementptr i32, ptr addrspace(1) %out, i64 4
  %trips = getelementptr i32, ptr addrspace(1) %out, i64 5
  %start = load i32, ptr addrspace(1) %result
  %count = load i32, ptr addrspace(1) %trips
  %wide = zext i32 %start to i64
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %later, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %both, %loop ]
  %one = add i64 %wide, 1
  %two = add i64 %wide, 2
  %first = and i64 %one, 3
  %second = and i64 %two, 3
  %at_first = getelementptr i32, ptr addrspace(1) %out, i64 %first
  %at_second = getelementptr i32, ptr addrspace(1) %out, i64 %second
  %left = load volatile i32, ptr addrspace(1) %at_first
  %right = load volatile i32, ptr addrspace(1) %at_second
  %half = add i32 %sum, %left
  %both = add i32 %half, %right
  %later = add i32 %trip, 1
  %again = icmp ult i32 %later, %count
  br i1 %again, label %loop, label %end

end:
  store i32 %both, ptr addrspace(1) %result
  ret void
}
