//! What LLVM would do to a CPU's code, and must not do here.

use xelower_harness::{Launch, Result, Route, clang};

use crate::{KERNELS, xelower};

const UNOPTIMISED: &[&str] = &["-O0", "-cl-std=CL2.0"];
const HOST: &str = "target triple = \"x86_64-unknown-linux-gnu\"\ntarget datalayout = \"e-i64:64-n8:16:32:64\"\n";

fn calls(text: &str, name: &str) -> usize {
    text.lines().filter(|line| line.contains("call ") && line.contains(name)).count()
}

#[test]
fn operations_of_a_group_are_neither_copied_nor_merged() -> Result<()> {
    let module = format!(
        "{HOST}
        declare void @_Z7barrierj(i32)
        declare i64 @_Z12get_local_idj(i32)
        declare i32 @_Z32sub_group_non_uniform_reduce_addi(i32) memory(none)
        define void @k_all(ptr %out) {{
        entry:
          %id = call i64 @_Z12get_local_idj(i32 0)
          %own = getelementptr i32, ptr %out, i64 %id
          %low = icmp ult i64 %id, 5
          br label %trip
        trip:
          %count = phi i32 [0, %entry], [%next, %met]
          br i1 %low, label %left, label %right
        left:
          %a = call i32 @_Z32sub_group_non_uniform_reduce_addi(i32 1)
          store i32 %a, ptr %own
          br label %met
        right:
          %b = call i32 @_Z32sub_group_non_uniform_reduce_addi(i32 1)
          store i32 %b, ptr %own
          br label %met
        met:
          call void @_Z7barrierj(i32 2)
          %next = add i32 %count, 1
          %done = icmp eq i32 %next, 2
          br i1 %done, label %end, label %trip
        end:
          ret void
        }}"
    );
    let text = xelower().text(&module, KERNELS)?;
    assert_eq!((calls(&text, "barrier"), calls(&text, "reduce_add")), (1, 2), "{text}");
    let launch = Launch::new("k_all").buffer(&[0u32; 8]).global_size([8]).local_size([8]);
    let sums = xelower().program(&module, Route::Gpu("bmg"), KERNELS)?.run(&launch)?.buffer::<u32>(0);
    assert_eq!(sums, [5, 5, 5, 5, 5, 3, 3, 3]);
    Ok(())
}

#[test]
fn no_value_is_carried_across_a_barrier() -> Result<()> {
    let module = format!(
        "{HOST}
        @word = internal global i32 undef, section \".local\"
        declare void @_Z7barrierj(i32) convergent nosync memory(inaccessiblemem: readwrite)
        define internal i32 @twice(ptr noalias %shared) convergent {{
          store i32 1, ptr %shared
          call void @_Z7barrierj(i32 1) convergent
          %after = load i32, ptr %shared
          ret i32 %after
        }}
        define void @k_twice(ptr %out) convergent {{
          %value = call i32 @twice(ptr @word) convergent
          store i32 %value, ptr %out
          ret void
        }}"
    );
    let text = xelower().text(&module, KERNELS)?;
    assert!(text.split("call spir_func void @_Z7barrierj").nth(1).is_some_and(|it| it.contains("load i32")), "{text}");
    Ok(())
}

#[test]
fn what_is_written_before_a_stop_stays_written() -> Result<()> {
    let module = format!(
        "{HOST}
        declare void @llvm.trap()
        define internal void @fill(ptr noalias %out, i32 %n) {{
          store i32 1, ptr %out
          %fails = icmp eq i32 %n, 0
          br i1 %fails, label %stop, label %on
        stop:
          call void @llvm.trap()
          unreachable
        on:
          store i32 2, ptr %out
          ret void
        }}
        define void @k_fill(ptr noalias %out, i32 %n) {{
          call void @fill(ptr %out, i32 %n)
          ret void
        }}"
    );
    let mut programs = xelower().programs(module, KERNELS)?;
    for (n, written) in [(0u32, 1), (7, 2)] {
        assert_eq!(programs.run(&Launch::new("k_fill").buffer(&[0u32]).value(n))?.buffer::<u32>(0), [written]);
    }
    Ok(())
}

#[test]
fn a_lock_stays_released_inside_its_loop() -> Result<()> {
    let source = "
        kernel void k(global int *lock) {
            for (bool done = false; !done;) {
                if (atomic_cmpxchg(lock, 0, 1) == 0) {
                    atomic_inc(lock + 1);
                    atomic_xchg(lock, 0);
                    done = true;
                }
            }
        }";
    let output = xelower().check(clang(source, UNOPTIMISED)?, &[])?;
    assert!(output.status.success() && output.stderr.is_empty(), "{output}");
    Ok(())
}

#[test]
fn a_division_in_double_stays_exact() -> Result<()> {
    let source = "kernel void k(global float *x) { x[0] = (double)x[0] / (double)x[1]; x[2] /= x[3]; }";
    let mut program = xelower().program(clang(source, UNOPTIMISED)?, Route::Gpu("bmg"), &[])?;
    assert_eq!(program.run(&Launch::new("k").buffer(&[41f32, 41.0, 1.0, 1.0]))?.buffer::<f32>(0)[0], 1.0);
    Ok(())
}

#[test]
fn no_library_call_is_invented() -> Result<()> {
    let module = format!(
        "{HOST}
        @text = constant [4 x i8] c\"hi\\0A\\00\"
        declare i32 @printf(ptr, ...)
        define void @k_print() {{
          call i32 (ptr, ...) @printf(ptr @text)
          ret void
        }}"
    );
    let text = xelower().text(module, KERNELS)?;
    assert_eq!((calls(&text, "@printf"), calls(&text, "@puts")), (1, 0));
    Ok(())
}
