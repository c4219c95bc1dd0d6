; SYMPTOM: wrong 0 0 -> 64 63
; WORK-ITEMS: 64
; DEVICE: dg2
; EmitPass::DecideInstanceAndSlice names threadgroupbarrier, but not its _signal and _wait.
target triple = "spirv64"

@tile = internal addrspace(3) global [64 x i32] undef

define spir_kernel void @k(ptr addrspace(1) %out) !intel_reqd_sub_group_size !{i32 32} {
entry:
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %narrow = trunc i64 %id to i32
  %number = add i32 %narrow, 1
  %own = getelementptr [64 x i32], ptr addrspace(3) @tile, i64 0, i64 %id
  store i32 %number, ptr addrspace(3) %own
  call spir_func void @_Z33__spirv_ControlBarrierArriveINTELiii(i32 2, i32 2, i32 260)
  call spir_func void @_Z31__spirv_ControlBarrierWaitINTELiii(i32 2, i32 2, i32 258)
  %writes = icmp ult i64 %id, 2
  br i1 %writes, label %write, label %end

write:
  %opposite = sub i64 63, %id
  %other = getelementptr [64 x i32], ptr addrspace(3) @tile, i64 0, i64 %opposite
  %value = load i32, ptr addrspace(3) %other
  %result = getelementptr i32, ptr addrspace(1) %out, i64 %id
  store i32 %value, ptr addrspace(1) %result
  br label %end

end:
  ret void
}

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z33__spirv_ControlBarrierArriveINTELiii(i32, i32, i32) convergent
declare spir_func void @_Z31__spirv_ControlBarrierWaitINTELiii(i32, i32, i32) convergent
