; SYMPTOM: wrong -100000 -> -128
target triple = "spirv64"

declare spir_func i8 @_Z16convert_char_sati(i32)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) %out
  %byte = call spir_func i8 @_Z16convert_char_sati(i32 %x)
  %result = sext i8 %byte to i32
  store i32 %result, ptr addrspace(1) %out
  ret void
}
