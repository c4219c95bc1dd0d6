; RUN: %lower igc-resolve-atomics %s | FileCheck %s --implicit-check-not=__builtin_IB

target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: @global_integers(
; CHECK-NEXT: %add = call i32 @llvm.genx.GenISA.intatomicrawA64.i32.p1.p1(ptr addrspace(1) %p, ptr addrspace(1) %p, i32 %v, i32 0)
; CHECK-NEXT: %imin = call {{.*}} i32 %v, i32 11)
; CHECK-NEXT: %imax = call {{.*}} i32 %v, i32 12)
; CHECK-NEXT: %umax = call {{.*}} i32 %v, i32 13)
; CHECK-NEXT: %umin = call {{.*}} i32 %v, i32 14)
; CHECK-NEXT: %dec = call i64 @llvm.genx.GenISA.intatomicrawA64.i64.p1.p1({{.*}}, i64 0, i32 28)
; CHECK-NEXT: %swap = call i32 @llvm.genx.GenISA.icmpxchgatomicrawA64.i32.p1.p1({{.*}}, i32 %v, i32 %add)
; CHECK-NEXT: %brain = call i16 @llvm.genx.GenISA.intatomicrawA64.i16.p1.p1({{.*}}, i16 1, i32 44)
define void @global_integers(ptr addrspace(1) %p, i32 %v) {
  %add = call i32 @__builtin_IB_atomic_add_global_i32(ptr addrspace(1) %p, i32 %v)
  %imin = call i32 @__builtin_IB_atomic_min_global_i32(ptr addrspace(1) %p, i32 %v)
  %imax = call i32 @__builtin_IB_atomic_max_global_i32(ptr addrspace(1) %p, i32 %v)
  %umax = call i32 @__builtin_IB_atomic_max_global_u32(ptr addrspace(1) %p, i32 %v)
  %umin = call i32 @__builtin_IB_atomic_min_global_u32(ptr addrspace(1) %p, i32 %v)
  %dec = call i64 @__builtin_IB_atomic_dec_global_i64(ptr addrspace(1) %p)
  %swap = call i32 @__builtin_IB_atomic_cmpxchg_global_i32(ptr addrspace(1) %p, i32 %v, i32 %add)
  %brain = call i16 @__builtin_IB_atomic_add_global_bf16(ptr addrspace(1) %p, i16 1)
  ret void
}

; CHECK-LABEL: @floats(
; CHECK-NEXT: call double @llvm.genx.GenISA.floatatomicrawA64.f64.p1.p1({{.*}}, double %d, i32 21)
; CHECK-NEXT: call float @llvm.genx.GenISA.fcmpxchgatomicrawA64.f32.p1.p1({{.*}}, float %f, float 0.0
; CHECK: call half @llvm.genx.GenISA.floatatomicraw.f16.p3.i32({{.*}}, half %h, i32 17)
define void @floats(ptr addrspace(1) %p, ptr addrspace(3) %l, double %d, float %f, half %h) {
  call double @__builtin_IB_atomic_add_global_f64(ptr addrspace(1) %p, double %d)
  call float @__builtin_IB_atomic_cmpxchg_global_f32(ptr addrspace(1) %p, float %f, float 0.0)
  call half @__builtin_IB_atomic_max_local_f16(ptr addrspace(3) %l, half %h)
  ret void
}

; CHECK-LABEL: @local_addresses(
; CHECK-NEXT: %PtrDstToInt = ptrtoint ptr addrspace(3) %p to i32, !dbg [[PLACE:![0-9]+]]
; CHECK-NEXT: %wide = call i64 @llvm.genx.GenISA.icmpxchgatomicraw.i64.p3.i32(ptr addrspace(3) %p, i32 %PtrDstToInt, i64 1, i64 2), !dbg [[PLACE]]
; CHECK-NEXT: %made = inttoptr
; CHECK-NEXT: %inc = call i32 @llvm.genx.GenISA.intatomicraw.i32.p3.i32(ptr addrspace(3) %made, i32 %offset, i32 0, i32 2){{$}}
define void @local_addresses(ptr addrspace(3) %p, i32 %offset) !dbg !3 {
  %wide = call i64 @__builtin_IB_atomic_cmpxchg_local_i64(ptr addrspace(3) %p, i64 1, i64 2), !dbg !4
  %made = inttoptr i32 %offset to ptr addrspace(3)
  %inc = call i32 @__builtin_IB_atomic_inc_local_i32(ptr addrspace(3) %made)
  ret void
}

declare i32 @__builtin_IB_atomic_add_global_i32(ptr addrspace(1), i32)
declare i32 @__builtin_IB_atomic_min_global_i32(ptr addrspace(1), i32)
declare i32 @__builtin_IB_atomic_max_global_i32(ptr addrspace(1), i32)
declare i32 @__builtin_IB_atomic_max_global_u32(ptr addrspace(1), i32)
declare i32 @__builtin_IB_atomic_min_global_u32(ptr addrspace(1), i32)
declare i64 @__builtin_IB_atomic_dec_global_i64(ptr addrspace(1))
declare i32 @__builtin_IB_atomic_cmpxchg_global_i32(ptr addrspace(1), i32, i32)
declare i16 @__builtin_IB_atomic_add_global_bf16(ptr addrspace(1), i16)
declare double @__builtin_IB_atomic_add_global_f64(ptr addrspace(1), double)
declare float @__builtin_IB_atomic_cmpxchg_global_f32(ptr addrspace(1), float, float)
declare half @__builtin_IB_atomic_max_local_f16(ptr addrspace(3), half)
declare i64 @__builtin_IB_atomic_cmpxchg_local_i64(ptr addrspace(3), i64, i64)
declare i32 @__builtin_IB_atomic_inc_local_i32(ptr addrspace(3))

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "k.cl", directory: "")
!3 = distinct !DISubprogram(name: "local_addresses", file: !2, unit: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 3, scope: !3)
