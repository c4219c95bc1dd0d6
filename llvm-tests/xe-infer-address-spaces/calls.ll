; RUN: %lower xe-infer-address-spaces %s > %t.ll
; RUN: FileCheck %s < %t.ll

target triple = "spirv64-unknown-unknown"

@address_taken = addrspace(1) global ptr @pinned

; CHECK-DAG: define internal ptr addrspace(1) @walk.xe.global(ptr addrspace(1) %p, i32 %n)
; CHECK-DAG: define internal ptr addrspace(3) @walk.xe.local(ptr addrspace(3) %p, i32 %n)
; CHECK-DAG: %end = call ptr addrspace(3) @walk.xe.local(ptr addrspace(3) %next,
define internal ptr addrspace(4) @walk(ptr addrspace(4) %p, i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %stop, label %go
stop:
  ret ptr addrspace(4) %p
go:
  %next = getelementptr i32, ptr addrspace(4) %p, i64 1
  %less = sub i32 %n, 1
  %end = call ptr addrspace(4) @walk(ptr addrspace(4) %next, i32 %less)
  ret ptr addrspace(4) %end
}

; CHECK-DAG: define void @exported(ptr addrspace(4) %p)
; CHECK-DAG: define internal void @exported.xe.local(ptr addrspace(3) %p)
define void @exported(ptr addrspace(4) %p) {
  store i32 1, ptr addrspace(4) %p
  ret void
}

; CHECK-DAG: define internal void @pinned(ptr addrspace(4) %p)
; CHECK-DAG: define internal void @pinned.xe.global(ptr addrspace(1) %p)
define internal void @pinned(ptr addrspace(4) %p) {
  store i32 2, ptr addrspace(4) %p
  ret void
}

; Another module may define this one differently, and a `byval` parameter points to a private copy.
; CHECK-DAG: call void @replaceable(ptr addrspace(4)
; CHECK-DAG: define internal void @copies(ptr addrspace(4) byval(i32) %p)
define weak void @replaceable(ptr addrspace(4) %p) {
  ret void
}

define internal void @copies(ptr addrspace(4) byval(i32) %p) {
  store i32 3, ptr addrspace(4) %p
  ret void
}

; CHECK-DAG: store i32 4, ptr addrspace(1) %in_buffer
; CHECK-DAG: call void @exported.xe.local(ptr addrspace(3) %in_local)
define spir_kernel void @k(ptr addrspace(1) %buffer, ptr addrspace(3) %local, i32 %n) {
  %g = addrspacecast ptr addrspace(1) %buffer to ptr addrspace(4)
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %in_buffer = call ptr addrspace(4) @walk(ptr addrspace(4) %g, i32 %n)
  %in_local = call ptr addrspace(4) @walk(ptr addrspace(4) %l, i32 %n)
  store i32 4, ptr addrspace(4) %in_buffer
  call void @exported(ptr addrspace(4) %in_local)
  call void @pinned(ptr addrspace(4) %g)
  call void @replaceable(ptr addrspace(4) %g)
  call void @copies(ptr addrspace(4) byval(i32) %g)
  ret void
}
