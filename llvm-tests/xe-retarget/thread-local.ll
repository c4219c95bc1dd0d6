; RUN: %refuse xe-retarget,xe-check %s | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

; CHECK: error: {{.*}}thread-local
@count = internal thread_local global i32 0

define spir_kernel void @k() {
  %mine = call ptr @llvm.threadlocal.address.p0(ptr @count)
  store i32 1, ptr %mine
  ret void
}

declare ptr @llvm.threadlocal.address.p0(ptr)
