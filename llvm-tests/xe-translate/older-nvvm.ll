; As MLIR and older versions of clang write it: annotations, older names, and a shared array that is defined as empty.
; RUN: %lower xelower %s | FileCheck %s
; RUN: %xelower %s --check --report - | FileCheck --check-prefix REPORT %s

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: @__dynamic_shmem__0
@__dynamic_shmem__0 = internal addrspace(3) global [0 x i8] undef, align 32
@question = private constant [11 x i8] c"__CUDA_FTZ\00"

; CHECK: define spir_kernel void @k(ptr addrspace(1) %data, ptr addrspace(3) align 32 "xelower-dynamic-shared" %dynamic_shared)
; CHECK: call spir_func noundef i64 @_Z12get_local_idj(i32 1)
; CHECK: store i32 %{{.*}}, ptr addrspace(3)
; CHECK: call spir_func void @_Z22__spirv_ControlBarrieriii(i32 2, i32 2, i32 784)
; CHECK: load i32, ptr addrspace(3) %dynamic_shared
; CHECK-NOT: asm
; REPORT: "kind": "local",
; REPORT: "dynamic_shared": true
; REPORT: "work_group_size": [
; REPORT-NEXT: 1,
; REPORT-NEXT: 64,
; REPORT-NOT: sub_group_size
define void @k(ptr %data) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %value = call i32 @llvm.nvvm.ldg.global.i.i32.p0(ptr %data, i32 4)
  %own = getelementptr i32, ptr addrspace(3) @__dynamic_shmem__0, i32 %id
  store i32 %value, ptr addrspace(3) %own
  call void @llvm.nvvm.barrier0()
  %first = load i32, ptr addrspace(3) @__dynamic_shmem__0
  store i32 %first, ptr %data
  %answer = call i32 @__nvvm_reflect(ptr @question)
  %flushes = icmp ne i32 %answer, 0
  br i1 %flushes, label %other, label %end
other:
  call void asm sideeffect "pmevent 1;", ""()
  br label %end
end:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.y()
declare i32 @llvm.nvvm.ldg.global.i.i32.p0(ptr, i32)
declare void @llvm.nvvm.barrier0()
declare i32 @__nvvm_reflect(ptr)

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @k, !"kernel", i32 1}
!1 = !{ptr @k, !"reqntidy", i32 64}
