; Recursion becomes a loop over a stack, except in an OpenCL module for a GPU. Tail calls need no stack.
; RUN: %lower 'xe-retarget<portable;recursion-stack=640>' %s | FileCheck %s --implicit-check-not=warning
; RUN: %lower xe-retarget %s | FileCheck %s --check-prefix=GPU --implicit-check-not=warning

target triple = "spirv64-unknown-unknown"

; CHECK: warning: recursion: `differences` has stack for 40 nested calls
; CHECK-NEXT: --> in `differences`

; CHECK-LABEL: define internal spir_func i32 @differences.xe.stoppable(
; CHECK: %stack = alloca [652 x i8]
; CHECK: call spir_func void @differences.xe.driver(ptr %stack, i32 0
; GPU-COUNT-2: call spir_func i32 @differences(
define spir_func i32 @differences(i32 %n) {
  %small = icmp ult i32 %n, 2
  br i1 %small, label %done, label %more
done:
  ret i32 %n
more:
  %one_less = sub i32 %n, 1
  %a = call spir_func i32 @differences(i32 %one_less)
  %two_less = sub i32 %n, 2
  %b = call spir_func i32 @differences(i32 %two_less)
  %difference = sub i32 %a, %b
  ret i32 %difference
}

; CHECK-LABEL: define spir_func i32 @last_digit(
; CHECK-NOT: call
; CHECK-LABEL: define internal spir_func i32 @differences.xe.step(
; CHECK-NOT: call
; CHECK-LABEL: define internal spir_func void @differences.xe.driver(
define spir_func i32 @last_digit(i32 %n) {
  %small = icmp ult i32 %n, 10
  br i1 %small, label %done, label %more
done:
  ret i32 %n
more:
  %less = sub i32 %n, 10
  %digit = call spir_func i32 @last_digit(i32 %less)
  ret i32 %digit
}
