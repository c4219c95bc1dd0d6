; SYMPTOM: wrong 0 0 9 9 -> 0 0 0 0
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %zero = load i64, ptr addrspace(1) %out
  %private = inttoptr i64 %zero to ptr
  %generic = addrspacecast ptr %private to ptr addrspace(4)
  %address = ptrtoint ptr addrspace(4) %generic to i64
  %second = getelementptr i64, ptr addrspace(1) %out, i64 1
  store i64 %address, ptr addrspace(1) %second
  ret void
}
