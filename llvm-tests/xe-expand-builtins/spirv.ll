; RUN: %lower xe-expand-builtins %s | FileCheck %s
; RUN: %lower 'xe-expand-builtins<portable>' %s | FileCheck %s --check-prefix=PORTABLE
; RUN: sed 's/^;BAD//' %s > %t.ll
; RUN: %refuse xe-expand-builtins %t.ll | FileCheck %s --check-prefix=BAD

target triple = "spirv64-unknown-unknown"

declare i32 @_Z29__spirv_AtomicCompareExchangePU3AS1iiiiii(ptr addrspace(1), i32, i32, i32, i32, i32)
declare i32 @__spirv_AtomicUMax_p1i32_i32_i32_i32(ptr addrspace(1), i32, i32, i32)
declare float @__spirv_AtomicFAddEXT(ptr addrspace(1), i32, i32, float)
declare i32 @__builtin_IB_atomic_inc_global_i32(ptr addrspace(1))

; SPIR-V puts the new value before the expected one.
; CHECK: cmpxchg ptr addrspace(1) %p, i32 %expected, i32 %new syncscope("workgroup") acquire acquire, align 4{{$}}
; CHECK: atomicrmw umax ptr addrspace(1) %p, i32 1 syncscope("device") release, align 4, !xelower.orders.global
; CHECK: atomicrmw fadd ptr addrspace(1) %p, float 1.0{{.*}} monotonic
; CHECK: call i32 @__builtin_IB_atomic_inc_global_i32(
; PORTABLE: %counted = atomicrmw add ptr addrspace(1) %p, i32 1
; BAD: error: the builtin `__spirv_AtomicIAdd` is called with the type `i32 (ptr addrspace(1))`
define void @f(ptr addrspace(1) %p, i32 %expected, i32 %new) {
  call i32 @_Z29__spirv_AtomicCompareExchangePU3AS1iiiiii(ptr addrspace(1) %p, i32 2, i32 0, i32 258, i32 %new, i32 %expected)
  call i32 @__spirv_AtomicUMax_p1i32_i32_i32_i32(ptr addrspace(1) %p, i32 1, i32 516, i32 1)
  call float @__spirv_AtomicFAddEXT(ptr addrspace(1) %p, i32 0, i32 0, float 1.0)
  %counted = call i32 @__builtin_IB_atomic_inc_global_i32(ptr addrspace(1) %p)
;BAD  call i32 @__spirv_AtomicIAdd(ptr addrspace(1) %p)
  ret void
}
;BAD declare i32 @__spirv_AtomicIAdd(ptr addrspace(1))
