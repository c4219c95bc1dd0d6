; RUN: %lower igc-lower-byval-attribute %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

%S = type { i32, i64 }

declare void @one(ptr byval(%S))
declare void @two(ptr byval(%S), ptr byval(%S))
declare void @mixed(ptr byval(%S), ptr)
declare void @generic(ptr addrspace(4) byval(%S))
declare void @__builtin_IB_take(ptr byval(%S))
declare i32 @personality(...)

; CHECK-LABEL: @each_slot_gets_its_own_copy(
; CHECK-DAG: call void @llvm.memcpy.p0.p0.i64(ptr align 8 [[FIRST:%byval.copy]], ptr align 8 %p, i64 16, i1 false)
; CHECK-DAG: call void @llvm.memcpy.p0.p0.i64(ptr align 8 [[SECOND:%byval.copy1]], ptr align 8 %p, i64 16, i1 false)
; CHECK: call void @two(ptr byval(%S) align 8 [[FIRST]], ptr byval(%S) align 8 [[SECOND]])
define void @each_slot_gets_its_own_copy(ptr %p) {
  call void @two(ptr byval(%S) align 8 %p, ptr byval(%S) align 8 %p)
  ret void
}

; CHECK-LABEL: @other_uses_keep_the_original(
; CHECK: call void @mixed(ptr byval(%S) %byval.copy, ptr %p) [ "tag"(ptr %p) ]
; CHECK: call void %p(ptr byval(%S) %byval.copy1)
define void @other_uses_keep_the_original(ptr %p) {
  call void @mixed(ptr byval(%S) %p, ptr %p) [ "tag"(ptr %p) ]
  call void %p(ptr byval(%S) %p)
  ret void
}

; CHECK-LABEL: @in_a_loop(
; CHECK-NEXT: entry:
; CHECK-NEXT: %byval.copy = alloca %S
; CHECK: loop:
; CHECK-NEXT: @llvm.memcpy
; CHECK-NEXT: call void @one(ptr byval(%S) %byval.copy)
define void @in_a_loop(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  call void @one(ptr byval(%S) %p)
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @over_aligned(
; CHECK: alloca %S, align 64
; CHECK: @llvm.memcpy.p0.p0.i64(ptr align 64 %byval.copy, ptr align 64 %p,
define void @over_aligned(ptr %p) {
  call void @one(ptr byval(%S) align 64 %p)
  ret void
}

; CHECK-LABEL: @packed_source(
; CHECK: alloca %S, align 8
; CHECK: @llvm.memcpy.p0.p0.i64(ptr align 8 %byval.copy, ptr align 1 %p,
define void @packed_source(ptr %p) {
  call void @one(ptr byval(%S) align 1 %p)
  ret void
}

; CHECK-LABEL: @generic_argument(
; CHECK: @llvm.memcpy.p0.p4.i64(
; CHECK-NEXT: [[CAST:%.*]] = addrspacecast ptr %byval.copy to ptr addrspace(4)
; CHECK-NEXT: call void @generic(ptr addrspace(4) byval(%S) [[CAST]])
define void @generic_argument(ptr addrspace(4) %p) {
  call void @generic(ptr addrspace(4) byval(%S) %p)
  ret void
}

; CHECK-LABEL: @attribute_on_the_callee_only(
; CHECK: call void @one(ptr %byval.copy)
define void @attribute_on_the_callee_only(ptr %p) {
  call void @one(ptr %p)
  ret void
}

; CHECK-LABEL: @tail_call(
; CHECK: {{^}}  call void @one(ptr byval(%S) %byval.copy)
define void @tail_call(ptr %p) {
  tail call void @one(ptr byval(%S) %p)
  ret void
}

; CHECK-LABEL: @invoked(
; CHECK: @llvm.memcpy
; CHECK-NEXT: invoke void @one(ptr byval(%S) %byval.copy)
define void @invoked(ptr %p) personality ptr @personality {
  invoke void @one(ptr byval(%S) %p) to label %done unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  br label %done
done:
  ret void
}

; CHECK-LABEL: @skipped(
; CHECK-NEXT: call void @one(ptr byval(%S) undef)
; CHECK-NEXT: tail call void @one(ptr byval(%S) poison)
; CHECK-NEXT: call void @__builtin_IB_take(ptr byval(%S) %p)
define void @skipped(ptr %p) {
  call void @one(ptr byval(%S) undef)
  tail call void @one(ptr byval(%S) poison)
  call void @__builtin_IB_take(ptr byval(%S) %p)
  ret void
}
