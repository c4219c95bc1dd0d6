; SYMPTOM: wrong 0 -> 9
; SOALayoutChecker lets a vector of 4 bytes through at any offset, and TransposePrivMem rounds the offset down.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %bytes = alloca [512 x i8]
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i8, ptr %bytes, i64 %id
  store i8 9, ptr %own
  %odd = getelementptr i8, ptr %bytes, i64 1
  store <4 x i8> <i8 1, i8 2, i8 3, i8 4>, ptr %odd, align 1
  %index = load i32, ptr addrspace(1) %out
  %wanted = getelementptr i8, ptr %bytes, i32 %index
  %byte = load i8, ptr %wanted
  %result = zext i8 %byte to i32
  store i32 %result, ptr addrspace(1) %out
  ret void
}

declare spir_func i64 @_Z12get_local_idj(i32)
