; SYMPTOM: wrong 0 0 -> 0 7
; WORK-ITEMS: 2
; MergeAllocas puts the smaller slot in the larger one, and keeps only the alignment of that.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %bytes = alloca [17 x i8], align 1
  %words = alloca [16 x i8], align 8
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %byte = getelementptr i8, ptr %bytes, i64 %id
  store volatile i8 1, ptr %byte
  %word = getelementptr i64, ptr %words, i64 %id
  %value = mul i64 %id, 7
  store volatile i64 %value, ptr %word, align 8
  %result = load volatile i32, ptr %word, align 8
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %result, ptr addrspace(1) %own
  ret void
}

declare spir_func i64 @_Z12get_local_idj(i32)
