; Code with none of the shapes that IGC gets wrong pays for no workaround.
; RUN: %lower 'xelower<O0>' %s | FileCheck %s --implicit-check-not=get_num_groups --implicit-check-not=get_group_id

target triple = "spirv64"

; CHECK: @table = {{.*}} constant [8 x i32]
@table = internal addrspace(2) constant [8 x i32] [i32 4, i32 3, i32 5, i32 1, i32 8, i32 6, i32 9, i32 2]

; CHECK: alloca [8 x i32]
; CHECK: sdiv i32
define spir_kernel void @k(ptr addrspace(1) %out, i64 %count, i32 %divisor) {
entry:
  %array = alloca [8 x i32]
  br label %loop

loop:
  %trip = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = and i64 %trip, 7
  %entry.address = getelementptr inbounds i32, ptr addrspace(2) @table, i64 %index
  %value = load i32, ptr addrspace(2) %entry.address
  %is_large = icmp sgt i32 %value, 4
  br i1 %is_large, label %write, label %latch

write:
  %element = getelementptr inbounds i32, ptr %array, i64 %index
  store i32 %value, ptr %element
  br label %latch

latch:
  %next = add i64 %trip, 1
  %is_done = icmp eq i64 %next, %count
  br i1 %is_done, label %end, label %loop

end:
  %first = load i32, ptr %array
  %quotient = sdiv i32 %first, %divisor
  store i32 %quotient, ptr addrspace(1) %out
  ret void
}
