; A stop returns through every caller, and its message is dropped.
; RUN: %lower 'xe-retarget<kernel=k>' %s | FileCheck %s --implicit-check-not=fmt --implicit-check-not=noreturn
; RUN: %lower 'xe-retarget<kernel=k;panic-status>' %s | FileCheck %s --check-prefix=STATUS
; RUN: %lower 'xelower<kernel=k;export=checked>' %s | FileCheck %s --check-prefix=EXPORT

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@file = private constant [5 x i8] c"k.rs\00"
@location = private constant <{ ptr, [16 x i8] }> <{ ptr @file, [16 x i8] c"\04\00\00\00\00\00\00\00\2A\00\00\00\05\00\00\00" }>

; CHECK-LABEL: define spir_kernel void @k(
; CHECK: store i32 0, ptr %stop
; CHECK: call spir_func i32 @checked.xe.stoppable(i32 %n, ptr %stop)
; CHECK-NEXT: [[SITE:%.*]] = load i32, ptr %stop
; CHECK-NEXT: [[STOPPED:%.*]] = icmp ne i32 [[SITE]], 0
; CHECK-NEXT: br i1 [[STOPPED]], label %stopped, label %running
; CHECK: stopped:
; CHECK-NEXT: ret void
; STATUS: define spir_kernel void @k({{.*}}, ptr addrspace(1) "xelower-panic-status" %panic_status)
; STATUS: cmpxchg ptr addrspace(1) %panic_status, i32 0, i32 1
define void @k(ptr %out, i32 %n) personality ptr @rust_eh_personality {
  %value = invoke i32 @checked(i32 %n) to label %returned unwind label %cleanup
returned:
  store i32 %value, ptr %out
  call void @give_up(ptr %out)
  unreachable
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

; CHECK-LABEL: define internal spir_func i32 @checked.xe.stoppable(i32 %n, ptr %stop)
; CHECK: ret i32 0
; CHECK-LABEL: define spir_func i32 @checked(i32 %0)
; STATUS: store i32 42,
; EXPORT: warning: this exported function can panic or trap
define noundef range(i32 1, 0) i32 @checked(i32 %n) willreturn {
  %arguments = alloca [16 x i8]
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %bad, label %good
bad:
  store ptr @_ZN4core3fmt7Display3fmt17h0123456789abcdefE, ptr %arguments
  call void @_ZN4core9panicking9panic_fmt17h0123456789abcdefE(ptr %arguments, ptr @location)
  unreachable
good:
  ret i32 %n
}

; The user's own function keeps its effects.
; CHECK-LABEL: define internal spir_func void @give_up(
; CHECK-NEXT: store i32 -1, ptr addrspace(4) %out
define internal void @give_up(ptr %out) noreturn {
  store i32 -1, ptr %out
  call void @abort()
  unreachable
}

declare void @abort() noreturn
declare void @_ZN4core9panicking9panic_fmt17h0123456789abcdefE(ptr, ptr) noreturn
declare i1 @_ZN4core3fmt7Display3fmt17h0123456789abcdefE(ptr, ptr)
declare i32 @rust_eh_personality(i32, i32, i64, ptr, ptr)
