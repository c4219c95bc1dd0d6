; RUN: %lower igc-image-sampler-resolution %s | FileCheck %s
; RUN: sed '/UseBindless[I]mage/s/true/false/' %s > %t.ll
; RUN: %refuse igc-image-sampler-resolution %t.ll | FileCheck %s --check-prefix=OFF

target triple = "spirv64-unknown-unknown"

declare i64 @__builtin_IB_get_image(ptr addrspace(1))
declare i64 @__builtin_IB_get_sampler(ptr addrspace(1))
declare ptr addrspace(1) @look_up(i32, i32)

; CHECK-LABEL: @handle_from_an_ordinary_call(
; CHECK-NEXT: %handle = call ptr addrspace(1) @look_up(i32 1, i32 2)
; CHECK-NEXT: %i = ptrtoint ptr addrspace(1) %handle to i64
; CHECK-NEXT: [[IMAGE:%.*]] = ptrtoint ptr addrspace(1) %handle to i64
; CHECK-NEXT: %sampler_offset = add i64 [[IMAGE]], 128
; CHECK-NEXT: %s = or i64 %sampler_offset, 1
; OFF: error: `__builtin_IB_get_sampler` reads a handle that no {{.*}} bindless mode is off
; OFF-NOT: error
define i64 @handle_from_an_ordinary_call() {
  %handle = call ptr addrspace(1) @look_up(i32 1, i32 2)
  %i = call i64 @__builtin_IB_get_image(ptr addrspace(1) %handle)
  %s = call i64 @__builtin_IB_get_sampler(ptr addrspace(1) %handle)
  ret i64 %s
}

!IGCMetadata = !{!0}
!0 = !{!"ModuleMD", !1, null, !2}
!1 = !{!"isPrecise", i1 true}
!2 = !{!"UseBindlessImage", i1 true}
