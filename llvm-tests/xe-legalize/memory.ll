; Slots, variables and copies get types and alignments that the back end keeps.
; RUN: %lower xe-legalize %s > %t.ll && FileCheck %s < %t.ll
; RUN: llc -O0 -filetype=obj %t.ll -o %t.spv && spirv-val %t.spv

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK: @wide = internal addrspace(1) constant [4 x i64] [i64 1, i64 0, i64 -2, i64 -1]
@wide = internal addrspace(1) constant [2 x i128] [i128 1, i128 -2], align 16
; CHECK: @gaps = internal addrspace(1) constant <{ i8, [3 x i8] }> <{ i8 1, [3 x i8] zeroinitializer }>
@gaps = internal addrspace(1) constant <{i8, [3 x i8]}> <{i8 1, [3 x i8] undef}>
; CHECK: @nothing = internal addrspace(1) constant [1 x i8]
@nothing = internal addrspace(1) constant <{}> zeroinitializer
; CHECK: @table = internal addrspace(1) constant <{ ptr addrspace(1), ptr addrspace(1), ptr addrspace(1), [1 x i64] }>
; CHECK-SAME: [i64 8]
@table = internal addrspace(1) constant [4 x ptr addrspace(1)] [ptr addrspace(1) @wide, ptr addrspace(1) @gaps, ptr addrspace(1) @nothing, ptr addrspace(1) inttoptr (i64 8 to ptr addrspace(1))]

; CHECK-LABEL: define spir_kernel void @k(
; CHECK-DAG: %counted = alloca [4 x i32], align 4
; CHECK-DAG: %pixels = alloca [2 x i32], align 4
; CHECK-DAG: %spacious = alloca [40 x i64], align 64
; CHECK-DAG: and i64 {{.*}}, 255
; CHECK: getelementptr i8, ptr %pixels
; CHECK-COUNT-2: store i32 117901063
; CHECK: store i8 7
; CHECK-NOT: i64 0, i1 false
; CHECK: call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) align 2 %out, ptr addrspace(1) align 2 @table
define spir_kernel void @k(ptr addrspace(1) %out, i64 %n) {
  %counted = alloca i32, i32 4
  %pixels = alloca [2 x i24], align 4
  %spacious = alloca [64 x i8], align 256
  %address = ptrtoint ptr %spacious to i64
  store i64 %address, ptr addrspace(1) %out
  %pixel = getelementptr [0 x i24], ptr %pixels, i64 0, i64 %n
  store volatile i8 1, ptr %pixel
  call void @llvm.memset(ptr align 4 %counted, i8 7, i64 9, i1 false)
  call void @llvm.memcpy(ptr addrspace(1) %out, ptr %counted, i64 0, i1 false)
  call void @llvm.memcpy(ptr addrspace(1) align 8 %out, ptr addrspace(1) align 2 @table, i64 %n, i1 false)
  ret void
}
