; The pipeline brings producer and getter together. Alone, the pass sees no producer.
; RUN: %lower xelower %s | FileCheck %s --implicit-check-not=SampledImage
; RUN: %refuse igc-image-sampler-resolution %s | FileCheck %s --check-prefix=ALONE

target triple = "spirv64-unknown-unknown"

declare i64 @__builtin_IB_get_sampler(ptr addrspace(1))
declare ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1), ptr addrspace(2))

; ALONE: bindless mode is off
define spir_func i64 @sampler_of(ptr %slot) noinline {
  %pair = load ptr addrspace(1), ptr %slot
  %s = call i64 @__builtin_IB_get_sampler(ptr addrspace(1) %pair)
  ret i64 %s
}

; CHECK: [[BITS:%.*]] = ptrtoint ptr addrspace(2) %sampler to i64
; CHECK: store i64 [[BITS]], ptr addrspace(1) %out
define spir_kernel void @k(ptr addrspace(1) %image, ptr addrspace(2) %sampler, ptr addrspace(1) %out) {
  %slot = alloca ptr addrspace(1)
  %pair = call ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1) %image, ptr addrspace(2) %sampler)
  store ptr addrspace(1) %pair, ptr %slot
  %s = call spir_func i64 @sampler_of(ptr %slot)
  store i64 %s, ptr addrspace(1) %out
  ret void
}
