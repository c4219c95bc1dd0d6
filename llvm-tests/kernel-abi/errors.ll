; RUN: %refuse 'xe-kernel-abi<kernel=k_*>' %s | FileCheck %s

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK: error: a kernel cannot return a value, but this one returns `{ i32, i32 }`
; CHECK-NEXT: in `k_returns`
define { i32, i32 } @k_returns() {
  ret { i32, i32 } zeroinitializer
}

; CHECK: error: a kernel cannot be variadic
define void @k_variadic(i32 %count, ...) {
  ret void
}
