; What cannot be rewritten stays, and is an error with a remedy.
; RUN: %lower xe-legalize %s | FileCheck %s --check-prefix=KEPT
; RUN: %refuse xelower %s | FileCheck %s --implicit-check-not=copies

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; KEPT-LABEL: @copies(
; KEPT-NOT: fp128
define spir_kernel void @copies(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %value = load fp128, ptr addrspace(1) %from
  store fp128 %value, ptr addrspace(1) %to
  ret void
}

; KEPT-LABEL: @computes(
; KEPT: fadd fp128
; CHECK-DAG: error: the device has no type `fp128`
; CHECK-DAG: wider floats can only be copied
define spir_kernel void @computes(ptr addrspace(1) %data) {
  %old = load fp128, ptr addrspace(1) %data
  %new = fadd fp128 %old, %old
  store fp128 %new, ptr addrspace(1) %data
  ret void
}

; KEPT: call i64 @llvm.x86.rdtsc()
; CHECK-DAG: llvm.x86.rdtsc
define spir_kernel void @times(ptr addrspace(1) %out) {
  %now = call i64 @llvm.x86.rdtsc()
  store i64 %now, ptr addrspace(1) %out
  ret void
}

; CHECK-DAG: too large to be one value
; CHECK-DAG: the device has no type `i100000`
; CHECK-DAG: the device has no type `<100000 x i8>`
define spir_kernel void @too_large(ptr addrspace(1) %data) {
  %array = load volatile [100000 x i8], ptr addrspace(1) %data
  %integer = load volatile i100000, ptr addrspace(1) %data
  %vector = load volatile <100000 x i8>, ptr addrspace(1) %data
  ret void
}
