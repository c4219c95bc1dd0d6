; Calls of libm and compiler-rt become builtins or plain code, unless the user supplies the function.
; RUN: %lower 'xe-legalize<import=cosf>' %s > %t.ll && FileCheck %s < %t.ll
; RUN: llc -O0 -filetype=obj %t.ll -o %t.spv && spirv-val %t.spv

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

declare float @sinf(float)
declare float @cosf(float)
declare float @fmaxf(float, float)
declare i32 @tanf(i32)
declare i64 @__mulodi4(i64, i64, ptr)

; CHECK-LABEL: define spir_kernel void @k(
; CHECK: call spir_func float @_Z3sinf(
; CHECK: call float @cosf(
; CHECK: call float @llvm.maxnum.f32(
; CHECK: call spir_func float @_Z4fmodff(
; CHECK: call i32 @tanf(
; CHECK: call spir_func i64 @_Z6mul_himm(
; CHECK: store i32 {{.*}}, ptr %overflow
define spir_kernel void @k(ptr addrspace(1) %out, float %x, i64 %n) {
  %overflow = alloca i32
  %sine = call float @sinf(float %x)
  %cosine = call float @cosf(float %x)
  %larger = call float @fmaxf(float %sine, float %cosine)
  %rest = frem float %larger, %x
  store volatile float %rest, ptr addrspace(1) %out
  %not_libm = call i32 @tanf(i32 1)
  %square = call i64 @__mulodi4(i64 %n, i64 %n, ptr %overflow)
  store i64 %square, ptr addrspace(1) %out
  ret void
}
