; RUN: %refuse xe-check %s | FileCheck %s --implicit-check-not=error:

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

@format = addrspace(1) constant [2 x i8] c"x\00"
declare spir_func i32 @printf(ptr addrspace(1), ...)
declare spir_func void @__builtin_IB_memfence(i1)
declare void @llvm.genx.GenISA.memoryfence(i1, i1, i1, i1, i1, i1, i1)
declare i32 @personality(...)

define spir_func void @callee() {
  ret void
}

; CHECK: error: the device has no variadic functions
; CHECK-NEXT: in `variadic`
; CHECK-NEXT: called by kernel `k`
define spir_func void @variadic(...) {
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %table) personality ptr @personality {
  call spir_func void (...) @variadic()
; CHECK: error: the device cannot run inline assembly
  call void asm sideeffect "nop", ""()
; CHECK: error: the address of the function `callee` is used
  store i64 ptrtoint (ptr @callee to i64), ptr addrspace(1) %table
; CHECK: error: the device cannot make an indirect call
  %target = load ptr, ptr addrspace(1) %table
  call spir_func void %target()
; CHECK: error: `callee` is called as `void (i32)`, but its type is `void ()`
  call spir_func void @callee(i32 1)
; CHECK: error: this call and `callee` differ in calling convention
  call void @callee()
; CHECK: error: the format of `printf` must be in constant memory
  call spir_func i32 (ptr addrspace(1), ...) @printf(ptr addrspace(1) @format)
; CHECK: error: `__builtin_IB_memfence` in SPIR-V
  call spir_func void @__builtin_IB_memfence(i1 true)
; CHECK: error: `llvm.genx.GenISA.memoryfence` in SPIR-V
  call void @llvm.genx.GenISA.memoryfence(i1 true, i1 false, i1 false, i1 false, i1 false, i1 false, i1 true)
; CHECK: error: the device cannot trap
  call void @llvm.trap()
; CHECK: error: the device has no exceptions
  invoke spir_func void @callee() to label %done unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done
done:
  ret void
}
