; REQUIRES: llvm23
; A sum of each lane is no sum of the whole, whose carry would cross from one lane to the next.
; RUN: %lower 'xe-lower-atomics<device=pvc>' %s | FileCheck %s

target triple = "spirv64"

; CHECK: add <2 x i32>
; CHECK: cmpxchg_global_i64
; CHECK: atomic_xor_global_i64
define spir_kernel void @k(ptr addrspace(1) %p, <2 x i32> %v) {
  atomicrmw elementwise add ptr addrspace(1) %p, <2 x i32> %v monotonic, align 8
  atomicrmw elementwise xor ptr addrspace(1) %p, <2 x i32> %v monotonic, align 8
  ret void
}
