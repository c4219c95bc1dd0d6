; The word around a narrow atomic lies within its variable.
; RUN: %lower xe-lower-atomics %s | FileCheck %s

target triple = "spirv64"

; CHECK-DAG: @flag = internal addrspace(1) global { i8, [3 x i8] } { i8 -1, [3 x i8] zeroinitializer }, align 4
@flag = internal addrspace(1) global i8 -1
; CHECK-DAG: @word = internal addrspace(1) global i32 7
@word = internal addrspace(1) global i32 7

define spir_kernel void @k() {
  %old = atomicrmw or ptr addrspace(1) @flag, i8 1 monotonic
  store i32 1, ptr addrspace(1) @word
  ret void
}
