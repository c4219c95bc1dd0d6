; Pointers are compared as integers, null stays null, and no guess of an element type changes a size.
; RUN: %lower xe-legalize %s > %t.ll && FileCheck %s < %t.ll
; RUN: llc -O0 -filetype=obj %t.ll -o %t.spv && spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s --check-prefix=SPIRV --implicit-check-not=OpPtrEqual

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: @is_null(
; CHECK: [[ADDRESS:%.*]] = ptrtoint ptr addrspace(1) %p to i64
; CHECK: icmp eq i64 [[ADDRESS]], 0
define spir_kernel void @is_null(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %is_null = icmp eq ptr addrspace(1) %p, addrspacecast (ptr null to ptr addrspace(1))
  store i1 %is_null, ptr addrspace(1) %out
  ret void
}

; The back end would shrink this slot to one pointer.
; CHECK-LABEL: @two_cells(
; SPIRV: %cells = OpVariable %_ptr_Function__arr_uchar_uint_16
define spir_kernel void @two_cells(ptr addrspace(1) %out, i64 %n) {
  %cells = alloca [16 x i8], align 8
  %cell = getelementptr ptr addrspace(1), ptr %cells, i64 %n
  store ptr addrspace(1) %out, ptr %cell
  %target = load ptr addrspace(1), ptr %cells
  store i32 7, ptr addrspace(1) %target
  ret void
}

; CHECK-LABEL: @maybe_private(
; CHECK: %certain = addrspacecast ptr %slot to ptr addrspace(4)
; CHECK-NEXT: store volatile i32 1
; CHECK: [[ADDRESS:%.*]] = ptrtoint ptr addrspace(4) %generic to i64
; CHECK: select i1 {{.*}}, i64 0, i64 [[ADDRESS]]
define spir_kernel void @maybe_private(ptr addrspace(1) %out, i1 %which) {
  %slot = alloca i32
  %certain = addrspacecast ptr %slot to ptr addrspace(4)
  store volatile i32 1, ptr addrspace(4) %certain
  %maybe = select i1 %which, ptr %slot, ptr null
  %generic = addrspacecast ptr %maybe to ptr addrspace(4)
  store ptr addrspace(4) %generic, ptr addrspace(1) %out
  ret void
}

; The back end would promise that this function reads nothing.
; CHECK-LABEL: define spir_func i32 @reads(ptr addrspace(1) %p) {
; SPIRV: %reads = OpFunction %uint None
define spir_func i32 @reads(ptr addrspace(1) %p) memory(read) {
  %value = load i32, ptr addrspace(1) %p
  ret i32 %value
}
