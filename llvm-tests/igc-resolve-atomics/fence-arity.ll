; RUN: %lower 'igc-resolve-atomics<igc=1.0.12504>' %s | FileCheck %s -DREST=
; RUN: %lower 'igc-resolve-atomics<igc=1.0.12812>' %s | FileCheck %s '-DREST=, i1 false'
; RUN: %lower 'igc-resolve-atomics<igc=2.1>' %s | FileCheck %s '-DREST=, i1 false, i32 0'

; A declaration in the module wins.
; RUN: sed 's/^;OLD //' %s > %t.ll
; RUN: %lower igc-resolve-atomics %t.ll | FileCheck %s -DREST=

; The pipeline writes the standard barrier.
; RUN: %lower xelower %s | FileCheck %s --check-prefix=PIPELINE --implicit-check-not=GenISA

target triple = "spirv64-unknown-unknown"

;OLD declare void @llvm.genx.GenISA.memoryfence(i1, i1, i1, i1, i1, i1, i1)
declare spir_func ptr addrspace(3) @__builtin_IB_get_local_lock()

; CHECK: call void @llvm.genx.GenISA.memoryfence(i1 true, i1 false, i1 false, i1 false, i1 false, i1 false, i1 true[[REST]])
; PIPELINE: call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 272)
define spir_kernel void @k() {
  %lock = call spir_func ptr addrspace(3) @__builtin_IB_get_local_lock()
  store volatile i32 1, ptr addrspace(3) %lock
  ret void
}
