; SYMPTOM: no-build
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %pair = load <2 x i32>, ptr addrspace(1) %out
  %small = icmp slt <2 x i32> %pair, <i32 5, i32 5>
  %large = icmp sgt <2 x i32> %pair, <i32 1, i32 1>
  %one = xor <2 x i1> %small, %large
  %result = zext <2 x i1> %one to <2 x i32>
  store <2 x i32> %result, ptr addrspace(1) %out
  ret void
}
