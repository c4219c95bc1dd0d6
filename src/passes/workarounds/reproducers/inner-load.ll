; SYMPTOM: wrong 65536 2 0 -> 65536 2 65539
; MemOpt::mergeLoad checks that the whole range is a multiple of a lane, but not that each offset is.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %at.2 = getelementptr i8, ptr addrspace(1) %out, i64 2
  %at.4 = getelementptr i8, ptr addrspace(1) %out, i64 4
  %at.8 = getelementptr i8, ptr addrspace(1) %out, i64 8
  %first = load i32, ptr addrspace(1) %out, align 4
  %second = load i32, ptr addrspace(1) %at.4, align 4
  %between = load i32, ptr addrspace(1) %at.2, align 2
  %sum = add i32 %between, %second
  %result = sub i32 %sum, %first
  store i32 %result, ptr addrspace(1) %at.8, align 4
  ret void
}
