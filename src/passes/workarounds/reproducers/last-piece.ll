; SYMPTOM: wrong 4 0 -> 1 0
; WORK-ITEMS: 16
; TransposePrivMem gives each lane two pieces of 4 bytes of %first, for which ModuleAllocaAnalysis has set 5 aside.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %first = alloca [5 x i8], align 1
  %second = alloca [6 x i8], align 1
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %one = getelementptr i32, ptr addrspace(1) %out, i64 1
  %last = load i32, ptr addrspace(1) %out
  %zero = load i32, ptr addrspace(1) %one
  %lane = trunc i64 %id to i8
  %in.first = getelementptr i8, ptr %first, i32 %last
  %in.second = getelementptr i8, ptr %second, i32 %zero
  store i8 %lane, ptr %in.first
  store i8 %lane, ptr %in.second
  %again = load volatile i32, ptr addrspace(1) %out
  %from.first = getelementptr i8, ptr %first, i32 %again
  %kept = load i8, ptr %from.first
  %still = load volatile i32, ptr addrspace(1) %one
  %from.second = getelementptr i8, ptr %second, i32 %still
  %other = load i8, ptr %from.second
  %is_same = icmp eq i8 %kept, %other
  %result = zext i1 %is_same to i32
  %is_last = icmp eq i64 %id, 15
  br i1 %is_last, label %write, label %end

write:
  store i32 %result, ptr addrspace(1) %out
  br label %end

end:
  ret void
}

declare spir_func i64 @_Z12get_local_idj(i32)
