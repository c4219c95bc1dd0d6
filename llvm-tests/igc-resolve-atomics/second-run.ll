; A lock call that appears after a first run gets the same lock, and no second prologue.
; RUN: %lower igc-resolve-atomics %s | sed 's/@later/@__builtin_IB_get_local_lock/' > %t.ll
; RUN: %lower igc-resolve-atomics %t.ll | FileCheck %s --implicit-check-not='global i32' --implicit-check-not='store i32 0'

target triple = "spirv64-unknown-unknown"

declare ptr addrspace(3) @__builtin_IB_get_local_lock()
declare ptr addrspace(3) @later()

; CHECK: @spinlock = addrspace(3) global i32 0
; CHECK: store i32 0, ptr addrspace(3) @spinlock
; CHECK: store i32 1, ptr addrspace(3) @spinlock
; CHECK: store i32 2, ptr addrspace(3) @spinlock
define spir_kernel void @k() {
  %first = call ptr addrspace(3) @__builtin_IB_get_local_lock()
  store i32 1, ptr addrspace(3) %first
  %second = call ptr addrspace(3) @later()
  store i32 2, ptr addrspace(3) %second
  ret void
}
