; Multiplies two matrices, and sets each work-item's last element. The test spells out the three types of matrix.
target triple = "spirv64"
%wrapper = type { $C }
declare spir_func $B @_Z32__spirv_CooperativeMatrixLoadKHRIU3AS1DF16_Lm16EEPT_iii(ptr addrspace(1), i32, i64, i32)
declare spir_func $A @_Z32__spirv_CooperativeMatrixLoadKHRIU3AS1DF16_Lm8EEPT_iii(ptr addrspace(1), i32, i64, i32)
declare spir_func $C @_Z26__spirv_CompositeConstructf(float)
declare spir_func $C @_Z34__spirv_CooperativeMatrixMulAddKHRIfEv($A, $B, $C, i64)
declare spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRIfEv(ptr addrspace(1), $C, i32, i64, i32)
declare spir_func ptr addrspace(4) @_Z19__spirv_AccessChainIfEv(ptr addrspace(4), i64)
declare spir_func i64 @_Z34__spirv_CooperativeMatrixLengthKHRIfEv($C)
define spir_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) !intel_reqd_sub_group_size !{i32 16} {
  %slot = alloca %wrapper
  %ma = call spir_func $A @_Z32__spirv_CooperativeMatrixLoadKHRIU3AS1DF16_Lm8EEPT_iii(ptr addrspace(1) %a, i32 0, i64 16, i32 0)
  %mb = call spir_func $B @_Z32__spirv_CooperativeMatrixLoadKHRIU3AS1DF16_Lm16EEPT_iii(ptr addrspace(1) %b, i32 0, i64 16, i32 0)
  %zero = call spir_func $C @_Z26__spirv_CompositeConstructf(float 0.0)
  %mc = call spir_func $C @_Z34__spirv_CooperativeMatrixMulAddKHRIfEv($A %ma, $B %mb, $C %zero, i64 0)
  store $C %mc, ptr %slot
  %length = call spir_func i64 @_Z34__spirv_CooperativeMatrixLengthKHRIfEv($C %mc)
  %last = sub i64 %length, 1
  %generic = addrspacecast ptr %slot to ptr addrspace(4)
  %element = call spir_func ptr addrspace(4) @_Z19__spirv_AccessChainIfEv(ptr addrspace(4) %generic, i64 %last)
  store float 1.0, ptr addrspace(4) %element
  %md = load $C, ptr %slot
  call spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRIfEv(ptr addrspace(1) %c, $C %md, i32 0, i64 16, i32 0)
  ret void
}
