; SYMPTOM: no-build
; Legalization::visitIntrinsicInst takes each user of umul.with.overflow for an extractvalue, but InstCombine made a phi.
; IGC 1.0.12504 leaves the same phi, and aborts on it only with IGC_ShaderDumpEnable=1.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %start = load i32, ptr addrspace(1) %out
  %wide_start = zext i32 %start to i64
  %first_exact = mul i64 %wide_start, %wide_start
  %first = trunc i64 %first_exact to i32
  %is_too_large = icmp ugt i64 %first_exact, 4294967295
  br i1 %is_too_large, label %end, label %square

square:
  %product = phi i32 [ %first, %entry ], [ %wrapped, %square ]
  %wide = zext i32 %product to i64
  %exact = mul i64 %wide, %wide
  %wrapped = trunc i64 %exact to i32
  %overflows = icmp ugt i64 %exact, 4294967295
  br i1 %overflows, label %end, label %square

end:
  %last = phi i32 [ %start, %entry ], [ %product, %square ]
  store i32 %last, ptr addrspace(1) %out
  ret void
}
