; SYMPTOM: no-build
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  switch i32 %n, label %other [i32 1, label %end
                               i32 2, label %end]
other:
  store volatile i32 0, ptr addrspace(1) %out
  br label %end
end:
  %value = phi i32 [5, %entry], [5, %entry], [6, %other]
  store i32 %value, ptr addrspace(1) %out
  ret void
}
