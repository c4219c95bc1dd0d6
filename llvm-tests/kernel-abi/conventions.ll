; Calls and callees agree on `spir_func`, and a kernel that is called keeps its old signature for its callers.
; RUN: %lower xe-kernel-abi %s | FileCheck %s

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK: declare spir_func i64 @_Z13get_global_idj(i32)
declare i64 @_Z13get_global_idj(i32)
; CHECK: declare i32 @llvm.ctpop.i32(
declare i32 @llvm.ctpop.i32(i32)

; CHECK: define internal spir_func void @helper(
; CHECK-NEXT: call spir_func i64 @_Z13get_global_idj(
; CHECK-NEXT: call i32 @llvm.ctpop.i32(
; CHECK-NEXT: call spir_func void %callback()
define internal fastcc void @helper(ptr %callback) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %bits = call i32 @llvm.ctpop.i32(i32 5)
  call fastcc void %callback()
  ret void
}

; CHECK: define internal spir_func void @inner.xe.body(i1 %flag)
; CHECK-NEXT: call spir_func void @helper(
; CHECK: define spir_kernel void @inner(i8 %flag)
; CHECK: call spir_func void @inner.xe.body(i1
define spir_kernel void @inner(i1 %flag) {
  call void @helper(ptr null)
  ret void
}

; CHECK: define spir_kernel void @outer()
; CHECK-NEXT: call spir_func void @inner.xe.body(i1 true)
define spir_kernel void @outer() {
  call spir_func void @inner(i1 true)
  ret void
}
