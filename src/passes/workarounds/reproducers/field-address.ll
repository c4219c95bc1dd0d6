; SYMPTOM: wrong 0 -> 20
target triple = "spirv64"

@fields = internal addrspace(2) constant { i32, i32, i32, i32, i32 } { i32 10, i32 20, i32 30, i32 40, i32 50 }
@second = internal addrspace(2) constant { ptr addrspace(2) }
    { ptr addrspace(2) getelementptr inbounds (i8, ptr addrspace(2) @fields, i64 4) }

define spir_kernel void @k(ptr addrspace(1) %out) {
  %address = load volatile ptr addrspace(2), ptr addrspace(2) @second
  %field = load i32, ptr addrspace(2) %address
  store i32 %field, ptr addrspace(1) %out
  ret void
}
