; RUN: %lower xe-check %s
; RUN: %refuse 'xe-check<portable>' %s | FileCheck %s --implicit-check-not=error:

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

declare spir_func i32 @_Z17sub_group_shuffleij(i32, i32)
declare spir_func i32 @_Z23intel_sub_group_shuffleij(i32, i32)
declare spir_func i32 @_Z11bit_reversej(i32)
declare spir_func i32 @__builtin_IB_get_local_id_x()
declare void @llvm.genx.GenISA.threadgroupbarrier()

define spir_kernel void @k() {
  call spir_func i32 @_Z17sub_group_shuffleij(i32 1, i32 0)
; CHECK: error: `intel_sub_group_shuffle(int, unsigned int)` needs the extension SPV_INTEL_subgroups
  call spir_func i32 @_Z23intel_sub_group_shuffleij(i32 1, i32 0)
; CHECK: error: {{.*}} needs the extension SPV_KHR_bit_instructions
  call spir_func i32 @_Z11bit_reversej(i32 1)
; CHECK: error: `__builtin_IB_get_local_id_x` is Intel's own
  call spir_func i32 @__builtin_IB_get_local_id_x()
; CHECK: error: `llvm.genx.GenISA.threadgroupbarrier` is Intel's own
  call void @llvm.genx.GenISA.threadgroupbarrier()
  ret void
}
