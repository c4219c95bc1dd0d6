; SYMPTOM: wrong 1 0 -> 1 2
; PromoteConstantStructs follows the slot's address with a PtrUseVisitor, which stops at the select.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %record = alloca { i32, [4 x i32] }
  %choice = load i32, ptr addrspace(1) %out
  %index = zext i32 %choice to i64
  %element = getelementptr { i32, [4 x i32] }, ptr %record, i64 0, i32 1, i64 %index
  store i32 1, ptr %record
  br label %again

again:
  %trip = phi i32 [ 0, %0 ], [ %next, %again ]
  %is_first = icmp ult i32 %trip, %choice
  %target = select i1 %is_first, ptr %record, ptr %element
  store i32 2, ptr %target
  %next = add i32 %trip, 1
  %goes_on = icmp ule i32 %next, %choice
  br i1 %goes_on, label %again, label %end, !llvm.loop !0

end:
  %field = load i32, ptr %record
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %field, ptr addrspace(1) %second
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
