; Each variable gets its memory, and kernels run the initialisers that the device cannot load.
; RUN: %lower 'xe-retarget<kernel=k>' %s | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; CHECK: @read = internal addrspace(2) constant
; CHECK: @pointed_at = internal addrspace(1) constant
; CHECK: @plain = internal addrspace(1) constant ptr addrspace(4) addrspacecast (ptr addrspace(1) @pointed_at
; CHECK: @offset = internal addrspace(1) global ptr addrspace(4) null
; CHECK: @cycle = internal addrspace(1) global ptr addrspace(4) null
; CHECK: @scratch = internal addrspace(3) global [4 x i32] undef
; CHECK: @counter = internal addrspace(3) global i32 undef
; CHECK: @counter.initial = internal addrspace(1) constant i32 5
@read = internal constant [2 x i32] [i32 1, i32 2]
@pointed_at = internal constant [2 x i32] [i32 3, i32 4]
@plain = internal constant ptr @pointed_at
@offset = internal constant ptr getelementptr (i8, ptr @pointed_at, i64 4)
@cycle = internal global ptr @cycle
@scratch = internal global [4 x i32] undef, section ".local"
@counter = internal global i32 5, section ".local"

; CHECK-LABEL: define spir_kernel void @k(
; CHECK-NEXT: call spir_func void @xelower.patch_addresses()
; CHECK: call void @llvm.memcpy.p3.p1.i64({{.*}} @counter, {{.*}} @counter.initial, i64 4
; CHECK: call {{.*}}ControlBarrier
; CHECK: getelementptr i32, ptr addrspace(2) @read, i64 %i
define void @k(i64 %i) {
  %element = getelementptr i32, ptr @read, i64 %i
  %value = load i32, ptr %element
  store i32 %value, ptr @scratch
  store i32 %value, ptr @counter
  ret void
}

; CHECK-LABEL: define internal spir_func void @xelower.patch_addresses()
; CHECK: cmpxchg ptr addrspace(1) @xelower.patched
; CHECK: store ptr addrspace(4) {{.*}}, ptr addrspace(1) @offset
; CHECK: store ptr addrspace(4) {{.*}}, ptr addrspace(1) @cycle
