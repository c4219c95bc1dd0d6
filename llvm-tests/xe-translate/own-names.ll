; A program's own `sin(float)` and `get_local_id(unsigned)` do not take the place of the builtins that they lead to.
; A variable that the host sets is no constant, and an imported name is left alone.
; RUN: %lower 'xe-translate<import=__nv_j0f>' %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK: @scale = addrspace(4) externally_initialized global float
@scale = addrspace(4) externally_initialized constant float 0.0

; CHECK: define internal float @_Z3sinf.xe.own(
; CHECK: call spir_func float @_Z3sinf(float %x)
; CHECK: call float @__nv_j0f(
define linkonce_odr float @_Z3sinf(float %x) {
  %sine = call float @__nv_sinf(float %x)
  %result = call float @__nv_j0f(float %sine)
  ret float %result
}

; CHECK: define internal i32 @_Z12get_local_idj.xe.own(
; CHECK: call spir_func i64 @_Z12get_local_idj(i32 0)
define i32 @_Z12get_local_idj(i32 %axis) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %id
}

declare float @__nv_sinf(float)
declare float @__nv_j0f(float)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
