; RUN: %refuse igc-lower-byval-attribute %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

declare void @take(ptr addrspace(1) byval(i64))

; CHECK: error: `byval` argument 0 points to global memory, but its copy can only be private
; CHECK-NEXT: --> in `caller`
define void @caller(ptr addrspace(1) %p) {
  call void @take(ptr addrspace(1) byval(i64) %p)
  ret void
}
