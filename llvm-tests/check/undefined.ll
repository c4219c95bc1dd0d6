; A function is known only under the name that the back end knows it by.
; RUN: %refuse 'xe-check<import=later_*>' %s | FileCheck %s --implicit-check-not=error:

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

declare spir_func float @_Z3sinf(float)
declare spir_func float @sin(float)
declare spir_func float @_ZN4mine3sinEf(float)
declare spir_func i32 @_Z3max5PointS_(i32, i32)
declare spir_func i32 @puts(ptr)
declare spir_func ptr @malloc(i64)
declare spir_func void @_ZN4core3fmt5write17h0123456789abcdefE()
declare spir_func void @_Z33intel_sub_group_block_prefetch_uiPU3AS1Kj(ptr addrspace(1))
declare spir_func void @later_linked()
declare spir_func void @later_variadic(...)
declare spir_func void @only_in_dead_code()
declare spir_func i32 @__builtin_IB_get_local_id_x()
declare spir_func i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32)

define spir_kernel void @k() {
  call spir_func float @_Z3sinf(float 1.0)
  call spir_func void @later_linked()
  call spir_func i32 @__builtin_IB_get_local_id_x()
  call spir_func i64 @_Z33__spirv_BuiltInGlobalInvocationIdi(i32 0)
; CHECK: error: call to undefined function `sin`
; CHECK: help: an OpenCL builtin needs its mangled name
  call spir_func float @sin(float 1.0)
  call spir_func float @sin(float 2.0)
; CHECK: error: call to undefined function `mine::sin(float)`
; CHECK: help: add the file that defines it as another input, or allow it with `--import GLOB`
  call spir_func float @_ZN4mine3sinEf(float 1.0)
; CHECK: error: call to undefined function `max(Point, Point)`
  call spir_func i32 @_Z3max5PointS_(i32 1, i32 2)
; CHECK: error: call to undefined function `puts`
  call spir_func i32 @puts(ptr null)
; CHECK: error: call to undefined function `malloc`
; CHECK: help: the device has no heap
  call spir_func ptr @malloc(i64 1)
; CHECK: error: call to undefined function `core::fmt::write`
; CHECK: help: {{.*}}-Clto=fat --crate-type=staticlib
  call spir_func void @_ZN4core3fmt5write17h0123456789abcdefE()
; CHECK: error: IGC leaves the builtin `intel_sub_group_block_prefetch_ui(
  call spir_func void @_Z33intel_sub_group_block_prefetch_uiPU3AS1Kj(ptr addrspace(1) null)
; CHECK: error: `later_variadic` is variadic
  call spir_func void (...) @later_variadic()
  ret void
}

define spir_func void @dead() {
  call spir_func void @only_in_dead_code()
  ret void
}
