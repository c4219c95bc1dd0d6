//! The table of devices against both `ocloc`s, and binaries for several devices.

use std::collections::BTreeMap;

use xelower::Device;
use xelower_harness::{Igc, Ocloc, Result, Scratch, Tool, clang};

use crate::{KERNEL, assert_refused, building, reading, with_report, xelower};

fn is_legacy(device: Device) -> bool {
    ["Gen9", "Gen11"].iter().any(|generation| device.description().contains(generation))
}

/// The hardware version that `ocloc` takes a name for, such as `12.55.8`, less the stepping. `None` for a family.
fn hardware(name: &str) -> Result<Option<String>> {
    let ids = Tool::new(Igc::New.ocloc()?).args(["ids", name]).run()?.text();
    let mut versions: Vec<_> = ids.lines().filter_map(|line| Some(line.rsplit_once('.')?.0.to_owned())).collect();
    versions.dedup();
    Ok((versions.len() == 1).then(|| versions.remove(0)))
}

#[test]
fn every_device_that_todays_ocloc_lists_is_known_as_the_same_hardware() -> Result<()> {
    let help = Tool::new(Igc::New.ocloc()?).args(["compile", "--help"]).run()?.text();
    let lists = help.lines().filter_map(|line| line.split_once("<device_type> can be: ")).map(|(_, list)| list);
    let names: Vec<_> = lists.flat_map(|list| list.split(", ")).filter(|name| !name.contains(' ')).collect();
    assert!(names.contains(&"ptl-h") && names.contains(&"arl"), "{help}");
    for name in names {
        match (name.parse::<Device>(), hardware(name)?) {
            (Ok(device), own @ Some(_)) => assert_eq!(hardware(device.name())?, own, "{name}"),
            (Ok(_), None) => {}
            (Err(message), own) => assert!(own.is_none() && message.contains("ambiguous"), "{message}"),
        }
    }
    Ok(())
}

#[test]
fn ocloc_agrees_on_fp64_and_on_the_sizes_of_sub_groups() -> Result<()> {
    let doubles = clang("kernel void k(global double *p) { *p *= *p; }", &[])?;
    let narrow = clang("__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *p) { *p = 1; }", &[])?;
    // The last of each generation stands for it.
    let generation = |device: &Device| device.description().rsplit_once('(').map(|(_, generation)| generation);
    let sample: BTreeMap<_, _> = Device::ALL.iter().map(|device| (generation(device), *device)).collect();
    for device in sample.into_values() {
        let igc = if is_legacy(device) { Igc::Old } else { Igc::New };
        for module in [&doubles, &narrow] {
            let flags = ["--device", device.name()];
            let built = building(module, igc).args(flags).args(["--passes=", "--igc=2"]).output()?;
            let checked = xelower().check(module, &flags)?;
            assert_eq!(built.status.success(), checked.status.success(), "{built}\n{checked}");
        }
    }
    Ok(())
}

#[test]
fn local_float_add_is_a_message_where_intels_own_route_has_one() -> Result<()> {
    let source =
        "kernel void k(local atomic_float *sum, float x) { atomic_fetch_add_explicit(sum, x, memory_order_relaxed); }";
    let module = "target triple = \"spirv64\"
        define spir_kernel void @k(ptr addrspace(3) %sum, float %x) {
          %old = atomicrmw fadd ptr addrspace(3) %sum, float %x monotonic
          ret void
        }";
    for device in ["mtl", "ptl", "nvl-p", "cri"] {
        let adds =
            |ocloc: Ocloc| -> Result<bool> { Ok(ocloc.build(device)?.atomics().iter().any(|it| it.contains("fadd"))) };
        let ours = adds(Ocloc::spirv(&xelower().spirv(module, &["--device", device])?))?;
        assert_eq!(ours, adds(Ocloc::opencl_c(source, "-cl-std=CL3.0"))?, "{device}");
    }
    Ok(())
}

#[test]
fn a_device_that_ocloc_lacks_says_which_release_has_it() {
    assert_refused(building(KERNEL, Igc::New).args(["--device", "skl"]), &["`skl`", "24.35", "--ocloc"]);
    assert_refused(building(KERNEL, Igc::Old).args(["--device", "ptl"]), &["`ptl`", "newer release", "--ocloc"]);
    assert_refused(
        reading(KERNEL).args(["--check", "--device", "Intel(R) Arc(TM) Graphics"]),
        &["mtl", "arl-h", "lnl"],
    );
}

