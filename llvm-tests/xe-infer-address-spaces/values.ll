; RUN: %lower xe-infer-address-spaces %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

@shared = internal addrspace(3) global [4 x i32] undef
@table = internal addrspace(2) constant [4 x i32] zeroinitializer

declare ptr addrspace(1) @__to_global(ptr addrspace(4))
declare ptr addrspace(3) @__to_local(ptr addrspace(4))
declare void @keep(ptr addrspace(4))

; CHECK-LABEL: @cycle(
; CHECK: %at = phi ptr addrspace(1) [ %buffer, %entry ], [ %next, %loop ]
; CHECK: store volatile i32 0, ptr addrspace(1) %at, align 2, !nontemporal
; CHECK: %next = getelementptr inbounds i32, ptr addrspace(1) %at, i64 1
; CHECK: icmp eq ptr addrspace(1) %next, null
define void @cycle(ptr addrspace(1) %buffer) {
entry:
  %start = addrspacecast ptr addrspace(1) %buffer to ptr addrspace(4)
  br label %loop
loop:
  %at = phi ptr addrspace(4) [ %start, %entry ], [ %next, %loop ]
  store volatile i32 0, ptr addrspace(4) %at, align 2, !nontemporal !{i32 1}
  %next = getelementptr inbounds i32, ptr addrspace(4) %at, i64 1
  %done = icmp eq ptr addrspace(4) %next, null
  br i1 %done, label %end, label %loop
end:
  ret void
}

; CHECK-LABEL: @vectors_and_intrinsics(
; CHECK: @llvm.masked.gather.v2i32.v2p3(<2 x ptr addrspace(3)> align 4 %lanes,
; CHECK: @llvm.memcpy.p3.p2.i64(ptr addrspace(3) align 4 @shared, ptr addrspace(2) @table,
define <2 x i32> @vectors_and_intrinsics(<2 x i64> %indices, <2 x i1> %mask) {
  %lanes = getelementptr i32, ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), <2 x i64> %indices
  %read = call <2 x i32> @llvm.masked.gather.v2i32.v2p4(<2 x ptr addrspace(4)> align 4 %lanes, <2 x i1> %mask, <2 x i32> poison)
  call void @llvm.memcpy.p4.p4.i64(ptr addrspace(4) align 4 addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), ptr addrspace(4) addrspacecast (ptr addrspace(2) @table to ptr addrspace(4)), i64 16, i1 false)
  ret <2 x i32> %read
}

; Only the access narrows: IGC would not give a null local pointer back as null.
; CHECK-LABEL: @local_or_null(
; CHECK: %maybe = select i1 %c, ptr addrspace(4) {{.*}}, ptr addrspace(4) null
; CHECK: call void @keep(ptr addrspace(4) %maybe)
; CHECK: store i32 1, ptr addrspace(3)
define void @local_or_null(ptr addrspace(3) %local, i1 %c) {
  %wide = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %maybe = select i1 %c, ptr addrspace(4) %wide, ptr addrspace(4) addrspacecast (ptr null to ptr addrspace(4))
  call void @keep(ptr addrspace(4) %maybe)
  store i32 1, ptr addrspace(4) %maybe
  ret void
}

; CHECK-LABEL: @constant_or_global(
; CHECK: ptrtoint ptr addrspace(2) %constant to i64
; CHECK: %either = select i1 %c, ptr addrspace(1)
; CHECK: load i32, ptr addrspace(1) %either
define i32 @constant_or_global(ptr addrspace(2) %constant, ptr addrspace(1) %global, i1 %c) {
  %a = addrspacecast ptr addrspace(2) %constant to ptr addrspace(4)
  %b = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
  %either = select i1 %c, ptr addrspace(4) %a, ptr addrspace(4) %b
  %read = load i32, ptr addrspace(4) %either
  ret i32 %read
}

; CHECK-LABEL: @space_tests(
; CHECK-NEXT: store ptr addrspace(1) %global, ptr addrspace(1) %global
; CHECK-NEXT: store ptr addrspace(3) null, ptr addrspace(1) %global
; CHECK-NEXT: call ptr addrspace(3) @__to_local(ptr addrspace(4) %unknown)
define void @space_tests(ptr addrspace(1) %global, ptr addrspace(4) %unknown) {
  %wide = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
  %yes = call ptr addrspace(1) @__to_global(ptr addrspace(4) %wide)
  store ptr addrspace(1) %yes, ptr addrspace(1) %global
  %no = call ptr addrspace(3) @__to_local(ptr addrspace(4) %wide)
  store ptr addrspace(3) %no, ptr addrspace(1) %global
  %open = call ptr addrspace(3) @__to_local(ptr addrspace(4) %unknown)
  ret void
}
