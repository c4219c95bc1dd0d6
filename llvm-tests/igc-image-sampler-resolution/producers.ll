; RUN: %lower igc-image-sampler-resolution %s | FileCheck %s --check-prefixes=CHECK,BOUND
; RUN: %lower 'igc-image-sampler-resolution<bindless-images>' %s | FileCheck %s --check-prefixes=CHECK,BINDLESS

target triple = "spirv64-unknown-unknown"

declare i64 @__builtin_IB_get_image(ptr addrspace(1))
declare i64 @__builtin_IB_get_sampler(ptr addrspace(1))
declare ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1), ptr addrspace(2))
declare ptr addrspace(1) @_Z21__spirv_VmeImageINTELPU3AS1vPU3AS2v(ptr addrspace(1), ptr addrspace(2))
declare ptr addrspace(1) @__builtin_spirv_OpSampledImage_p1_p2(ptr addrspace(1), ptr addrspace(2))
declare ptr addrspace(2) @__translate_sampler_initializer(i32)
declare ptr addrspace(2) @__bindless_sampler_initializer(i32)
declare void @use(i64, i64)

; CHECK-LABEL: @sampler_argument(
; CHECK-NEXT: %i = ptrtoint ptr addrspace(1) %image to i64, !dbg
; BOUND-NEXT: %s = ptrtoint ptr addrspace(2) %sampler to i64
; BINDLESS-NEXT: [[OFFSET:%.*]] = ptrtoint ptr addrspace(2) %sampler to i64
; BINDLESS-NEXT: %s = or i64 [[OFFSET]], 1
; CHECK-NEXT: call void @use(i64 %i, i64 %s)
define void @sampler_argument(ptr addrspace(1) %image, ptr addrspace(2) %sampler) !dbg !3 {
  %pair = call ptr addrspace(1) @_Z21__spirv_VmeImageINTELPU3AS1vPU3AS2v(ptr addrspace(1) %image, ptr addrspace(2) %sampler)
  %there = addrspacecast ptr addrspace(1) %pair to ptr addrspace(4)
  %back = addrspacecast ptr addrspace(4) %there to ptr addrspace(1)
  %i = call i64 @__builtin_IB_get_image(ptr addrspace(1) %back), !dbg !4
  %s = call i64 @__builtin_IB_get_sampler(ptr addrspace(1) %back)
  call void @use(i64 %i, i64 %s)
  ret void
}

; CHECK-LABEL: @inline_sampler(
; CHECK-NOT: SampledImage
; CHECK: ret i64 16
define i64 @inline_sampler(ptr addrspace(1) %image) {
  %sampler = call ptr addrspace(2) @__translate_sampler_initializer(i32 16)
  %pair = call ptr addrspace(1) @__builtin_spirv_OpSampledImage_p1_p2(ptr addrspace(1) %image, ptr addrspace(2) %sampler)
  %s = call i64 @__builtin_IB_get_sampler(ptr addrspace(1) %pair)
  ret i64 %s
}

; CHECK-LABEL: @samplers_from_other_calls(
; CHECK: ptrtoint ptr addrspace(2) %bindless to i64
; BINDLESS-NEXT: or i64 {{.*}}, 1
; CHECK: ptrtoint ptr addrspace(2) %indirect to i64
define void @samplers_from_other_calls(ptr addrspace(1) %image, ptr %make) {
  %bindless = call ptr addrspace(2) @__bindless_sampler_initializer(i32 16)
  %indirect = call ptr addrspace(2) %make()
  %first = call ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1) %image, ptr addrspace(2) %bindless)
  %second = call ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1) %image, ptr addrspace(2) %indirect)
  %a = call i64 @__builtin_IB_get_sampler(ptr addrspace(1) %first)
  %b = call i64 @__builtin_IB_get_sampler(ptr addrspace(1) %second)
  call void @use(i64 %a, i64 %b)
  ret void
}

; CHECK-LABEL: @producer_with_another_user(
; CHECK-NEXT: %pair = call ptr addrspace(1) @__spirv_SampledImage(
; CHECK-NEXT: store ptr addrspace(1) %pair, ptr %out
; CHECK-NEXT: %i = ptrtoint ptr addrspace(1) %image to i64
define i64 @producer_with_another_user(ptr addrspace(1) %image, ptr addrspace(2) %sampler, ptr %out) {
  %pair = call ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1) %image, ptr addrspace(2) %sampler)
  store ptr addrspace(1) %pair, ptr %out
  %i = call i64 @__builtin_IB_get_image(ptr addrspace(1) %pair)
  ret i64 %i
}

; CHECK-LABEL: @cycle_of_merges(
; CHECK-NOT: SampledImage
; CHECK: [[A:%.*]] = ptrtoint ptr addrspace(1) %a to i64
; CHECK: loop:
; CHECK-NEXT: [[IMAGE:%.*]] = phi i64 [ [[A]], %entry ], [ %i, %loop ]
; CHECK-NEXT: [[SAMPLER:%.*]] = phi i64 [ 16, %entry ], [ %s, %loop ]
; CHECK-NEXT: [[B:%.*]] = ptrtoint ptr addrspace(1) %b to i64
; CHECK-NEXT: %i = select i1 %c, i64 [[IMAGE]], i64 [[B]]
; CHECK-NEXT: %s = select i1 %c, i64 [[SAMPLER]], i64 17
; CHECK-NEXT: call void @use(i64 %i, i64 %s)
define void @cycle_of_merges(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) {
entry:
  %nearest = call ptr addrspace(2) @__translate_sampler_initializer(i32 16)
  %normalised = call ptr addrspace(2) @__translate_sampler_initializer(i32 17)
  %first = call ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1) %a, ptr addrspace(2) %nearest)
  %second = call ptr addrspace(1) @__spirv_SampledImage(ptr addrspace(1) %b, ptr addrspace(2) %normalised)
  br label %loop
loop:
  %current = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %next = select i1 %c, ptr addrspace(1) %current, ptr addrspace(1) %second
  %i = call i64 @__builtin_IB_get_image(ptr addrspace(1) %next)
  %s = call i64 @__builtin_IB_get_sampler(ptr addrspace(1) %next)
  call void @use(i64 %i, i64 %s)
  br label %loop
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "k.cl", directory: "")
!3 = distinct !DISubprogram(name: "sampler_argument", file: !2, unit: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 3, scope: !3)
