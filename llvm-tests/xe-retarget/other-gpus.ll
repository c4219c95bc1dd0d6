; AMDGPU's spaces get SPIR-V's numbers.
; RUN: %lower xe-retarget %s | FileCheck %s

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-A5-G1"
target triple = "amdgcn-amd-amdhsa"

; CHECK: @tile = addrspace(3) global
; CHECK: @scale = addrspace(1) constant
@tile = addrspace(3) global [8 x i32] undef
@scale = addrspace(4) constant i32 3

; CHECK: define spir_kernel void @k(ptr addrspace(1) %out)
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
; CHECK: %slot = alloca i32, align 4{{$}}
; CHECK: %flat = addrspacecast ptr %slot to ptr addrspace(4)
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
; CHECK: load i32, ptr addrspace(1) @scale
  %scale = load i32, ptr addrspace(4) @scale
; CHECK: store i32 %scale, ptr addrspace(4) addrspacecast (ptr addrspace(3) @tile to ptr addrspace(4))
  store i32 %scale, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
  ret void
}
