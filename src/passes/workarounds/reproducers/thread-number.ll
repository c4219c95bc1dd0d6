; SYMPTOM: wrong 3 0 -> 3 11
; CShader::GetHWTID computes the number in the subroutine that is written first, and the other one runs first. The
; ptrtoint keeps private memory out of scratch space.
target triple = "spirv64"

define internal spir_func i32 @one(i32 %value) noinline {
  %slot = alloca [2 x i64]
  %number = ptrtoint ptr %slot to i64
  store volatile i64 %number, ptr %slot
  %sum = add i32 %value, 1
  ret i32 %sum
}

define internal spir_func i32 @other(i32 %value) noinline {
  %slot = alloca i32
  store volatile i32 %value, ptr %slot
  %sum = add i32 %value, 7
  ret i32 %sum
}

define spir_kernel void @k(ptr addrspace(1) %out) {
  %value = load i32, ptr addrspace(1) %out
  %first = call spir_func i32 @one(i32 %value)
  %second = call spir_func i32 @other(i32 %first)
  %result = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %second, ptr addrspace(1) %result
  ret void
}
