; SYMPTOM: invalid
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %four = load <4 x i32>, ptr addrspace(1) %out
  %lane = add i32 3, 4
  %poison = extractelement <4 x i32> %four, i32 %lane
  store i32 %poison, ptr addrspace(1) %out
  ret void
}
