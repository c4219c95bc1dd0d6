; RUN: %lower igc-resolve-atomics %s | FileCheck %s

target datalayout = "e-p:32:32"
target triple = "spirv32-unknown-unknown"

declare i32 @__builtin_IB_atomic_xor_global_i32(ptr addrspace(1), i32)

; CHECK: @llvm.genx.GenISA.intatomicraw.i32.p1.i32(ptr addrspace(1) %p, i32 %PtrDstToInt, i32 1, i32 10)
define void @f(ptr addrspace(1) %p) {
  call i32 @__builtin_IB_atomic_xor_global_i32(ptr addrspace(1) %p, i32 1)
  ret void
}
