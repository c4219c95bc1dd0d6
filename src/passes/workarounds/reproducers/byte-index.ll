; SYMPTOM: wrong 128 -> 5
; TypeDemote drops the zext, and PromoteInt8Type computes the remainder in 16 bits, from a sign-extended byte.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(1) %out
  %remainder = urem i8 %byte, 7
  %index = zext i8 %remainder to i32
  %entry = extractelement <8 x i8> <i8 4, i8 3, i8 5, i8 1, i8 8, i8 6, i8 9, i8 2>, i32 %index
  %result = zext i8 %entry to i32
  store i32 %result, ptr addrspace(1) %out
  ret void
}
