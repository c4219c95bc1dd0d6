//! `igc-resolve-atomics` against IGC's own pass, on the same bitcode.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xelower_harness::{Scratch, Tool, Xelower};

use crate::measure::{llvm_timer, pass_cost, within};

const PASS: &str = "igc-resolve-atomics";
const KERNELS: usize = 200;
const CALLS_PER_KERNEL: usize = 50;

/// Each builtin, with the pointer that it is called on.
const BUILTINS: [(&str, &str, &str); 4] = [
    ("add_global_i32", "i32 addrspace(1)*", "%global"),
    ("max_local_u32", "i32 addrspace(3)*", "%local"),
    ("xchg_global_i32", "i32 addrspace(1)*", "%global"),
    ("or_local_i32", "i32 addrspace(3)*", "%local"),
];

pub fn against_igc(xelower: &Xelower) -> Result<bool> {
    let scratch = Scratch::new();
    let bitcode = Tool::new("llvm-as-14").stdin(module()).run()?.stdout;
    let resolved = xelower.text(&bitcode, &["--passes", PASS])?;
    ensure!(!resolved.contains("@__builtin_IB_atomic"), "{PASS} left a builtin");
    let input = scratch.write("atomics.bc", bitcode);

    let timer = build_timer(&scratch)?;
    let (mut igc, mut ours) = (f64::INFINITY, f64::INFINITY);
    // Taking turns exposes both to the same drift in the machine's speed.
    for _ in 0..5 {
        ours = ours.min(pass_cost(xelower.path(), PASS, &input)?.milliseconds);
        let ocloc = Tool::new(&timer).args(["compile", "-llvm_input", "-device", "dg2", "-file"]);
        let report = ocloc.arg(&input).current_dir(scratch.dir()).run()?.text();
        igc = igc.min(llvm_timer(&report, |name| name == "ResolveOCLAtomics")?);
    }
    println!("{} calls", KERNELS * CALLS_PER_KERNEL);
    println!("{:24}{igc:8.2} ms\n{PASS:24}{ours:8.2} ms", "IGC's ResolveOCLAtomics");
    Ok(within("time", ours / igc, 0.33))
}

fn build_timer(scratch: &Scratch) -> Result<PathBuf> {
    let flags = Tool::new("llvm-config-14").args(["--cxxflags", "--ldflags", "--libs"]).run()?.text();
    let timer = scratch.path("time-igc");
    Tool::new("g++")
        .arg(scratch.write("time_igc.cpp", include_str!("time_igc.cpp")))
        .args(flags.split_whitespace())
        .args(["-locloc", "-o"])
        .arg(&timer)
        .run()?;
    Ok(timer)
}

/// With typed pointers, for LLVM 14, and the argument metadata that IGC needs to see a kernel.
fn module() -> String {
    let mut text = r#"target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128"
        target triple = "spir64-unknown-unknown"
        !0 = !{i32 1, i32 3, i32 0}
        !1 = !{!"none", !"none", !"none"}
        !2 = !{!"int*", !"int*", !"int"}
        !3 = !{!"", !"", !""}
    "#
    .to_owned();
    for (name, pointer, _) in BUILTINS {
        text += &format!("declare spir_func i32 @__builtin_IB_atomic_{name}({pointer}, i32)\n");
    }
    for kernel in 0..KERNELS {
        text += &format!(
            "define spir_kernel void @k{kernel}(i32 addrspace(1)* %global, i32 addrspace(3)* %local, i32 %v0)
                !kernel_arg_addr_space !0 !kernel_arg_access_qual !1 !kernel_arg_type !2
                !kernel_arg_base_type !2 !kernel_arg_type_qual !3 {{\n"
        );
        for (call, (name, pointer, cell)) in (0..CALLS_PER_KERNEL).zip(BUILTINS.iter().cycle()) {
            let next = call + 1;
            text +=
                &format!("%v{next} = call spir_func i32 @__builtin_IB_atomic_{name}({pointer} {cell}, i32 %v{call})\n");
        }
        text += "ret void\n}\n";
    }
    text
}
