; Integers of odd and large widths become machine integers, in signatures, switches and memory too.
; RUN: %lower xe-legalize %s > %t.ll && FileCheck %s --implicit-check-not='{{i(3|24|128) }}' < %t.ll
; RUN: llc -O0 -filetype=obj %t.ll -o %t.spv && spirv-val %t.spv

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: define spir_kernel void @odd(
; CHECK: [[SUM:%.*]] = add i8
; CHECK: and i8 [[SUM]], 7
; CHECK: switch i8
; CHECK-NEXT: i8 7, label %three_bytes
; CHECK: store i16 {{.*}} align 4
; CHECK: store i8 {{.*}} align 2
define spir_kernel void @odd(ptr addrspace(1) %out, i32 %n) {
  %small = trunc i32 %n to i3
  %sum = add i3 %small, 3
  switch i3 %sum, label %end [i3 -1, label %three_bytes]
three_bytes:
  %pixel = trunc i32 %n to i24
  store i24 %pixel, ptr addrspace(1) %out, align 4
  br label %end
end:
  ret void
}

; Limbs that are known to be zero cost nothing, and the function may now write its second result.
; CHECK-LABEL: define internal spir_func i64 @product(i64 %a, i64 %b, ptr %0) {
; CHECK-NEXT: [[LOW:%.*]] = mul i64 %a, %b
; CHECK-NEXT: [[HIGH:%.*]] = call spir_func i64 @_Z6mul_himm(i64 %a, i64 %b)
; CHECK: store i64 [[HIGH]]
; CHECK-NEXT: ret i64 [[LOW]]
define internal spir_func i128 @product(i64 %a, i64 %b) memory(none) {
  %left = zext i64 %a to i128
  %right = zext i64 %b to i128
  %product = mul i128 %left, %right
  ret i128 %product
}

; CHECK-LABEL: define spir_kernel void @wide(
; CHECK-COUNT-2: store i64
define spir_kernel void @wide(ptr addrspace(1) %out, i64 %n) {
  %square = call spir_func i128 @product(i64 %n, i64 %n)
  %third = udiv i128 %square, 3
  store i128 %third, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: define spir_kernel void @flag(
; CHECK: load i8
; CHECK: icmp ne i8
; CHECK: xor i1
; CHECK: store i8
define spir_kernel void @flag(ptr addrspace(1) %out) {
  %old = load i1, ptr addrspace(1) %out
  %new = add i1 %old, true
  store i1 %new, ptr addrspace(1) %out
  ret void
}
