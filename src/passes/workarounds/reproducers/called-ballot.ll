; SYMPTOM: wrong 0 -> 4
; WORK-ITEMS: 5
; emitBallotUniform takes the lanes that were dispatched, unless its own function has a varying branch.
target triple = "spirv64"

define internal spir_func void @vote(ptr addrspace(1) %out) convergent noinline {
  %words = call spir_func <4 x i32> @_Z16sub_group_balloti(i32 1)
  %lanes = extractelement <4 x i32> %words, i32 0
  store i32 %lanes, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) convergent {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %is_third = icmp eq i64 %id, 2
  br i1 %is_third, label %third, label %end
third:
  call spir_func void @vote(ptr addrspace(1) %out)
  br label %end
end:
  ret void
}

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func <4 x i32> @_Z16sub_group_balloti(i32) convergent
