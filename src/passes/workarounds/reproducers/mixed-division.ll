; SYMPTOM: wrong -1000 301 -> 14268991 -97
; DEVICE: dg2
; PreCompiledFuncImport::visitCallInst compares the operands of two emulation calls, and not their callees.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  %dividend = load i32, ptr addrspace(1) %out
  %divisor = load i32, ptr addrspace(1) %second
  %quotient = udiv i32 %dividend, %divisor
  %remainder = srem i32 %dividend, %divisor
  store i32 %quotient, ptr addrspace(1) %out
  store i32 %remainder, ptr addrspace(1) %second
  ret void
}
