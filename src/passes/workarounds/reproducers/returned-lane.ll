; SYMPTOM: no-build
; ConstantCoalescing::VectorizePrep moves the ret up to the load, before the store.
target triple = "spirv64"

@pair = internal addrspace(1) global [2 x i32] [i32 1, i32 2], align 8

define internal spir_func i32 @first() noinline {
  %both = load <2 x i32>, ptr addrspace(1) @pair, align 8
  %first = extractelement <2 x i32> %both, i32 0
  %second = extractelement <2 x i32> %both, i32 1
  store i32 %second, ptr addrspace(1) @pair
  ret i32 %first
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %first = call spir_func i32 @first()
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %first, ptr addrspace(1) %second
  ret void
}
