; RUN: %lower xe-retarget %s | FileCheck %s --implicit-check-not=warning

target triple = "spirv64-unknown-unknown"

; CHECK: warning: a work-item that stops here misses a barrier
; CHECK-NEXT: in kernel `before`
define spir_kernel void @before(i1 %bad) {
  br i1 %bad, label %stop, label %go
stop:
  call void @llvm.trap()
  unreachable
go:
  call spir_func void @_Z7barrierj(i32 1)
  ret void
}

; CHECK: warning: a work-item that stops here misses a barrier
; CHECK-NEXT: in kernel `through_calls`
define spir_kernel void @through_calls(i1 %bad) {
  call spir_func void @check(i1 %bad)
  call spir_func void @wait()
  ret void
}

define spir_kernel void @after(i1 %bad) {
  call spir_func void @wait()
  call spir_func void @check(i1 %bad)
  ret void
}

define internal spir_func void @check(i1 %bad) {
  br i1 %bad, label %stop, label %go
stop:
  call void @llvm.ubsantrap(i8 1)
  unreachable
go:
  ret void
}

define internal spir_func void @wait() {
  call spir_func void @_Z7barrierj(i32 1)
  ret void
}

declare spir_func void @_Z7barrierj(i32) convergent
