; AMD's own header defines `__assert_fail`, with calls that only its driver answers.
; RUN: %xelower %s --check --panic-status --report - | FileCheck %s

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

@condition = private constant [6 x i8] c"x > 0\00"
@file = private constant [6 x i8] c"a.hip\00"

define weak void @__assert_fail(ptr %condition, ptr %file, i32 %line, ptr %function) noinline {
  %message = call i64 @__ockl_fprintf_stderr_begin()
  call void @llvm.trap()
  unreachable
}

; CHECK: "file": "a.hip",
; CHECK-NEXT: "line": 12,
define amdgpu_kernel void @k(i1 %fails) {
  br i1 %fails, label %failed, label %end
failed:
  call void @__assert_fail(ptr @condition, ptr @file, i32 12, ptr null)
  br label %end
end:
  ret void
}

declare i64 @__ockl_fprintf_stderr_begin()
