; Only what allows no error is corrected. tests/floats checks the values.
; RUN: %lower xe-legalize-division %s | FileCheck %s

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

declare float @llvm.sqrt.f32(float)

; CHECK-LABEL: @left_alone(
; CHECK-NOT: fma
; CHECK: %quarter = fmul float %root, 2.5
; CHECK-NEXT: fpext
; CHECK-NEXT: fdiv double
define spir_func double @left_alone(float %a, double %b) {
  %rough = fdiv float 3.0, %a, !fpmath !{float 2.5}
  %inverse = fdiv arcp float 3.0, %rough
  %root = call afn float @llvm.sqrt.f32(float %inverse)
  %quarter = fdiv float %root, 4.0
  %wide = fpext float %quarter to double
  %exact = fdiv double %wide, %b
  ret double %exact
}

; CHECK-LABEL: @corrected(
; CHECK-COUNT-2: call spir_func float @xelower.divide(
; CHECK: call float @llvm.sqrt.f32({{.*}}!fpmath
define spir_func float @corrected(float %a, float %b) {
  %tight = fdiv float %a, %b, !fpmath !{float 1.0}
  %exact = fdiv nnan ninf nsz float %tight, %b
  %root = call float @llvm.sqrt.f32(float %exact)
  ret float %root
}
