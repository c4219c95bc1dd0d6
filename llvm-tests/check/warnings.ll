; RUN: %lower xe-check %s | FileCheck %s --implicit-check-not=warning:

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

declare spir_func void @_Z7barrierj(i32)
declare spir_func void @_Z18work_group_barrierj12memory_scope(i32, i32)
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)

; CHECK: warning: this barrier orders no memory
; CHECK: @_Z7barrierj(i32 0)
define spir_kernel void @k(i32 %flags) {
  call spir_func void @_Z7barrierj(i32 1)
  call spir_func void @_Z7barrierj(i32 %flags)
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
  call spir_func void @_Z7barrierj(i32 0)
  call spir_func void @even()
  ret void
}

; CHECK: warning: this barrier orders no memory
; CHECK-NEXT: in `even`
define spir_func void @even() {
  call spir_func void @_Z18work_group_barrierj12memory_scope(i32 0, i32 1)
  call spir_func void @odd()
  ret void
}

; CHECK: warning: this barrier orders no memory
; CHECK-NEXT: in `odd`
; CHECK: warning: recursion: `even` calls itself, through `odd`
define spir_func void @odd() {
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 16)
  call spir_func void @even()
  ret void
}

define spir_func void @unreached() {
  call spir_func void @unreached()
  ret void
}
