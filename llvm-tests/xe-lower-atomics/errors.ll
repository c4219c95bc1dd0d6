; RUN: %refuse 'xe-lower-atomics<device=tgllp>' %s | FileCheck %s
; RUN: %refuse 'xelower<device=tgllp>' %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(2) %c) {
; CHECK: error: this atomic is misaligned
; CHECK: | {{.*}} atomicrmw add ptr addrspace(1) %p, i32 1 monotonic, align 2
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic, align 2
; CHECK: error: this atomic is too wide: `i128`
  atomicrmw add ptr addrspace(1) %p, i128 1 monotonic
; CHECK: error: this atomic writes to constant memory
  store atomic i32 1, ptr addrspace(2) %c monotonic, align 4
; CHECK: error: this atomic computes on `double`, and tgllp has no fp64
  atomicrmw fadd ptr addrspace(1) %p, double 1.0 monotonic
; CHECK-NOT: error
  ret void
}
