; Generic pointers become buffers, and clang's description of the parameters follows.
; RUN: %lower xe-kernel-abi %s | FileCheck %s

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: @k(ptr addrspace(1) noalias align 4 %out, i8 %flag, ptr addrspace(2) %table)
; CHECK-SAME: !kernel_arg_addr_space [[SPACES:![0-9]+]] !kernel_arg_type [[TYPES:![0-9]+]]
; CHECK-NEXT: [[OUT:%.*]] = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
; CHECK: store i32 7, ptr addrspace(4) [[OUT]]
define spir_kernel void @k(ptr addrspace(4) noalias align 4 %out, i1 %flag, ptr addrspace(2) %table) !kernel_arg_addr_space !0 !kernel_arg_type !1 {
  store i32 7, ptr addrspace(4) %out
  ret void
}

; CHECK-LABEL: @generic_copy(ptr byval({ i32 }) align 4 %s)
; CHECK-NEXT: addrspacecast ptr %s to ptr addrspace(4)
define spir_kernel void @generic_copy(ptr addrspace(4) byval({ i32 }) %s) {
  %v = load i32, ptr addrspace(4) %s
  ret void
}

; CHECK: [[SPACES]] = !{i32 1, i32 0, i32 2}
; CHECK: [[TYPES]] = !{!"int*", !"uchar", !"int*"}
!0 = !{i32 4, i32 0, i32 2}
!1 = !{!"int*", !"bool", !"int*"}
