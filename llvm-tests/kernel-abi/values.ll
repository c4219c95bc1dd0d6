; Each value keeps its size, and travels in a type that SPIR-V and IGC take.
; RUN: %lower xe-kernel-abi %s | FileCheck %s --check-prefixes=CHECK,DG2
; RUN: %lower 'xe-kernel-abi<device=pvc>' %s | FileCheck %s --check-prefixes=CHECK,PVC

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: @unchanged(i8 signext %a, half %b, <3 x float> %c, ptr byval({ i32, float }) align 4 %d, ptr addrspace(3) %e)
define spir_kernel void @unchanged(i8 signext %a, half %b, <3 x float> %c, ptr byval({ i32, float }) align 4 %d, ptr addrspace(3) %e) {
  ret void
}

; CHECK-LABEL: @small(i8 %flag, i32 %rgb, i16 %brain, i8 %mask, ptr addrspace(1) %out)
; CHECK: icmp ne i8 %flag, 0
; CHECK: trunc i32 %rgb to i24
; CHECK: bitcast i16 %brain to bfloat
; CHECK: [[BITS:%.*]] = trunc i8 %mask to i4
; CHECK: bitcast i4 [[BITS]] to <4 x i1>
define spir_kernel void @small(i1 zeroext %flag, i24 %rgb, bfloat %brain, <4 x i1> %mask, ptr addrspace(1) %out) {
  store i1 %flag, ptr addrspace(1) %out
  ret void
}

; DG2-LABEL: @carried_double(i64 %x)
; PVC-LABEL: @carried_double(double %x)
define spir_kernel void @carried_double(double %x) {
  ret void
}

; CHECK-LABEL: @first_class(ptr byval({ i8, [2 x i32] }) align 4 %s, ptr addrspace(1) %out)
; CHECK-NEXT: [[AT:%.*]] = getelementptr i8, ptr %s, i64 8
; CHECK-NEXT: %last = load i32, ptr [[AT]], align 4
; CHECK-NEXT: store i32 %last
define spir_kernel void @first_class({ i8, [2 x i32] } %s, ptr addrspace(1) %out) {
  %array = extractvalue { i8, [2 x i32] } %s, 1
  %last = extractvalue [2 x i32] %array, 1
  store i32 %last, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @arrays(
; CHECK-SAME: byval({ [4 x float] }) align 4 %floats
; CHECK-SAME: byval({ [5 x i64] }) align 8 %words
; CHECK-SAME: byval(<{ [12 x i64], [5 x i8] }>) align 1 %bytes
; CHECK-SAME: byval({ [1 x i8] }) align 1 %nothing
define spir_kernel void @arrays(ptr byval([4 x float]) %floats, ptr byval([40 x i8]) align 8 %words, ptr byval([101 x i8]) %bytes, {} %nothing) {
  ret void
}

; IGC passes no padding, so a struct whose padding is read travels as integers.
; CHECK-LABEL: @padding(ptr byval({ i32, i64 }) %fields, ptr byval({ [2 x i64] }) align 8 %union,
define spir_kernel void @padding(ptr byval({ i32, i64 }) %fields, ptr byval({ i32, i64 }) %union, ptr addrspace(1) %out) {
  %field = load i32, ptr %fields
  %across = load i64, ptr %union
  store i32 %field, ptr addrspace(1) %out
  store i64 %across, ptr addrspace(1) %out
  ret void
}

; IGC ignores `align`.
; CHECK-LABEL: @over_aligned(ptr byval({ [8 x i64] }) align 64 %s,
; CHECK-NEXT: [[COPY:%.*]] = alloca { [8 x i64] }, align 64
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr align 64 [[COPY]], ptr align 8 %s, i64 64,
; CHECK-NEXT: ptrtoint ptr [[COPY]]
define spir_kernel void @over_aligned(ptr byval({ i32, [60 x i8] }) align 64 %s, ptr addrspace(1) %out) {
  %address = ptrtoint ptr %s to i64
  store i64 %address, ptr addrspace(1) %out
  ret void
}
