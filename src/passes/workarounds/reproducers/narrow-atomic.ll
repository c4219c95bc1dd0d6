; SYMPTOM: wrong 999 -> 7
; WORK-ITEMS: 5
; emitScalarAtomics gives idle lanes the low half of 0x7fffffff. Operation 11 is the signed minimum.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %narrow = trunc i64 %id to i16
  %value = add i16 %narrow, 7
  call i16 @llvm.genx.GenISA.intatomicrawA64.i16.p1.p1(ptr addrspace(1) %out, ptr addrspace(1) %out, i16 %value, i32 11)
  ret void
}

declare spir_func i64 @_Z12get_local_idj(i32)
declare i16 @llvm.genx.GenISA.intatomicrawA64.i16.p1.p1(ptr addrspace(1), ptr addrspace(1), i16, i32)
