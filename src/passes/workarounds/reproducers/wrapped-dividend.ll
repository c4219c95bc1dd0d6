; SYMPTOM: wrong -1 3 0 0 -> 1431655765 0 0 0
; IntDivRemIncrementReduction guards against the wrap only under GuardDivRemIncrementDividendOverflow, which is off.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  %third = getelementptr i32, ptr addrspace(1) %out, i64 2
  %fourth = getelementptr i32, ptr addrspace(1) %out, i64 3
  %last = load i32, ptr addrspace(1) %out
  %divisor = load i32, ptr addrspace(1) %second
  %last.quotient = udiv i32 %last, %divisor
  %last.remainder = urem i32 %last, %divisor
  %wrapped = add i32 %last, 1
  %quotient = udiv i32 %wrapped, %divisor
  %remainder = urem i32 %wrapped, %divisor
  store i32 %last.quotient, ptr addrspace(1) %out
  store i32 %last.remainder, ptr addrspace(1) %second
  store i32 %quotient, ptr addrspace(1) %third
  store i32 %remainder, ptr addrspace(1) %fourth
  ret void
}
