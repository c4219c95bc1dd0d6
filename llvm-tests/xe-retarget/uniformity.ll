; Each kernel ends in a branch with a barrier on each side, which are joined if the condition may vary.
; RUN: %lower 'xe-retarget<kernel=k_*>' %s | FileCheck %s --implicit-check-not=joined: --implicit-check-not=warning

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@flag = internal global i1 undef, section ".local"

; Lanes leave the loop on different trips, though its counter is the same for all that are in it.
; CHECK-LABEL: @k_counter_after_a_varying_loop(
; CHECK: joined:
define void @k_counter_after_a_varying_loop() {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %done = icmp uge i64 %i, %id
  br i1 %done, label %after, label %loop
after:
  %odd = trunc i64 %i to i1
  br i1 %odd, label %one, label %other
one:
  call void @_Z7barrierj(i32 1)
  ret void
other:
  call void @_Z7barrierj(i32 1)
  ret void
}

; CHECK-LABEL: @k_private_memory(
; CHECK: joined:
define void @k_private_memory(i64 %n) {
  %flags = alloca [4 x i8]
  store i32 0, ptr %flags
  %id = call i64 @_Z12get_local_idj(i32 0)
  %own = getelementptr i8, ptr %flags, i64 %id
  store i1 true, ptr %own
  %asked = getelementptr i8, ptr %flags, i64 %n
  %set = load i1, ptr %asked
  br i1 %set, label %one, label %other
one:
  call void @_Z7barrierj(i32 1)
  ret void
other:
  call void @_Z7barrierj(i32 1)
  ret void
}

; CHECK-LABEL: @k_memory_being_written(
; CHECK: joined:
define void @k_memory_being_written() {
  %set = load i1, ptr @flag
  store i1 true, ptr @flag
  br i1 %set, label %one, label %other
one:
  call void @_Z7barrierj(i32 1)
  ret void
other:
  call void @_Z7barrierj(i32 1)
  ret void
}

; CHECK-LABEL: @k_memory_at_rest(
define void @k_memory_at_rest(ptr %out) {
  store i1 true, ptr @flag
  call void @_Z7barrierj(i32 1)
  %set = load i1, ptr @flag
  store i1 %set, ptr %out
  br i1 %set, label %one, label %other
one:
  call void @_Z7barrierj(i32 1)
  ret void
other:
  call void @_Z7barrierj(i32 1)
  ret void
}

; One side waits more often than the other, so all take the same.
; CHECK-LABEL: @k_unequal_sides(
define void @k_unequal_sides() {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %small = call i1 @is_small(i64 %id)
  br i1 %small, label %one, label %other
one:
  call void @_Z7barrierj(i32 1)
  br label %other
other:
  call void @_Z7barrierj(i32 1)
  ret void
}

; The first sub-group sums what the others left, on each trip.
; CHECK-LABEL: @k_one_sub_group(
define void @k_one_sub_group(i1 %again) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  %first = icmp ult i64 %id, 32
  br label %head
head:
  br i1 %first, label %sum, label %wait
sum:
  call i32 @_Z20sub_group_reduce_addj(i32 1)
  br label %wait
wait:
  call void @_Z7barrierj(i32 1)
  br i1 %again, label %head, label %done
done:
  ret void
}

; Another call's varying argument does not make this one's result vary.
; CHECK-LABEL: @k_uniform_result(
define void @k_uniform_result(i64 %n) {
  %small = call i1 @is_small(i64 %n)
  br i1 %small, label %one, label %other
one:
  call void @_Z7barrierj(i32 1)
  ret void
other:
  call void @_Z7barrierj(i32 1)
  ret void
}

; CHECK-LABEL: @k_through_calls(
define void @k_through_calls() {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %small = call i1 @is_small(i64 %id)
  call void @wait_on_a_side(i1 %small)
  ret void
}

; CHECK-LABEL: define {{.*}} @wait_on_a_side(
; CHECK: joined:
define internal void @wait_on_a_side(i1 %side) {
  br i1 %side, label %one, label %other
one:
  call void @_Z7barrierj(i32 1)
  ret void
other:
  call void @_Z7barrierj(i32 1)
  ret void
}

define internal i1 @is_small(i64 %x) {
  %small = icmp ult i64 %x, 8
  br i1 %small, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

; An inner loop that shares its header with the barrier's loop has to end before any lane waits.
; CHECK-LABEL: @k_merged_loops(
; CHECK: joined:
; CHECK: br i1 %{{.*}}, label %joined.start, label %joined.wait
define void @k_merged_loops(ptr %counter, i1 %again) {
entry:
  br label %head
head:
  %ticket = atomicrmw add ptr %counter, i32 1 monotonic
  %retry = trunc i32 %ticket to i1
  br i1 %retry, label %head, label %wait
wait:
  call void @_Z7barrierj(i32 1)
  br i1 %again, label %head, label %done
done:
  ret void
}

declare void @_Z7barrierj(i32)
declare i64 @_Z12get_local_idj(i32)
declare i32 @_Z20sub_group_reduce_addj(i32)
