; Work and release are inside the loop, between fences, and the exit test is volatile.
; RUN: %lower 'xe-lower-atomics<device=dg2;explain>' %s | FileCheck %s
; RUN: %lower 'xe-lower-atomics<device=pvc>' %s | FileCheck %s --check-prefix=PVC --implicit-check-not=lock

target triple = "spirv64-unknown-unknown"

; CHECK: in `f`: atomicrmw add on i64 in local memory: lock (the device has no 64-bit atomic in local memory)
; CHECK: loop:
; CHECK-NEXT: cmpxchg_local_i32(ptr addrspace(3) [[LOCK:%[0-9]+]], i32 0, i32 1)
; CHECK: if.then:
; CHECK-NEXT: MemoryBarrierii(i32 2, i32 258)
; CHECK-NEXT: load volatile i64
; CHECK-NEXT: add i64
; CHECK-NEXT: store volatile i64
; CHECK-NEXT: store volatile i32 1, ptr %lock.done
; CHECK-NEXT: MemoryBarrierii(i32 2, i32 260)
; CHECK-NEXT: xchg_local_i32(ptr addrspace(3) [[LOCK]], i32 0)
; CHECK: load volatile i32, ptr %lock.done
; CHECK: br i1 {{.*}}, label %loop.end, label %loop
; PVC: cmpxchg_local_i64
define i64 @f(ptr addrspace(3) %p) {
  %old = atomicrmw add ptr addrspace(3) %p, i64 1 monotonic
  ret i64 %old
}
