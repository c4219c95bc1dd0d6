; RUN: %refuse igc-image-sampler-resolution %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

; CHECK: error: `__builtin_IB_get_image` needs the address of an image or sampler
declare i64 @__builtin_IB_get_image(target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0))
; CHECK: error: `__builtin_IB_get_sampler` is not called directly as `i64 (ptr)`
declare i32 @__builtin_IB_get_sampler(ptr addrspace(1))

define void @f(target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0) %typed, ptr addrspace(1) %handle) {
  call i64 @__builtin_IB_get_image(target("spirv.SampledImage", void, 1, 0, 0, 0, 0, 0, 0) %typed)
  call i32 @__builtin_IB_get_sampler(ptr addrspace(1) %handle)
  ret void
}
