; ModuleID = 'input'
source_filename = "input"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G1"
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out, ptr byval({ [3 x i64] }) align 8 %mixed, i8 %flag) #0 {
  %1 = getelementptr i8, ptr %mixed, i64 8
  %x = load half, ptr %1, align 8
  %2 = icmp ne i8 %flag, 0
  %y = select i1 %2, half %x, half 0xH0000
  store half %y, ptr addrspace(1) %out, align 2
  ret void
}

attributes #0 = { "xelower-argument-1"="8;0 4 1 i24;4 2 3 half;16 8 1 double" "xelower-argument-2"="1;0 1 1 i1" }
