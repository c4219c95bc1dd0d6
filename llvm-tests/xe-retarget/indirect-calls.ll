; An indirect call becomes a switch over the functions that it can reach.
; RUN: %lower 'xe-retarget<kernel=k_*>' %s | FileCheck %s --implicit-check-not=@never

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; CHECK: @table = {{.*}} inttoptr (i64 [[#DOUBLE:]] to {{.*}} inttoptr (i64 [[#SQUARE:]] to
@table = internal constant [2 x ptr] [ptr @double, ptr @square]
@vtable = internal constant { i64, ptr, ptr } { i64 0, ptr @never, ptr @merged }

; CHECK-LABEL: @k_table(
; CHECK: switch i32 {{.*}}, label %unknown [
; CHECK-NEXT: i32 [[#DOUBLE]], label
; CHECK-NEXT: i32 [[#SQUARE]], label
; CHECK-NEXT: ]
; CHECK: unknown:
; CHECK-NEXT: br label %stopped
define void @k_table(ptr %out, i64 %i) {
  %slot = getelementptr ptr, ptr @table, i64 %i
  %function = load ptr, ptr %slot
  %result = call i64 %function(i64 %i)
  store i64 %result, ptr %out
  store ptr @vtable, ptr %out
  ret void
}

; Only the functions at this offset of a vtable count. LLVM merges those that take a pointer with those that take i64.
; CHECK-LABEL: @k_method(
; CHECK: [[POINTER:%.*]] = inttoptr i64 %i to ptr addrspace(4)
; CHECK: call spir_func i64 @merged(ptr addrspace(4) [[POINTER]])
; CHECK-NOT: call {{.*}} @
define void @k_method(ptr %object, i64 %i) {
  %vtable = load ptr, ptr %object
  %slot = getelementptr i8, ptr %vtable, i64 16
  %method = load ptr, ptr %slot, !invariant.load !{}
  %result = call i64 %method(i64 %i)
  store i64 %result, ptr %object
  ret void
}

; CHECK-LABEL: @k_from_host(
; CHECK-NEXT: call spir_func addrspace(4) i64 %function(i64 1)
define void @k_from_host(ptr %function) {
  call i64 %function(i64 1)
  ret void
}

define internal i64 @double(i64 %x) {
  %y = add i64 %x, %x
  ret i64 %y
}

define internal i64 @square(i64 %x) {
  %y = mul i64 %x, %x
  ret i64 %y
}

define internal i64 @merged(ptr %x) {
  ret i64 7
}

declare i64 @never(i64)

!llvm.ident = !{!0}
!0 = !{!"rustc version 1.95.0"}
