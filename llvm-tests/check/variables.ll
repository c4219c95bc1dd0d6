; RUN: %refuse 'xe-check<import=imported>' %s | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>
@imported = external addrspace(1) global i32
@unreached = thread_local global i32 0
; CHECK: error: the variable `missing` is not defined
; CHECK: called by kernel `k`
@missing = external addrspace(1) global i32
; CHECK: error: `per_thread` is thread-local
@per_thread = thread_local addrspace(1) global i32 0
; CHECK: error: the variable `private` is in private memory
@private = global i32 0
; CHECK: error: the local variable `preset` has an initialiser
@preset = addrspace(3) global i32 7
; CHECK: warning: the local variable `zeroed` does not start as zero
@zeroed = addrspace(3) global i32 0
; CHECK: error: the address of the function `setup` is used
@table = addrspace(1) constant { i32, ptr } { i32 0, ptr @setup }
; CHECK: error: the device runs no global constructors
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @setup, ptr null }]

define spir_func void @setup() {
  ret void
}

define spir_kernel void @k() {
  load i32, ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
  load i32, ptr addrspace(1) @imported
  load i32, ptr addrspace(1) @missing
  load i32, ptr addrspace(1) @per_thread
  load i32, ptr @private
  load i32, ptr addrspace(3) @preset
  load i32, ptr addrspace(3) @zeroed
  load i32, ptr addrspace(1) @table
  ret void
}
