; RUN: %lower xe-legalize %s | FileCheck %s
; RUN: %xelower %s -o %t.spv && spirv-val %t.spv

target triple = "spirv64-unknown-unknown"

; CHECK: [[LOW:%.*]] = trunc i64 %x to i32
; CHECK-NEXT: %wider = and i32 [[LOW]], 255
define spir_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %byte = trunc i64 %x to i8
  %wider = zext i8 %byte to i32
  store i32 %wider, ptr addrspace(1) %out
  ret void
}
