; SYMPTOM: wrong 3 -> 9
; SimplifyConstant takes the index of a pair for that of an element.
target triple = "spirv64"

@steps = internal addrspace(2) constant [8 x i32] [i32 5, i32 5, i32 5, i32 5, i32 5, i32 9, i32 9, i32 9]

define internal spir_func i32 @first_of_pair(i32 %index) {
  %pair = getelementptr inbounds [2 x i32], ptr addrspace(2) @steps, i32 %index
  %first = load i32, ptr addrspace(2) %pair
  ret i32 %first
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %index = load i32, ptr addrspace(1) %out
  %result = call spir_func i32 @first_of_pair(i32 %index)
  store i32 %result, ptr addrspace(1) %out
  ret void
}
