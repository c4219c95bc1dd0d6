; A tour of the pipeline in IR that LLVM 16 reads too. scripts/older-llvm runs it through each version's plugin.
; RUN: %lower 'xelower<device=pvc>' %s | FileCheck %s

; CHECK-NOT: {{atomicrmw|i128|@unreached}}
; CHECK: define spir_kernel void @k(ptr addrspace(1)
; CHECK-NOT: {{atomicrmw|i128}}
; CHECK: call i32 @llvm.genx.GenISA.intatomicrawA64.i32.p1.p1(
; CHECK-NOT: {{atomicrmw|i128}}
; CHECK: call i32 @llvm.genx.GenISA.intatomicraw.i32.p3.i32(
; CHECK-NOT: {{atomicrmw|i128|@unreached}}

target triple = "spirv64-unknown-unknown"

@cell = internal addrspace(3) global i32 undef

declare spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1), i32)

define spir_kernel void @k(ptr addrspace(1) %total, ptr addrspace(4) %out, {i32, i64} %pair) {
  %small = extractvalue {i32, i64} %pair, 0
  %old = call spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1) %total, i32 %small)
  %most = atomicrmw umax ptr addrspace(3) @cell, i32 %old seq_cst
  %large = extractvalue {i32, i64} %pair, 1
  %left = zext i64 %large to i128
  %right = zext i32 %most to i128
  %product = mul i128 %left, %right
  store i128 %product, ptr addrspace(4) %out, align 8
  ret void
}

define spir_func void @unreached() {
  ret void
}
