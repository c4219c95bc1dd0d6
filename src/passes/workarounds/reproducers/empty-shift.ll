; SYMPTOM: wrong 5 0 -> 5 0
; DEVICE: dg2
; OPTIONS: -cl-opt-disable
; Emu64Ops fills the high half from `lshr i32 %low, 32`.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %value = load i64, ptr addrspace(1) %out
  %same = shl i64 %value, 0
  store i64 %same, ptr addrspace(1) %out
  ret void
}
