; SYMPTOM: wrong -32768 5 -> 0 5
; CodeGenPatternMatch::GetModifier takes each `0 - x` for a source modifier, which does not wrap.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  %least = load volatile i16, ptr addrspace(1) %out
  %five = load volatile i16, ptr addrspace(1) %second
  %negated = sub i16 0, %least
  %is_greater = icmp sgt i16 %negated, %five
  %flag = zext i1 %is_greater to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}
