; What only informs an optimiser or a CPU goes away.
; RUN: %lower xe-legalize %s > %t.ll && FileCheck %s < %t.ll
; RUN: llc -O0 -filetype=obj %t.ll -o %t.spv && spirv-val %t.spv

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

; CHECK-LABEL: define spir_kernel void @k(
; CHECK-NEXT: %slot = alloca
; CHECK-NEXT: %sum = add i64 %n, 16
; CHECK-NEXT: %chosen = select i1 %which, i64 %sum, i64 0
; CHECK-NEXT: store i64 %chosen
; CHECK-NEXT: ret void
; CHECK-NOT: declare {{.*}} @llvm.{{assume|expect}}
define spir_kernel void @k(ptr addrspace(1) %out, i64 %n, i1 %which) {
  %slot = alloca [4 x i32]
  %stack = call ptr @llvm.stacksave()
  call void @llvm.lifetime.start(ptr poison)
  call void @llvm.assume(i1 %which)
  call void @llvm.prefetch(ptr addrspace(1) %out, i32 0, i32 3, i32 1)
  call void asm sideeffect "", "r,~{memory}"(ptr %slot)
  call void @llvm.x86.sse2.pause()
  call void (...) @llvm.fake.use(i64 %n)
  %size = call i64 @llvm.objectsize(ptr %slot, i1 false, i1 false, i1 false)
  %hidden = call i64 asm "", "=r,0"(i64 %n)
  %likely = call i64 @llvm.expect(i64 %hidden, i64 1)
  %sum = add nsw i64 %likely, %size
  %chosen = select i1 %which, i64 %sum, i64 undef
  %frozen = freeze i64 %chosen
  store i64 %frozen, ptr addrspace(1) %out
  call void @llvm.stackrestore(ptr %stack)
  ret void
}
