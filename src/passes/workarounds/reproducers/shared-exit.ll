; SYMPTOM: wrong 5 2 7 0 -> 5 2 7 255
; LICMLegacyPassWrapper claims to preserve the dominator tree, although LICM splits `%end` to sink the `select` that joins the exits.
; The second load delays that join until after the earlier runs of LICM.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %count = load i32, ptr addrspace(1) %out
  %flags_place = getelementptr i32, ptr addrspace(1) %out, i64 1
  %flags = load i32, ptr addrspace(1) %flags_place
  %other_place = getelementptr i32, ptr addrspace(1) %out, i64 2
  %other = load i32, ptr addrspace(1) %other_place
  %is_done = icmp eq i32 %flags, 2
  %is_eight = icmp eq i32 %other, 8
  %result = getelementptr i32, ptr addrspace(1) %out, i64 3
  %first_value = zext i1 %is_eight to i32
  br label %loop

loop:
  %trip = phi i32 [ %first_value, %entry ], [ %next, %second ]
  %goes_on = icmp ule i32 %trip, %count
  br i1 %goes_on, label %first, label %end

first:
  store volatile i32 %trip, ptr addrspace(1) %result
  %next = add i32 %trip, 1
  br i1 %is_done, label %end, label %second

second:
  %again = load i32, ptr addrspace(1) %other_place
  %is_still_eight = icmp eq i32 %again, 8
  br i1 %is_still_eight, label %end, label %loop

end:
  %value = phi i32 [ %trip, %loop ], [ 255, %first ], [ %other, %second ]
  store i32 %value, ptr addrspace(1) %result
  ret void
}
