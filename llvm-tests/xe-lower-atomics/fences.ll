; The semantics are an order (acquire 2, release 4, acq_rel 8, seq_cst 16) plus local 256 and global 512.
; RUN: %lower xe-lower-atomics %s | FileCheck %s --implicit-check-not='call spir_func void @_Z21'

target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: @orders(
; CHECK-NEXT: add_global_i32
; CHECK-NEXT: call spir_func void @_Z21__spirv_MemoryBarrierii(i32 1, i32 772)
; CHECK-NEXT: call spir_func void @__builtin_IB_system_memfence(i1 false)
; CHECK-NEXT: xchg_global_i32
; CHECK-NEXT: or_global_i32(ptr addrspace(1) %p, i32 0)
; CHECK-NEXT: call spir_func void @__builtin_IB_system_memfence(i1 false)
; CHECK-NEXT: call spir_func void @_Z21__spirv_MemoryBarrierii(i32 1, i32 770)
; CHECK-NEXT: cmpxchg_global_i32(ptr addrspace(1) %p, i32 1, i32 2)
; CHECK-NEXT: call spir_func void @__builtin_IB_system_memfence(i1 false)
; CHECK-NEXT: call spir_func void @_Z21__spirv_MemoryBarrierii(i32 1, i32 770)
define void @orders(ptr addrspace(1) %p) {
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  store atomic i32 1, ptr addrspace(1) %p release, align 4
  load atomic i32, ptr addrspace(1) %p acquire, align 4
  cmpxchg weak ptr addrspace(1) %p, i32 1, i32 2 monotonic acquire
  ret void
}

; CHECK-LABEL: @scopes(
; CHECK-COUNT-3: call spir_func void @_Z21__spirv_MemoryBarrierii(i32 1, i32 784)
; CHECK-COUNT-3: call spir_func void @_Z21__spirv_MemoryBarrierii(i32 2, i32 776)
; CHECK-COUNT-2: call spir_func void @_Z21__spirv_MemoryBarrierii(i32 3, i32 770)
define void @scopes() {
  fence syncscope("agent") seq_cst
  fence syncscope("one-as") seq_cst
  fence syncscope("never heard of") seq_cst
  fence syncscope("workgroup") acq_rel
  fence syncscope("workgroup-one-as") acq_rel
  fence syncscope("block") acq_rel
  fence syncscope("wavefront") acquire
  fence syncscope("subgroup") acquire
  fence syncscope("singlethread") seq_cst
  ret void
}

; What its callers do in global memory is not known, so that is fenced too.
; CHECK-LABEL: @a_loop_fences_once_on_each_side(
; CHECK: call spir_func void @_Z21__spirv_MemoryBarrierii(i32 2, i32 784)
; CHECK: loop:
; CHECK: cmpxchg_local_i32
; CHECK: loop.end:
; CHECK: call spir_func void @_Z21__spirv_MemoryBarrierii(i32 2, i32 784)
define void @a_loop_fences_once_on_each_side(ptr addrspace(3) %p) {
  atomicrmw fadd ptr addrspace(3) %p, float 1.0 syncscope("workgroup") seq_cst
  ret void
}

; CHECK-LABEL: @unshared_memory(
; CHECK-NEXT: load i32, ptr addrspace(2) %constant
; CHECK-NEXT: load i32, ptr %private
; CHECK-NEXT: add i32
; CHECK-NEXT: store i32
define void @unshared_memory(ptr addrspace(2) %constant, ptr %private) {
  %read = load atomic i32, ptr addrspace(2) %constant seq_cst, align 4
  atomicrmw add ptr %private, i32 %read seq_cst
  ret void
}
