; SYMPTOM: wrong 67305985 134678021 0 0 -> 67305985 134678021 84148994 -33028346
; SROA cuts the slot where the volatile load starts, which leaves the store of an i56, and that loses bytes.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %slot = alloca [16 x i8], align 8
  %word = load i64, ptr addrspace(1) %out
  br label %fill

fill:
  %at = phi i64 [ 0, %entry ], [ %next, %fill ]
  %bits = phi i64 [ %word, %entry ], [ %other, %fill ]
  %place = getelementptr i64, ptr %slot, i64 %at
  store i64 %bits, ptr %place
  %other = xor i64 %bits, -1
  %next = add i64 %at, 1
  %is_full = icmp eq i64 %next, 2
  br i1 %is_full, label %end, label %fill

end:
  %odd = getelementptr i8, ptr %slot, i64 1
  %value = load volatile i64, ptr %odd, align 1
  %result = getelementptr i8, ptr addrspace(1) %out, i64 8
  store i64 %value, ptr addrspace(1) %result
  ret void
}
