; Vectors that SPIR-V lacks become their lanes, and the others stay.
; RUN: %lower xe-legalize %s > %t.ll && FileCheck %s --implicit-check-not='<{{1|5}} x' < %t.ll
; RUN: llc -O0 -filetype=obj %t.ll -o %t.spv && spirv-val %t.spv

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: @one_lane(
; CHECK: load float
; CHECK: fmul <4 x float>
define spir_kernel void @one_lane(ptr addrspace(1) %data) {
  %one = load <1 x float>, ptr addrspace(1) %data
  %four = shufflevector <1 x float> %one, <1 x float> poison, <4 x i32> zeroinitializer
  %squares = fmul <4 x float> %four, %four
  store <4 x float> %squares, ptr addrspace(1) %data
  ret void
}

; CHECK-LABEL: @addresses(
; CHECK-COUNT-5: load i32
define spir_kernel void @addresses(ptr addrspace(1) %data) {
  %places = getelementptr i32, ptr addrspace(1) %data, <5 x i32> <i32 9, i32 7, i32 5, i32 3, i32 1>
  %values = call <5 x i32> @llvm.masked.gather(<5 x ptr addrspace(1)> align 4 %places, <5 x i1> splat (i1 true), <5 x i32> poison)
  %sum = call i32 @llvm.vector.reduce.add(<5 x i32> %values)
  store i32 %sum, ptr addrspace(1) %data
  ret void
}

; IGC aborts on the `xor` of two masks.
; CHECK-LABEL: @masks(
; CHECK: icmp slt <4 x i32>
; CHECK-NOT: xor
; CHECK-COUNT-4: extractelement <4 x i1>
define spir_kernel void @masks(ptr addrspace(1) %out, <4 x i32> %numbers) {
  %negative = icmp slt <4 x i32> %numbers, zeroinitializer
  %flipped = xor <4 x i1> %negative, splat (i1 true)
  %bits = bitcast <4 x i1> %flipped to i4
  store i4 %bits, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @past_the_end(
; CHECK: store i32 poison
define spir_kernel void @past_the_end(ptr addrspace(1) %out, <4 x i32> %numbers) {
  %lane = add i32 1, 3
  %nothing = extractelement <4 x i32> %numbers, i32 %lane
  store i32 %nothing, ptr addrspace(1) %out
  ret void
}
