; What no kernel or export reaches is dropped, and an alias can be a kernel.
; RUN: %lower 'xelower<kernel=k_*;export=kept>' %s | FileCheck %s --implicit-check-not=unreached
; RUN: %refuse 'xelower<kernel=nothing*>' %s | FileCheck %s --check-prefix=NO-MATCH

target triple = "spirv64-unknown-unknown"

@unreached_table = addrspace(1) global ptr @unreached
@k_twin = alias void (ptr addrspace(1)), ptr @k_first

; CHECK: define spir_kernel void @k_first(
define spir_func void @k_first(ptr addrspace(1) %out) {
  call spir_func void @helper(ptr addrspace(1) %out)
  ret void
}

; CHECK: define internal spir_func void @helper(
define spir_func void @helper(ptr addrspace(1) %out) noinline {
  store i32 7, ptr addrspace(1) %out
  ret void
}

; CHECK: define spir_func void @kept(
define spir_func void @kept() {
  ret void
}

define spir_func void @unreached() {
  call void asm "nop", ""()
  ret void
}

; CHECK: define spir_kernel void @k_twin(
; NO-MATCH: error: no function matches the kernel glob `nothing*`
