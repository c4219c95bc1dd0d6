; Each store writes its own number, by which it is checked.
; RUN: %lower xe-infer-address-spaces %s | FileCheck %s

target triple = "spirv64-unknown-unknown"

%Context = type { ptr addrspace(4), ptr addrspace(4), [8 x i32] }

declare void @unknown(ptr)

; CHECK: store i32 1, ptr addrspace(1)
; CHECK: store i32 2, ptr addrspace(3)
define internal void @use_fields(ptr addrspace(4) %context, i64 %index) noinline {
  %first = load ptr addrspace(4), ptr addrspace(4) %context
  store i32 1, ptr addrspace(4) %first
  %field = getelementptr %Context, ptr addrspace(4) %context, i64 0, i32 1
  %second = load ptr addrspace(4), ptr addrspace(4) %field
  store i32 2, ptr addrspace(4) %second
  %within = and i64 %index, 7
  %element = getelementptr %Context, ptr addrspace(4) %context, i64 0, i32 2, i64 %within
  store i32 0, ptr addrspace(4) %element
  ret void
}

define spir_kernel void @fields(ptr addrspace(1) %buffer, ptr addrspace(3) %local, i64 %index) {
  %context = alloca %Context, align 8
  %copy = alloca %Context, align 8
  %g = addrspacecast ptr addrspace(1) %buffer to ptr addrspace(4)
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  %half = insertvalue { ptr addrspace(4), ptr addrspace(4) } poison, ptr addrspace(4) %g, 0
  %pair = insertvalue { ptr addrspace(4), ptr addrspace(4) } %half, ptr addrspace(4) %l, 1
  call void @llvm.memset.p0.i64(ptr align 8 %context, i8 0, i64 48, i1 false)
  store { ptr addrspace(4), ptr addrspace(4) } %pair, ptr %context
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %copy, ptr align 8 %context, i64 48, i1 false)
  %wide = addrspacecast ptr %copy to ptr addrspace(4)
  call void @use_fields(ptr addrspace(4) %wide, i64 %index)
  ret void
}

; CHECK: store i32 3, ptr addrspace(4)
; CHECK: store i32 4, ptr addrspace(4)
; CHECK: store i32 5, ptr addrspace(4)
; CHECK: store i32 6, ptr addrspace(4)
; CHECK: store i32 7, ptr addrspace(4)
define spir_kernel void @stays_generic(ptr addrspace(1) %buffer, ptr addrspace(3) %local, i64 %bits) {
  %g = addrspacecast ptr addrspace(1) %buffer to ptr addrspace(4)
  %l = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)

  %escaped = alloca ptr addrspace(4)
  store ptr addrspace(4) %g, ptr %escaped
  call void @unknown(ptr %escaped)
  %a = load ptr addrspace(4), ptr %escaped
  store i32 3, ptr addrspace(4) %a

  %overwritten = alloca ptr addrspace(4)
  store ptr addrspace(4) %g, ptr %overwritten
  store i64 %bits, ptr %overwritten, align 8
  %b = load ptr addrspace(4), ptr %overwritten
  store i32 4, ptr addrspace(4) %b

  %array = alloca [2 x ptr addrspace(4)]
  store ptr addrspace(4) %g, ptr %array
  %element = getelementptr ptr addrspace(4), ptr %array, i64 %bits
  store ptr addrspace(4) %l, ptr %element
  %c = load ptr addrspace(4), ptr %array
  store i32 5, ptr addrspace(4) %c

  ; The inner slot's address leaks as an integer, through the outer one.
  %inner = alloca ptr addrspace(4)
  %outer = alloca ptr
  store ptr addrspace(4) %g, ptr %inner
  store ptr %inner, ptr %outer
  %leaked = load i64, ptr %outer, align 8
  %alias = inttoptr i64 %leaked to ptr
  store ptr addrspace(4) %l, ptr %alias
  %d = load ptr addrspace(4), ptr %inner
  store i32 6, ptr addrspace(4) %d

  %e = load ptr addrspace(4), ptr addrspace(1) %buffer
  store i32 7, ptr addrspace(4) %e
  ret void
}
