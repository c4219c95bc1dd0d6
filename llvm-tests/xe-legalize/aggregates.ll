; Struct and array values become their leaves. A signature that others see stays, if SPIR-V has its types.
; RUN: %lower xe-legalize %s > %t.ll && FileCheck %s < %t.ll
; RUN: llc -O0 -filetype=obj %t.ll -o %t.spv && spirv-val %t.spv

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: define internal spir_func i32 @pick(i1 %which, i32 %0, float %1, float %2, ptr %3)
; CHECK: select i1 %which, i32 %0, i32 1
; CHECK: select i1 %which, float %2, float undef
define internal spir_func {i32, {}, [2 x float]} @pick(i1 %which, {i32, {}, [2 x float]} %given) {
  %picked = select i1 %which, {i32, {}, [2 x float]} %given, {i32, {}, [2 x float]} {i32 1, {} {}, [2 x float] undef}
  ret {i32, {}, [2 x float]} %picked
}

; CHECK-LABEL: define spir_kernel void @k(
; CHECK: phi i32
; CHECK-COUNT-2: phi float
; CHECK-NOT: {{insert|extract}}value
; CHECK: ret void
define spir_kernel void @k(ptr addrspace(1) %data, i1 %again) {
entry:
  %first = load {i32, {}, [2 x float]}, ptr addrspace(1) %data
  br label %loop
loop:
  %old = phi {i32, {}, [2 x float]} [%first, %entry], [%new, %loop]
  %picked = call spir_func {i32, {}, [2 x float]} @pick(i1 %again, {i32, {}, [2 x float]} %old)
  %new = insertvalue {i32, {}, [2 x float]} %picked, float 2.0, 2, 1
  br i1 %again, label %loop, label %end
end:
  store {i32, {}, [2 x float]} %new, ptr addrspace(1) %data
  ret void
}

; CHECK-LABEL: define spir_func { i32, i64 } @exported({ i32, i64 } %pair)
define spir_func {i32, i64} @exported({i32, i64} %pair) {
  %changed = insertvalue {i32, i64} %pair, i32 7, 0
  ret {i32, i64} %changed
}

; CHECK-LABEL: define spir_kernel void @clears(
; CHECK: store i32 0
; CHECK: icmp eq i64 {{.*}}, 100000
define spir_kernel void @clears(ptr addrspace(1) %data) {
  store [100000 x float] zeroinitializer, ptr addrspace(1) %data
  ret void
}
