; SYMPTOM: wrong -3 0 -> 2 0
; GenSpecificPattern::visitZExtInst does not check that the constant of the sum is 1.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %value = load i32, ptr addrspace(1) %out
  %sum = add i32 %value, 5
  %is_all_ones = icmp eq i32 %value, -1
  %flag = zext i1 %is_all_ones to i32
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %sum, ptr addrspace(1) %out
  store i32 %flag, ptr addrspace(1) %second
  ret void
}
