; Barriers and their callers become convergent, and copies of one barrier become one again.
; RUN: %lower 'xe-retarget<kernel=k_*>' %s | FileCheck %s --implicit-check-not=noalias --implicit-check-not='warning: work-items of'

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; CHECK: warning: parameter `out` is `noalias`
; CHECK: help: reach memory
; CHECK: warning: work-items of one group may reach different barriers here
; CHECK-NEXT: in kernel `k_recursive`

; CHECK: define spir_kernel void @k_copied({{.*}}) [[CONVERGENT:#[0-9]+]]
; CHECK: joined:
; CHECK: call spir_func void @_Z7barrierj(i32 1)
; CHECK-NEXT: switch
; CHECK-NOT: @_Z7barrierj
define void @k_copied(ptr noalias %out) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %first = icmp eq i64 %id, 0
  br i1 %first, label %writes, label %waits
writes:
  %value = load i32, ptr %out
  call void @_Z7barrierj(i32 1)
  store i32 %value, ptr %out
  ret void
waits:
  call void @_Z7barrierj(i32 1)
  ret void
}

; CHECK: define spir_kernel void @k_uniform({{.*}}) [[CONVERGENT]]
; CHECK-COUNT-2: call spir_func void @wait()
define void @k_uniform(i1 %same_for_all) {
  br i1 %same_for_all, label %one, label %other
one:
  call void @wait()
  ret void
other:
  call void @wait()
  ret void
}

; One copy has the helper inlined.
; CHECK: define spir_kernel void @k_unlike(
; CHECK: call spir_func void @_Z7barrierj(i32 3)
; CHECK-NOT: call
define void @k_unlike() {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %first = icmp eq i64 %id, 0
  br i1 %first, label %one, label %other
one:
  call void @wait()
  ret void
other:
  call void @_Z7barrierj(i32 2)
  ret void
}

; CHECK: define spir_kernel void @k_recursive(
define void @k_recursive(i1 %deeper) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %first = icmp eq i64 %id, 0
  br i1 %first, label %one, label %other
one:
  call void @nest(i1 %deeper)
  ret void
other:
  call void @nest(i1 false)
  ret void
}

define internal void @nest(i1 %deeper) {
  call void @_Z7barrierj(i32 1)
  br i1 %deeper, label %again, label %done
again:
  call void @nest(i1 false)
  br label %done
done:
  ret void
}

; CHECK: define internal spir_func void @wait() [[CONVERGENT]]
define internal void @wait() {
  call void @_Z7barrierj(i32 1)
  ret void
}

; CHECK: declare spir_func void @_Z7barrierj(i32) [[CONVERGENT]]
; CHECK: attributes [[CONVERGENT]] = { convergent }
declare void @_Z7barrierj(i32)
declare i64 @_Z12get_local_idj(i32)
