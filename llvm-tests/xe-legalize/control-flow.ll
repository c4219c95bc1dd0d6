; A phi gets one edge from each block, and a block comes after those that dominate it.
; RUN: %lower xe-legalize %s > %t.ll && FileCheck %s < %t.ll
; RUN: llc -O0 -filetype=obj %t.ll -o %t.spv && spirv-val %t.spv

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: @parallel_edges(
; CHECK: i32 1, label %junction
; CHECK-NEXT: i32 2, label %junction
; CHECK: br i1 %which, label %junction1, label %junction1
; CHECK: phi i32 [ 5, %junction ], [ 6, %junction1 ]
define spir_kernel void @parallel_edges(ptr addrspace(1) %out, i32 %n, i1 %which) {
entry:
  switch i32 %n, label %other [i32 1, label %end
                               i32 2, label %end]
other:
  br i1 %which, label %end, label %end
end:
  %value = phi i32 [5, %entry], [5, %entry], [6, %other], [6, %other]
  store i32 %value, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @backwards(
; CHECK: first:
; CHECK: second:
define spir_kernel void @backwards(ptr addrspace(1) %out) {
  br label %first
second:
  store i32 %value, ptr addrspace(1) %out
  ret void
first:
  %value = load volatile i32, ptr addrspace(1) %out
  br label %second
}
