; `readonly` saves the copy only where nothing can write the original during the call.
; RUN: %lower igc-lower-byval-attribute %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

@saved = addrspace(1) global ptr null

declare void @only_reads(ptr byval(i64) readonly) memory(read)
declare void @unknown(ptr byval(i64) readonly, ptr)

define void @writes_a_buffer(ptr byval(i64) readonly %value, ptr addrspace(1) %out) {
  %read = load i64, ptr %value
  store i64 %read, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @nothing_can_write(
; CHECK-NOT: byval.copy
; CHECK: ret void
define void @nothing_can_write(ptr %p, ptr addrspace(1) %out) {
  %hidden = alloca i64
  store i64 1, ptr %hidden
  call void @only_reads(ptr byval(i64) readonly %p)
  call void @writes_a_buffer(ptr byval(i64) readonly %p, ptr addrspace(1) %out)
  call void @unknown(ptr byval(i64) readonly %hidden, ptr %p)
  ret void
}

; CHECK-LABEL: @written_through_another_argument(
; CHECK: call void @unknown(ptr readonly byval(i64) %byval.copy, ptr %slot)
define void @written_through_another_argument() {
  %slot = alloca i64
  call void @unknown(ptr byval(i64) readonly %slot, ptr %slot)
  ret void
}

; CHECK-LABEL: @written_through_a_global(
; CHECK: call void @unknown(ptr readonly byval(i64) %byval.copy, ptr null)
define void @written_through_a_global() {
  %slot = alloca i64
  store ptr %slot, ptr addrspace(1) @saved
  call void @unknown(ptr byval(i64) readonly %slot, ptr null)
  ret void
}
