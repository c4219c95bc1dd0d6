; RUN: %refuse xe-retarget-required-sizes %s | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

define spir_kernel void @k(i32 %size) {
; CHECK: error: this is no size that a kernel can require
  call void @xelower_require_work_group_size(i32 %size, i32 1, i32 1)
; CHECK-DAG: error: this kernel requires two different sizes
  call void @xelower_require_sub_group_size(i32 8)
  call void @xelower_require_sub_group_size(i32 16)
  ret void
}

; CHECK-DAG: error: `xelower_require_sub_group_size` is called outside a kernel
define void @helper() {
  call void @xelower_require_sub_group_size(i32 8)
  ret void
}

declare void @xelower_require_work_group_size(i32, i32, i32)
declare void @xelower_require_sub_group_size(i32)
