// RUN: clang -cl-std=CL2.0 -target spirv64 -O2 -S -emit-llvm %s -o %t.ll
// RUN: %lower xe-expand-builtins %t.ll | FileCheck %s --implicit-check-not='{{@_Z[0-9]+atom}}'

// CHECK-LABEL: @version_1(
// CHECK: atomicrmw max ptr addrspace(1) {{.*}} syncscope("device") monotonic, align 4
// CHECK: atomicrmw umax ptr addrspace(3) {{.*}} monotonic, align 8
// CHECK: atomicrmw sub {{.*}}, i32 1
// CHECK: atomicrmw xchg {{.*}}, float
// CHECK: cmpxchg {{.*}}, i32 5, i32 6
void version_1(global int *i, local ulong *u, global float *f) {
    atomic_max(i, 1);
    atom_max(u, 1UL);
    atomic_dec(i);
    atomic_xchg(f, 1.0f);
    atomic_cmpxchg(i, 5, 6);
}

// CHECK-LABEL: @version_2(
// CHECK: store i32 3, ptr addrspace(4) {{%[0-9]+}}, align 4
// CHECK: atomicrmw umin {{.*}} syncscope("device") seq_cst
// CHECK: load atomic i32, {{.*}} syncscope("workgroup") acquire
// CHECK: store atomic i32 2, {{.*}} syncscope("device") seq_cst
// CHECK: atomicrmw fadd {{.*}} monotonic
// CHECK: atomicrmw xchg {{.*}}, i32 1
// CHECK: store atomic i32 0, {{.*}} release
void version_2(atomic_uint *u, atomic_float *f, atomic_flag *flag, memory_order unknown) {
    atomic_init(u, 3u);
    atomic_fetch_min(u, 1u);
    atomic_load_explicit(u, memory_order_acquire, memory_scope_work_group);
    atomic_store_explicit(u, 2u, unknown);
    atomic_fetch_add_explicit(f, 1.0f, memory_order_relaxed);
    atomic_flag_test_and_set(flag);
    atomic_flag_clear_explicit(flag, memory_order_release);
}

// CHECK-LABEL: @float_exchange_compares_bits(
// CHECK: cmpxchg {{.*}}, i32 1065353216 syncscope("device") acq_rel acquire
// CHECK: if.then:
// CHECK-NEXT: store float
bool float_exchange_compares_bits(atomic_float *f, float *expected) {
    return atomic_compare_exchange_weak_explicit(f, expected, 1.0f, memory_order_release, memory_order_acquire);
}

// CHECK-LABEL: @fences(
// CHECK-NEXT: fence syncscope("workgroup") release, !xelower.orders.local
// CHECK-NEXT: @_Z21__spirv_MemoryBarrierii(i32 1, i32 2056)
// CHECK-NEXT: ret void
void fences(void) {
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_relaxed, memory_scope_device);
}
