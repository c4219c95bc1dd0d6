; SYMPTOM: wrong 0 0 -> 3 3
; ProgramScopeConstantAnalysis puts @pair at offset 4. InstCombine then aligns it, and the load, to 8.
target triple = "spirv64"

@before = internal addrspace(1) global i32 1, align 4
@pair = internal addrspace(1) global [2 x i32] [i32 2, i32 3], align 4

define spir_kernel void @k(ptr addrspace(1) %out) {
  store volatile i32 0, ptr addrspace(1) @before
  %both = load i64, ptr addrspace(1) @pair, align 4
  %sum = add i64 %both, 1
  store i64 %sum, ptr addrspace(1) %out
  ret void
}
