; SYMPTOM: wrong 1 0 -> 1 7
; lowerLoadsfromPHI, in AddrSpaceCastFixing, puts a load beside each cast, and looks at nothing in between.
target triple = "spirv64"

@tile = internal addrspace(3) global [4 x i32] undef

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %choice = load i32, ptr addrspace(1) %out
  %index = zext i32 %choice to i64
  %element = getelementptr [4 x i32], ptr addrspace(3) @tile, i64 0, i64 %index
  store volatile i32 3, ptr addrspace(3) %element
  %is_local = icmp ne i32 %choice, 0
  br i1 %is_local, label %local, label %global

local:
  %from_local = addrspacecast ptr addrspace(3) %element to ptr addrspace(4)
  store volatile i32 7, ptr addrspace(3) %element
  br label %end

global:
  %from_global = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  store volatile i32 9, ptr addrspace(1) %out
  br label %end

end:
  %chosen = phi ptr addrspace(4) [ %from_local, %local ], [ %from_global, %global ]
  %value = load i32, ptr addrspace(4) %chosen
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %value, ptr addrspace(1) %second
  ret void
}
