; RUN: %lower igc-resolve-atomics %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

; CHECK: @spinlock = addrspace(1) global i64 5
; CHECK: [[LOCAL:@spinlock.[0-9]+]] = addrspace(3) global i32 0{{$}}
; CHECK: [[GLOBAL:@spinlock.[0-9]+]] = addrspace(1) global i32 0{{$}}
@spinlock = addrspace(1) global i64 5
@table = addrspace(1) constant [1 x ptr] [ptr @alias]
@alias = alias void (), ptr @through_a_pointer

declare ptr addrspace(3) @__builtin_IB_get_local_lock()
declare ptr addrspace(1) @__builtin_IB_get_global_lock()

; CHECK-LABEL: define void @recursive(
; CHECK-NEXT: store i32 1, ptr addrspace(3) [[LOCAL]]
define void @recursive() {
  %lock = call ptr addrspace(3) @__builtin_IB_get_local_lock()
  store i32 1, ptr addrspace(3) %lock
  call void @recursive()
  ret void
}

define void @through_a_pointer() {
  call void @recursive()
  ret void
}

; CHECK-LABEL: @keeps_its_allocas_static(
; CHECK-NEXT: %early = alloca
; CHECK-NEXT: %late = alloca
; CHECK-NEXT: @__builtin_IB_get_local_id_x()
; CHECK-NEXT: @__builtin_IB_get_local_id_y()
; CHECK-NEXT: @__builtin_IB_get_local_id_z()
; CHECK: br i1 {{.*}}, label %init_spinlock_var.start, label %init_spinlock_var.end
; CHECK: init_spinlock_var.start:
; CHECK-NEXT: store i32 0, ptr addrspace(3) [[LOCAL]]
; CHECK: init_spinlock_var.end:
; CHECK-NEXT: @llvm.genx.GenISA.memoryfence(i1 true, i1 false, i1 false, i1 false, i1 false, i1 false, i1 true, i1 false, i32 0)
; CHECK-NEXT: @llvm.genx.GenISA.threadgroupbarrier()
; CHECK-NEXT: call void @recursive()
define spir_kernel void @keeps_its_allocas_static() {
  %early = alloca i32
  call void @recursive()
  %late = alloca i32
  ret void
}

; CHECK-LABEL: @calls_through_a_table(
; CHECK: init_spinlock_var.start:
define spir_kernel void @calls_through_a_table() {
  %target = load ptr, ptr addrspace(1) @table
  call void %target()
  ret void
}

; CHECK-LABEL: @takes_only_the_global_lock(
; CHECK-NEXT: store i32 1, ptr addrspace(1) [[GLOBAL]]
; CHECK-NEXT: ret void
define spir_kernel void @takes_only_the_global_lock() {
  %lock = call ptr addrspace(1) @__builtin_IB_get_global_lock()
  store i32 1, ptr addrspace(1) %lock
  ret void
}

; CHECK-LABEL: define internal spir_func void @called.xe.body(
; CHECK-NEXT: call void @recursive()
; CHECK-LABEL: define spir_kernel void @called(
; CHECK: init_spinlock_var.start:
; CHECK: call spir_func void @called.xe.body()
define spir_kernel void @called() {
  call void @recursive()
  ret void
}

; CHECK-LABEL: @calls_a_kernel(
; CHECK: init_spinlock_var.start:
; CHECK: call spir_func void @called.xe.body()
define spir_kernel void @calls_a_kernel() {
  call spir_func void @called()
  ret void
}
