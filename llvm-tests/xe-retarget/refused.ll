; RUN: sed 's/LAYOUT/e-p:32:32/; s/TRIPLE/i686-unknown-linux-gnu/' %s > %t.narrow.ll
; RUN: %refuse xe-retarget %t.narrow.ll | FileCheck %s --check-prefix=NARROW
; RUN: sed 's/LAYOUT/E-i64:64/; s/TRIPLE/s390x-unknown-linux-gnu/' %s > %t.big.ll
; RUN: %refuse xe-retarget %t.big.ll | FileCheck %s --check-prefix=BIG
; RUN: sed 's/LAYOUT/e-i64:64/; s/TRIPLE/aarch64-unknown-linux-gnu/' %s > %t.ll
; RUN: %refuse xe-retarget %t.ll | FileCheck %s

; NARROW: error: the module's target, `i686-unknown-linux-gnu`, does not have 64-bit pointers
; BIG: error: the module's target, `s390x-unknown-linux-gnu`, is big-endian
target datalayout = "LAYOUT"
target triple = "TRIPLE"

; CHECK-DAG: error: this initialiser holds an address in local memory
@shared = global i32 undef, section ".local"
@alias = global ptr @shared

; CHECK-DAG: error: the format of `printf` is not a string literal
define void @print(ptr %format) {
  call i32 (ptr, ...) @printf(ptr %format)
  ret void
}

declare i32 @printf(ptr, ...)
