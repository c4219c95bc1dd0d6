; SYMPTOM: wrong 0 1 -> 0 8
; WORK-ITEMS: 2
; PrivateMemoryResolution splits the load into two PredicatedLoads. The uniform one runs if `.any` lane has the
; predicate, whether that lane is on or not. The ptrtoint of %slot keeps private memory out of scratch space.
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %slot = alloca [3 x i64]
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i32, ptr addrspace(1) %out, i64 %id
  %wanted = load i32, ptr addrspace(1) %own
  %is_some = icmp ne i32 %wanted, 0
  %option = select i1 %is_some, ptr %slot, ptr null
  %third = getelementptr inbounds i8, ptr %slot, i64 8
  %value = add i32 %wanted, 7
  store volatile i32 %value, ptr %third
  %number = ptrtoint ptr %slot to i64
  %last = getelementptr inbounds i8, ptr %slot, i64 16
  store volatile i64 %number, ptr %last
  %generic = addrspacecast ptr %option to ptr addrspace(4)
  %address = ptrtoint ptr addrspace(4) %generic to i64
  %is_null = icmp eq i64 %address, 0
  br i1 %is_null, label %end, label %some

some:
  %field = getelementptr inbounds i8, ptr %option, i64 8
  %loaded = load i32, ptr %field
  store i32 %loaded, ptr addrspace(1) %own
  br label %end

end:
  ret void
}

declare spir_func i64 @_Z12get_local_idj(i32)
