; RUN: %refuse xe-check %s | FileCheck %s --check-prefixes=CHECK,DG2 --implicit-check-not=error:
; RUN: %refuse 'xe-check<device=pvc>' %s | FileCheck %s --implicit-check-not=error:

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spirv64-unknown-unknown"

@shared = addrspace(3) global i32 undef

define spir_kernel void @allocas(i32 %n, ptr addrspace(1) %out) {
; CHECK: error: the device has no dynamic alloca, and the size of this one is known only at run time
  %sized = alloca i32, i32 %n
; CHECK: error: the back end cannot take an alloca with a count
  %counted = alloca i32, i32 4
  br label %loop
loop:
  %last = phi ptr [ null, %0 ], [ %node, %loop ]
  %harmless = alloca i32
  store i32 1, ptr %harmless
; CHECK: error: {{.*}}every trip of this loop would get the same slot
; CHECK: %node = alloca
  %node = alloca ptr
  store ptr %last, ptr %node
  br label %loop
}

define spir_kernel void @spaces(ptr addrspace(1) %global, ptr addrspace(2) %constant) {
  %fine = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
; CHECK: error: illegal address space cast from global to local memory
  %local = addrspacecast ptr addrspace(1) %global to ptr addrspace(3)
; CHECK: error: illegal address space cast from constant to generic memory
  %generic = addrspacecast ptr addrspace(2) %constant to ptr addrspace(4)
; CHECK: error: illegal address space cast from local to global memory
  store i32 1, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(1)), i64 4)
; CHECK: error: the device has no address space 42
  %unknown = inttoptr i64 8 to ptr addrspace(42)
; CHECK: error: this writes to constant memory
  store i32 1, ptr addrspace(2) %constant
  ret void
}

define spir_kernel void @atomics(ptr addrspace(1) %p) {
  %fine = atomicrmw add ptr addrspace(1) %p, i64 1 monotonic
  %swap = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 seq_cst seq_cst
; CHECK: error: this fence would be dropped
  fence seq_cst
; CHECK: error: this atomic load would become a plain one
  %seen = load atomic i32, ptr addrspace(1) %p acquire, align 4
; CHECK: error: the device has no atomic `add` on `i8`
  %narrow = atomicrmw add ptr addrspace(1) %p, i8 1 monotonic
; CHECK: error: the device has no atomic `nand` on `i32`
  %nand = atomicrmw nand ptr addrspace(1) %p, i32 1 monotonic
  ret void
}

define spir_kernel void @types(ptr addrspace(1) %p) {
; CHECK: error: the device has no type `i24`
  store i24 1, ptr addrspace(1) %p
; CHECK: error: the device has no `llvm.readcyclecounter`
  %now = call i64 @llvm.readcyclecounter()
; DG2: error: `double` needs fp64, which dg2 does not have
  %x = load double, ptr addrspace(1) %p
  %y = fadd double %x, %x
  ret void
}

declare i64 @llvm.genx.GenISA.icmpxchgatomicraw.i64.p3.i32(ptr addrspace(3), i32, i64, i64)
declare spir_func i64 @__builtin_IB_atomic_cmpxchg_local_i64(ptr addrspace(3), i64, i64)
declare i32 @llvm.genx.GenISA.intatomicrawA64.i32.p4.p4(ptr addrspace(4), ptr addrspace(4), i32, i32)

define spir_kernel void @genisa(ptr addrspace(3) %p) {
; DG2: error: the device has no atomic message for {{.*}} (on dg2)
  call i64 @llvm.genx.GenISA.icmpxchgatomicraw.i64.p3.i32(ptr addrspace(3) %p, i32 0, i64 0, i64 1)
; CHECK: error: this GenISA atomic cannot address generic memory
  call i32 @llvm.genx.GenISA.intatomicrawA64.i32.p4.p4(ptr addrspace(4) null, ptr addrspace(4) null, i32 1, i32 0)
  ret void
}

define spir_kernel void @builtin(ptr addrspace(3) %p) {
; DG2: error: the device has no atomic message for `__builtin_IB_atomic_cmpxchg_local_i64`
  call spir_func i64 @__builtin_IB_atomic_cmpxchg_local_i64(ptr addrspace(3) %p, i64 0, i64 1)
  ret void
}
