; SYMPTOM: wrong 9 1 -> 1 1
; LowerGEPForPrivMem makes the store an insertelement, which SimplifyCFG, run for the sake of the subroutine, moves
; before its guard. emitInsert does not bound the index.
target triple = "spirv64"

define internal spir_func i32 @read(ptr addrspace(1) %pointer) noinline {
  %value = load i32, ptr addrspace(1) %pointer
  ret i32 %value
}

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %array = alloca [4 x i32]
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  %index = call spir_func i32 @read(ptr addrspace(1) %out)
  %other = load i32, ptr addrspace(1) %second
  %kept = getelementptr i32, ptr %array, i32 %other
  store i32 %other, ptr %kept
  %is_inside = icmp ult i32 %index, 4
  br i1 %is_inside, label %write, label %end

write:
  %element = getelementptr i32, ptr %array, i32 %index
  store i32 7, ptr %element
  br label %end

end:
  %again = load volatile i32, ptr addrspace(1) %second
  %wanted = getelementptr i32, ptr %array, i32 %again
  %result = load i32, ptr %wanted
  store i32 %result, ptr addrspace(1) %out
  ret void
}
