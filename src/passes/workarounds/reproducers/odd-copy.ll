; SYMPTOM: no-build
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %one = alloca [8 x i8], align 4
  %two = alloca [8 x i8], align 4
  %x = load i64, ptr addrspace(1) %out
  store i64 %x, ptr %one
  store i64 0, ptr %two
  %into_out = getelementptr i8, ptr addrspace(1) %out, i64 1
  %into_one = getelementptr i8, ptr %one, i64 1
  %into_two = getelementptr i8, ptr %two, i64 1
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %into_out, ptr %one, i64 7, i1 false)
  call void @llvm.memcpy.p0.p1.i64(ptr %one, ptr addrspace(1) %out, i64 3, i1 false)
  %word = load i32, ptr %into_one, align 1
  store i32 %word, ptr %into_two, align 1
  %half = load i16, ptr addrspace(1) %out, align 1
  store i16 %half, ptr %into_one, align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %into_two, ptr %into_one, i64 3, i1 false)
  %y = load i64, ptr %two
  %last = getelementptr i64, ptr addrspace(1) %out, i64 4
  store i64 %y, ptr addrspace(1) %last
  ret void
}
