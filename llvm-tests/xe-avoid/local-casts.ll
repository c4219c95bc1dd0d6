; No phi may get a cast to or from local memory as its operand.
; RUN: %lower xe-avoid-moved-casts %s | FileCheck %s
target triple = "spirv64"

define spir_func ptr addrspace(4) @there_and_back(ptr addrspace(4) %generic) {
; CHECK: %local = addrspacecast
; CHECK-NEXT: [[HIDDEN:%.*]] = getelementptr i8, ptr addrspace(3) %local, i64 %
; CHECK-NEXT: [[MOVED:%.*]] = getelementptr i8, ptr addrspace(3) [[HIDDEN]], i64 %
; CHECK-NEXT: %back = addrspacecast ptr addrspace(3) [[MOVED]]
; CHECK: [[RESULT:%.*]] = inttoptr
; CHECK-NEXT: ret ptr addrspace(4) [[RESULT]]
  %local = addrspacecast ptr addrspace(4) %generic to ptr addrspace(3)
  %back = addrspacecast ptr addrspace(3) %local to ptr addrspace(4)
  ret ptr addrspace(4) %back
}
