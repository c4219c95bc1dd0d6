//! The fences that each IGC makes of an order.

use xelower_harness::{Igc, Ocloc, Result};

use crate::xelower;

fn fences(body: &str, device: &str, igc: Igc) -> Result<Vec<String>> {
    let module = format!(
        "target triple = \"spirv64\"
        define spir_kernel void @k(ptr addrspace(1) %data, ptr addrspace(1) %global, ptr addrspace(3) %local) {{
            {body}
            ret void
        }}"
    );
    Ok(Ocloc::spirv(&xelower().spirv(module, &["--device", device])?).igc(igc).build(device)?.fences())
}

#[test]
fn only_system_scope_reaches_the_host() -> Result<()> {
    let publish = |scope| {
        format!(
            "store i32 1, ptr addrspace(1) %data\nstore atomic i32 1, ptr addrspace(1) %global {scope} release, align 4"
        )
    };
    let reaches_host = |fences: Vec<String>| fences.iter().any(|fence| fence.ends_with("sysrel"));
    for igc in [Igc::Old, Igc::New] {
        assert!(reaches_host(fences(&publish(""), "pvc", igc)?));
        assert!(!reaches_host(fences(&publish("syncscope(\"device\")"), "pvc", igc)?));
    }
    // IGC would write the message for this device too, which lacks it.
    assert!(!reaches_host(fences(&publish(""), "tgllp", Igc::New)?));
    Ok(())
}

#[test]
fn a_local_atomic_fences_global_memory_only_to_hand_data_over() -> Result<()> {
    let count = "%old = atomicrmw add ptr addrspace(3) %local, i32 1 seq_cst";
    let counts = format!("{count}\nstore i32 %old, ptr addrspace(1) %data");
    let hands_over = format!(
        "store i32 1, ptr addrspace(1) %data\n{count}
        %seen = load i32, ptr addrspace(1) %global\nstore i32 %seen, ptr addrspace(3) %local"
    );
    for igc in [Igc::Old, Igc::New] {
        assert_eq!(fences(&counts, "pvc", igc)?, ["lsc_fence.slm.none.group"; 2]);
        let fences = fences(&hands_over, "pvc", igc)?;
        assert!(fences.iter().any(|fence| fence.starts_with("lsc_fence.ugm")), "{fences:?}");
    }
    Ok(())
}
