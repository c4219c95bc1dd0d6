; RUN: %refuse xe-check %s | FileCheck %s --check-prefixes=CHECK,DG2 --implicit-check-not=error:
; RUN: %refuse 'xe-check<device=pvc>' %s | FileCheck %s --implicit-check-not=error:

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

@flag = addrspace(3) global i8 undef
@tile = addrspace(3) global [65536 x i8] undef, align 16

; CHECK: error: parameter 0 is a private pointer
; CHECK: error: parameter 1 is a generic pointer
; CHECK: error: parameter 2 is `{ i32, i32 }`
; CHECK: error: parameter 3 is `ptr byval([4 x i8])`
; CHECK: error: parameter 4 is `ptr addrspace(9)`
define spir_kernel void @parameters(ptr %a, ptr addrspace(4) %b, { i32, i32 } %c, ptr byval([4 x i8]) %d, ptr addrspace(9) %e) {
  ret void
}

; CHECK: error: the arguments of kernel `large` take 2049 bytes, and the limit on {{dg2|pvc}} is 2048
define spir_kernel void @large(ptr byval({ [256 x i64] }) %a, i8 %b) {
  ret void
}

define spir_func void @fill() {
  store i8 0, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i64 1)
  ret void
}

define spir_kernel void @just_fits() {
  call spir_func void @fill()
  ret void
}

; DG2: error: kernel `tiled` needs 65552 bytes of local memory, and the limit on dg2 is 65536
; DG2: the largest: `tile` (65536 bytes), `flag` (1 bytes)
define spir_kernel void @tiled() {
  store i8 0, ptr addrspace(3) @flag
  call spir_func void @fill()
  ret void
}
