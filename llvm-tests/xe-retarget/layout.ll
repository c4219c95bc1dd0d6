; x86-64 aligns i128 to 16 bytes and the device to 8, yet no field moves.
; RUN: %lower 'xe-retarget<kernel=k>' %s | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%Wide = type { i8, i128, i16 }

; CHECK: @table = addrspace(1) global [2 x <{ i8, [15 x i8], i128, [0 x i8], i16, [14 x i8] }>]
; CHECK-SAME: i8 1, [15 x i8] zeroinitializer, i128 2, {{.*}} i16 3, {{.*}} align 16
@table = global [2 x %Wide] [%Wide { i8 1, i128 2, i16 3 }, %Wide zeroinitializer]

; CHECK: ptr byval(<{ i8, [15 x i8], i128, [0 x i8], i16, [14 x i8] }>) align 16 %value
define void @k(ptr %p, i64 %i, ptr byval(%Wide) %value) {
; CHECK: alloca <{ i8, [15 x i8], i128, [0 x i8], i16, [14 x i8] }>, align 16
  %slot = alloca %Wide
; CHECK: [[FIELD:%.*]] = getelementptr i8, ptr addrspace(4) %p, i64 32
; CHECK: %field = getelementptr [48 x i8], ptr addrspace(4) [[FIELD]], i64 %i
  %field = getelementptr %Wide, ptr %p, i64 %i, i32 2
; CHECK: store i16 7, {{.*}} @table {{.*}} i64 80)
  store i16 7, ptr getelementptr ([2 x %Wide], ptr @table, i64 0, i64 1, i32 2)
; CHECK: load i8, ptr addrspace(4) %field, align 16
; CHECK: [[SECOND:%.*]] = getelementptr i8, ptr addrspace(4) %field, i64 16
; CHECK: load i128, ptr addrspace(4) [[SECOND]], align 16
  %whole = load %Wide, ptr %field
  store %Wide %whole, ptr %slot
; A type that keeps its shape stays.
; CHECK: getelementptr { i32, i64 }
  %plain = getelementptr { i32, i64 }, ptr %p, i64 %i, i32 1
  ret void
}
