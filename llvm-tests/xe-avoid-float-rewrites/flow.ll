; A pattern is shielded if it can appear once IGC has inlined and promoted memory, and left alone if it cannot.
; RUN: %lower xe-avoid-float-rewrites %s | FileCheck %s
; RUN: %lower 'xe-avoid-float-rewrites<fast-math>' %s | FileCheck %s --check-prefix=FAST
; FAST-NOT: get_num_groups

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: @gets_a_zero(
; CHECK: %difference = call float @llvm.fma.f32(float %b, float %{{[0-9]+}}, float %a)
define internal spir_func float @gets_a_zero(float %a, float %b) {
  %difference = fsub float %a, %b
  ret float %difference
}

; CHECK-LABEL: @gets_none(
; CHECK-NEXT: fsub float %a, %b
define internal spir_func float @gets_none(float %a, float %b) {
  %difference = fsub float %a, %b
  ret float %difference
}

; CHECK-LABEL: @calls(
; CHECK-NOT: get_num_groups
; CHECK: ret void
define spir_kernel void @calls(ptr addrspace(1) %out, float %x) {
  %totals = alloca [4 x float]
  store [4 x float] zeroinitializer, ptr %totals
  %cleared = load float, ptr %totals
  %given = load float, ptr addrspace(1) %out
  %first = call spir_func float @gets_a_zero(float %cleared, float %x)
  %second = call spir_func float @gets_none(float %given, float %first)
  store float %second, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @lanes(
; CHECK: fsub <2 x half> %{{[0-9]+}}, %x
; CHECK: fsub nsz <2 x half> zeroinitializer, %strict
; CHECK: fcmp ogt <2 x half> %lenient, %strict
define spir_kernel void @lanes(ptr addrspace(1) %out) {
  %x = load <2 x half>, ptr addrspace(1) %out
  %strict = fsub <2 x half> zeroinitializer, %x
  %lenient = fsub nsz <2 x half> zeroinitializer, %strict
  %less = fcmp ogt <2 x half> %lenient, %strict
  %count = zext <2 x i1> %less to <2 x i16>
  store <2 x i16> %count, ptr addrspace(1) %out
  ret void
}

; Both edges of a phi get the same copy.
; CHECK-LABEL: @edges(
; CHECK: phi float [ [[COPY:%[0-9]+]], %entry ], [ [[COPY]], %entry ], [ %x, %other ]
define spir_kernel void @edges(ptr addrspace(1) %out, float %x, i32 %n) {
entry:
  %zero = bitcast i32 -2147483648 to float
  switch i32 %n, label %other [ i32 0, label %end
                                i32 1, label %end ]
other:
  br label %end
end:
  %chosen = phi float [ %zero, %entry ], [ %zero, %entry ], [ %x, %other ]
  store float %chosen, ptr addrspace(1) %out
  ret void
}
