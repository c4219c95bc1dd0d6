; RUN: %lower xelower %s | FileCheck %s --check-prefix=NO-KERNEL
; RUN: %lower 'xelower<export=f>' %s | FileCheck %s --check-prefix=EXPORTED --implicit-check-not=warning:
; RUN: sed 's/spirv64-/x86_64-/' %s > %t.host.ll
; RUN: %refuse xe-check %t.host.ll | FileCheck %s --check-prefix=HOST
; RUN: sed 's/spirv64-/spirv32-/; s/"e-/"e-p:32:32-/' %s > %t.narrow.ll
; RUN: %refuse xe-check %t.narrow.ll | FileCheck %s --check-prefix=NARROW

; NO-KERNEL: warning: the module has no kernel
; NO-KERNEL-NEXT: help: {{.*}}--kernel GLOB
; EXPORTED: define spir_func void @f()
; HOST: error: the module's target, `{{.*}}`, is not the device's
; NARROW: error: the module's target, `{{.*}}`, is not 64-bit SPIR-V

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

define spir_func void @f() {
  ret void
}
