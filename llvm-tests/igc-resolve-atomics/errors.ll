; RUN: %refuse igc-resolve-atomics %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

; CHECK: error: unknown atomic builtin `__builtin_IB_atomic_nand_global_i32`
; CHECK-NEXT: --> in `helper`
; CHECK-NEXT: | %unknown = call
; CHECK-NEXT: note: called by kernel `k`
declare i32 @__builtin_IB_atomic_nand_global_i32(ptr addrspace(1), i32)
; CHECK: error: `__builtin_IB_atomic_add_local_i32` works on local memory, but is given a pointer to global memory
declare i32 @__builtin_IB_atomic_add_local_i32(ptr addrspace(1), i32)
; CHECK: error: `__builtin_IB_atomic_add_global_i32` works on global memory, but is given a pointer to local memory
declare i32 @__builtin_IB_atomic_add_global_i32(ptr addrspace(3), i32)
; CHECK: error: `__builtin_IB_atomic_or_global_i32` works on global memory, but is given a pointer to generic memory
declare i32 @__builtin_IB_atomic_or_global_i32(ptr addrspace(4), i32)
; CHECK: error: `__builtin_IB_atomic_sub_global_i32` is called with the type `i32 (ptr addrspace(1))`
declare i32 @__builtin_IB_atomic_sub_global_i32(ptr addrspace(1))
; CHECK: error: `__builtin_IB_atomic_min_global_i32` is called with the type `float (ptr addrspace(1), float)`
declare i32 @__builtin_IB_atomic_min_global_i32(ptr addrspace(1), i32)
; CHECK: error: the builtin `__builtin_IB_atomic_inc_global_i32` is used as a value
declare i32 @__builtin_IB_atomic_inc_global_i32(ptr addrspace(1))
; CHECK: error: `__builtin_IB_get_local_lock` is called with the type `i32 ()`
declare i32 @__builtin_IB_get_local_lock()

define void @helper(ptr addrspace(1) %g, ptr addrspace(3) %l, ptr addrspace(4) %any) {
  %unknown = call i32 @__builtin_IB_atomic_nand_global_i32(ptr addrspace(1) %g, i32 1)
  call i32 @__builtin_IB_atomic_add_local_i32(ptr addrspace(1) %g, i32 1)
  call i32 @__builtin_IB_atomic_add_global_i32(ptr addrspace(3) %l, i32 1)
  call i32 @__builtin_IB_atomic_or_global_i32(ptr addrspace(4) %any, i32 1)
  call i32 @__builtin_IB_atomic_sub_global_i32(ptr addrspace(1) %g)
  call float @__builtin_IB_atomic_min_global_i32(ptr addrspace(1) %g, float 1.0)
  store ptr @__builtin_IB_atomic_inc_global_i32, ptr addrspace(1) %g
  call i32 @__builtin_IB_get_local_lock()
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %l) {
  call void @helper(ptr addrspace(1) %g, ptr addrspace(3) %l, ptr addrspace(4) null)
  ret void
}