#[test]
fn dg2_is_the_retail_stepping_and_a_named_stepping_is_itself() -> Result<()> {
    let binary = |igc, device| building(KERNEL, igc).args(["--device", device]).run().map(|output| output.stdout);
    for igc in [Igc::Old, Igc::New] {
        assert!(binary(igc, "dg2")? == binary(igc, "acm-g10")?, "{igc}");
    }
    assert!(binary(Igc::New, "dg2-g10-c0")? == binary(Igc::New, "dg2")?);
    assert!(binary(Igc::New, "dg2-g10-a0")? != binary(Igc::New, "dg2")?);
    Ok(())
}

#[test]
fn an_archive_holds_for_each_device_the_binary_that_it_gets_alone() -> Result<()> {
    // This takes a lock on one device, and a loop on the other.
    let module = include_str!("../cases/atomic-i64-local.ll");
    for igc in [Igc::Old, Igc::New] {
        let (archive, report, _) = with_report(building(module, igc).args(["--device", "dg2,pvc,acm-g10"]))?;
        let scratch = Scratch::new();
        let path = scratch.write("both.bin", &archive);
        for (index, (device, member)) in [("dg2", "64.12.55.8"), ("pvc", "64.12.60.7")].into_iter().enumerate() {
            let (alone, own_report, _) = with_report(building(module, igc).args(["--device", device]))?;
            assert!(Tool::new("ar").arg("p").arg(&path).arg(member).run()?.stdout == alone, "{device}");
            assert_eq!(archive.windows(alone.len()).position(|bytes| bytes == alone).map(|start| start % 8), Some(0));
            assert_eq!(report.more["devices"][index]["device"], device);
            assert_eq!(report.more["devices"][index]["kernels"][0]["local_bytes"], own_report.kernels[0].local_bytes);
        }
        // `ocloc` takes it for one of its own.
        Tool::new(igc.ocloc()?).args(["concat", "both.bin", "-out", "again.bin"]).current_dir(scratch.dir()).run()?;
        let members = Tool::new("ar").arg("t").arg(scratch.path("again.bin")).run()?.text();
        assert_eq!(
            members.lines().filter(|name| !name.starts_with("pad")).collect::<Vec<_>>(),
            ["64.12.55.8", "64.12.60.7"]
        );
    }
    Ok(())
}

#[test]
fn several_devices_are_each_checked_and_need_a_binary() -> Result<()> {
    let doubles = clang("kernel void k(global double *p) { *p *= *p; }", &[])?;
    reading(&doubles).args(["--check", "--device", "pvc,bmg"]).run()?;
    assert_refused(reading(&doubles).args(["--check", "--device", "pvc,dg2"]), &["fp64", "dg2"]);
    assert_refused(reading(KERNEL).args(["--emit=spv", "-o-", "--device", "pvc,dg2"]), &["one device", "GPU binary"]);
    assert_refused(reading(KERNEL).args(["--check", "--device", "pvc,"]), &["unknown device"]);
    Ok(())
}

#[test]
fn a_group_size_that_the_device_lacks_is_an_error() -> Result<()> {
    let requiring = |attribute: &str| {
        clang(format!("__attribute__(({attribute})) kernel void k(global int *p) {{ *p = 1; }}"), &[])
    };
    for (attribute, has_it, lacks_it, words) in [
        ("intel_reqd_sub_group_size(8)", "dg2", "bmg", ["sub-group size of 8", "16, 32"]),
        ("reqd_work_group_size(32, 32, 1)", "dg2", "tgllp", ["32 by 32 by 1", "512"]),
        ("reqd_work_group_size(64, 16, 2)", "cri", "pvc", ["64 by 16 by 2", "1024"]),
    ] {
        reading(requiring(attribute)?).args(["--check", "--device", has_it]).run()?;
        assert_refused(reading(requiring(attribute)?).args(["--check", "--device", lacks_it]), &words);
    }
    Ok(())
}
