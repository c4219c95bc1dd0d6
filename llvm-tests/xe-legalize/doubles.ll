; Without fp64 a double that is only carried travels as `i64`. Arithmetic on one is an error.
; RUN: %lower 'xe-legalize<device=dg2>' %s | FileCheck %s --check-prefix=CARRIED
; RUN: %lower 'xe-legalize<device=pvc>' %s | FileCheck %s --check-prefix=KEPT
; RUN: %refuse 'xelower<device=dg2>' %s | FileCheck %s --check-prefix=REFUSED --implicit-check-not=carries

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CARRIED-NOT: double
; CARRIED: define internal spir_func i64 @either(i1 %which, i64 %one)
; CARRIED-NOT: double
; KEPT: define internal spir_func double @either(i1 %which, double %one)
define internal spir_func double @either(i1 %which, double %one) {
  %picked = select nnan i1 %which, double %one, double 1.0
  ret double %picked
}

; CARRIED: define spir_kernel void @carries(ptr addrspace(1) %out, i64 %pair, i1 %which)
; CARRIED-NOT: double
define spir_kernel void @carries(ptr addrspace(1) %out, double %pair, i1 %which) {
  %slot = alloca [2 x double]
  store volatile double %pair, ptr %slot
  %again = load volatile double, ptr %slot
  %picked = call spir_func double @either(i1 %which, double %again)
  %floats = bitcast double %picked to <2 x float>
  store <2 x float> %floats, ptr addrspace(1) %out
  ret void
}

; CARRIED: define spir_kernel void @computes(
; CARRIED: fadd double
; REFUSED: error: {{.*}}double
; REFUSED: computes
define spir_kernel void @computes(ptr addrspace(1) %data) {
  %old = load double, ptr addrspace(1) %data
  %new = fadd double %old, 1.0
  store double %new, ptr addrspace(1) %data
  ret void
}
