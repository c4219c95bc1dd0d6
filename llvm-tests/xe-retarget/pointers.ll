; Flat pointers become generic, and what only a host needs goes.
; RUN: %lower 'xe-retarget<kernel=k>' %s | FileCheck %s --implicit-check-not=nonnull --implicit-check-not=sret \
; RUN:   --implicit-check-not=nonlazybind --implicit-check-not=lifetime --implicit-check-not=target-cpu

; CHECK: target triple = "spirv64-unknown-unknown"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%Slice = type { ptr, i64 }

; CHECK-LABEL: define spir_kernel void @k(ptr addrspace(4) %buffer, ptr byval([24 x i8]) align 8 %value)
define void @k(ptr nonnull %buffer, ptr byval([24 x i8]) align 8 %value) nonlazybind "target-cpu"="x86-64" {
; CHECK-DAG: %slot = alloca { ptr addrspace(4), i64 }
; CHECK-DAG: [[COPY:%.*]] = alloca [24 x i8]
; CHECK-DAG: [[SLOT:%.*]] = addrspacecast ptr %slot to ptr addrspace(4)
  %slot = alloca %Slice
  call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK: call spir_func void @fill(ptr addrspace(4) [[SLOT]], ptr addrspace(4) null)
  call fastcc void @fill(ptr sret(%Slice) %slot, ptr null)
; CHECK: call void @llvm.memcpy.p4.p4.i64(ptr addrspace(4) %buffer, ptr addrspace(4) [[SLOT]], i64 16
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr %slot, i64 16, i1 false)
; A buffer is copied before it is passed by value; a private object need not be.
; CHECK: call void @llvm.memcpy.p0.p4.i64(ptr align 8 [[COPY]], ptr addrspace(4) align 8 %buffer, i64 24
; CHECK: call spir_func void @take(ptr byval([24 x i8]) align 8 [[COPY]])
; CHECK: call spir_func void @take(ptr byval([24 x i8]) align 8 %value)
  call void @take(ptr byval([24 x i8]) align 8 %buffer)
  call void @take(ptr byval([24 x i8]) align 8 %value)
; CHECK: [[GLOBAL:%.*]] = addrspacecast ptr addrspace(4) %buffer to ptr addrspace(1)
; CHECK: call spir_func void @_Z8prefetchPU3AS1Kfm(ptr addrspace(1) [[GLOBAL]], i64 1)
; CHECK: @_Z10atomic_addPU3AS1Vii(ptr addrspace(4) %buffer, i32 1)
  call void @_Z8prefetchPU3AS1Kfm(ptr %buffer, i64 1)
  call i32 @_Z10atomic_addPU3AS1Vii(ptr %buffer, i32 1)
  ret void
}

; CHECK-LABEL: define internal spir_func void @fill(
define internal fastcc void @fill(ptr sret(%Slice) %result, ptr %start) {
; CHECK: insertvalue { ptr addrspace(4), i64 } { ptr addrspace(4) null, i64 1 }, ptr addrspace(4) %start, 0
  %slice = insertvalue %Slice { ptr null, i64 1 }, ptr %start, 0
  store %Slice %slice, ptr %result
  ret void
}

declare void @take(ptr byval([24 x i8]) align 8)
declare void @_Z8prefetchPU3AS1Kfm(ptr, i64)
declare i32 @_Z10atomic_addPU3AS1Vii(ptr, i32)
