; SYMPTOM: wrong 1000000 2 7 -> 7 2 7
; DEVICE: dg2
; StatelessToStateful::hoistLoad puts a load of %wanted at the end of %entry, before the branch that guards it.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %index = load i32, ptr addrspace(1) %out
  %wide = zext i32 %index to i64
  %wanted = getelementptr i32, ptr addrspace(1) %out, i64 %wide
  %is_inside = icmp ult i32 %index, 3
  br i1 %is_inside, label %end, label %outside

outside:
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  %other = load i32, ptr addrspace(1) %second
  %bytes = shl i32 %other, 2
  %offset = zext i32 %bytes to i64
  %fallback = getelementptr i8, ptr addrspace(1) %out, i64 %offset
  br label %end

end:
  %chosen = phi ptr addrspace(1) [ %wanted, %entry ], [ %fallback, %outside ]
  %value = load i32, ptr addrspace(1) %chosen
  store i32 %value, ptr addrspace(1) %out
  ret void
}
