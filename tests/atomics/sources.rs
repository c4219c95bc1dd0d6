//! The other things that `xe-expand-builtins` turns into plain IR, executed.

use xelower_harness::{Launch, Result, Route, clang};

use crate::{HEADER, xelower};

#[test]
fn opencl_2_atomics_give_their_values() -> Result<()> {
    let source = "
        kernel void k(global atomic_uint *counter, global atomic_float *sum, global atomic_flag *flag, global atomic_int *winners) {
            atomic_fetch_max_explicit(counter + 1, 0x80000000u + (uint)get_global_id(0), memory_order_relaxed);
            uint seen = atomic_load(counter);
            while (!atomic_compare_exchange_weak(counter, &seen, seen + 3)) {}
            float before = 0;
            while (!atomic_compare_exchange_strong_explicit(sum, &before, before + 0.5f, memory_order_acq_rel, memory_order_acquire)) {}
            atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
            if (!atomic_flag_test_and_set(flag))
                atomic_fetch_sub(winners, 1);
        }";
    for (level, route) in
        [("-O0", Route::Cpu), ("-O2", Route::Cpu), ("-O0", Route::Gpu("bmg")), ("-O2", Route::Gpu("dg2"))]
    {
        let launch = Launch::new("k").buffer(&[0u32, 1]).buffer(&[0f32]).buffer(&[0]).buffer(&[0]).global_size([2000]);
        let after = xelower().program(clang(source, &["-cl-std=CL2.0", level])?, route, &[])?.run(&launch)?;
        assert_eq!(after.buffer::<u32>(0), [6000, 0x8000_0000 + 1999]);
        assert_eq!(after.buffer::<f32>(1), [1000.0]);
        assert_eq!(after.buffer::<i32>(3), [-1]);
    }
    Ok(())
}

#[test]
fn pointers_and_vectors_are_atomic_too() -> Result<()> {
    let kernel = "
        define spir_kernel void @k(ptr addrspace(1) %slot, ptr addrspace(1) %pair, ptr addrspace(1) %count) {
          %result = cmpxchg ptr addrspace(1) %slot, ptr addrspace(1) null, ptr addrspace(1) %count seq_cst seq_cst
          %target = load atomic ptr addrspace(1), ptr addrspace(1) %slot acquire, align 8
          atomicrmw add ptr addrspace(1) %target, i32 1 monotonic
          atomicrmw fadd ptr addrspace(1) %pair, <2 x float> <float 1.0, float 2.0> monotonic
          ret void
        }";
    for route in [Route::Cpu, Route::Gpu("dg2")] {
        let launch = Launch::new("k").buffer(&[0u64]).buffer(&[0f32; 2]).buffer(&[0]).global_size([500]);
        let after = xelower().program([HEADER, kernel].concat(), route, &[])?.run(&launch)?;
        assert_eq!((after.buffer::<f32>(1), after.buffer::<i32>(2)), (vec![500.0, 1000.0], vec![500]));
    }
    Ok(())
}

#[test]
fn memory_routines_agree_with_the_host() -> Result<()> {
    let kernel = "
        declare i32 @memcmp(ptr addrspace(1), ptr addrspace(1), i64)
        declare i64 @strlen(ptr addrspace(1))
        define spir_kernel void @k(ptr addrspace(1) %bytes, ptr addrspace(1) %out, i64 %to, i64 %from, i64 %size) {
          %a = getelementptr i8, ptr addrspace(1) %bytes, i64 %to
          %b = getelementptr i8, ptr addrspace(1) %bytes, i64 %from
          %order = call i32 @memcmp(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %size)
          store i32 %order, ptr addrspace(1) %out
          %length = call i64 @strlen(ptr addrspace(1) %a)
          %short = trunc i64 %length to i32
          %second = getelementptr i32, ptr addrspace(1) %out, i64 1
          store i32 %short, ptr addrspace(1) %second
          call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %size, i1 false)
          ret void
        }";
    let mut program = xelower().programs([HEADER, kernel].concat(), &[])?;
    let bytes = *b"abab\xffbab\0abcdefg";
    for (to, from, size) in (0..9).flat_map(|to| (0..9).flat_map(move |from| [0, 1, 3, 7].map(|size| (to, from, size))))
    {
        let launch =
            Launch::new("k").buffer(&bytes).buffer(&[0; 2]).value(to as u64).value(from as u64).value(size as u64);
        let after = program.run(&launch)?;
        let out = after.buffer::<i32>(1);
        assert_eq!(out[0].cmp(&0), bytes[to..to + size].cmp(&bytes[from..from + size]));
        assert_eq!(out[1] as usize, 8 - to);
        let mut moved = bytes;
        moved.copy_within(from..from + size, to);
        assert_eq!(after.buffer::<u8>(0), moved);
    }
    Ok(())
}
