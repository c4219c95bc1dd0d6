; SYMPTOM: wrong 0 0 0 0 0 4 -> 0 1 2 2 2 4
; DEVICE: dg2
; ConstantCoalescing::CheckForAliasingWrites skips the rest of the load's own block, although the loop runs it.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %last = getelementptr i32, ptr addrspace(1) %out, i64 5
  %count = load i32, ptr addrspace(1) %last
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  br label %loop

loop:
  %index = phi i32 [ 1, %entry ], [ %next, %loop ]
  %value = load i32, ptr addrspace(1) %second
  %more = add i32 %value, 1
  %wide = zext i32 %index to i64
  %element = getelementptr i32, ptr addrspace(1) %out, i64 %wide
  store i32 %more, ptr addrspace(1) %element
  %next = add i32 %index, 1
  %goes_on = icmp ule i32 %next, %count
  br i1 %goes_on, label %loop, label %end, !llvm.loop !0

end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
