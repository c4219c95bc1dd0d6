//! Inputs that LLVM's back end gets wrong. The first line of each gives the words that `k(out)` starts from and leaves.

use std::path::Path;

use xelower_harness::{Context, Igc, Launch, Ocloc, Program, Result, Route, Tool, clang, llc, spirv_dis};

use crate::xelower;

struct Case {
    module: Vec<u8>,
    header: String,
    flags: &'static [&'static str],
}

impl Case {
    fn read(name: &str) -> Result<Self> {
        let text =
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/writer/faults").join(name))?;
        let header = text.lines().next().unwrap_or_default().to_owned();
        let compile = |flags: &[&str]| -> Result<Vec<u8>> {
            Ok(Tool::new("clang-22")
                .args(flags)
                .args(["-O2", "-emit-llvm", "-c", "-", "-o", "-"])
                .stdin(&text)
                .run()?
                .stdout)
        };
        let (module, flags): (_, &[_]) = match name.rsplit('.').next() {
            Some("cl") => {
                (clang(&text, &[if header.contains("CL1.2") { "-cl-std=CL1.2" } else { "-cl-std=CL2.0" }])?, &[])
            }
            Some("c") => (compile(&["-xc", "--target=spirv64", "-ffreestanding"])?, &[]),
            Some("cpp") => (compile(&["-xc++"])?, &["--kernel", "k"]),
            _ => (text.into_bytes(), &[]),
        };
        Ok(Self { module, header, flags })
    }

    fn words(&self, key: &str) -> Vec<u32> {
        let list = self.header.split(';').find_map(|part| part.split_once(key)).map_or("", |(_, list)| list);
        let word = |text: &str| match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None if text.contains('.') => text.parse().ok().map(f32::to_bits),
            None => text.parse().ok().map(i32::cast_unsigned),
        };
        list.split_whitespace().map(|text| word(text).expect("a number")).collect()
    }

    fn check(&self, program: &mut Program) -> Result<()> {
        let (mut start, expected) = (self.words("start ="), self.words("expect out ="));
        start.resize(16, 0);
        let items = self.words("items =").first().map_or(1, |&items| items as usize);
        let after = program.run(&Launch::new("k").buffer(&start).global_size([items]))?.buffer::<u32>(0);
        assert_eq!(after[..expected.len()], expected, "{}", self.header);
        Ok(())
    }
}

fn is_right_everywhere(name: &str) -> Result<()> {
    let case = Case::read(name)?;
    for route in [Route::Cpu, Route::Gpu("dg2")] {
        case.check(&mut xelower().program(&case.module, route, case.flags).with_context(|| route.to_string())?)?;
    }
    let (spirv, report) = xelower().spirv_and_report(&case.module, case.flags)?;
    let kernels: Vec<_> = report.kernels.iter().map(|kernel| &kernel.name).collect();
    Ocloc::spirv(&spirv).igc(Igc::Old).build("dg2")?.expect_kernels(&kernels)
}

macro_rules! cases {
    ($($test:ident = $name:literal),* $(,)?) => {
        $(#[test]
        fn $test() -> Result<()> {
            is_right_everywhere($name)
        })*
    };
}

cases! {
    cache_hint = "cache-hint.ll",
    convert_same_width = "convert-same-width.cl",
    convert_sat_mixed = "convert-sat-mixed.cl",
    convert_sign = "convert-sign.cl",
    field_address = "field-address.cl",
    member_table = "member-table.cpp",
    printf_not_last = "printf-not-last.cl",
    reassoc_nan = "reassoc-nan.ll",
    spec_composite = "spec-composite.ll",
    vload_local = "vload-local.cl",
}

/// Sequentially consistent, for local and global memory.
const FULL_BARRIER: &str = "OpControlBarrier %uint_2 %uint_2 %uint_784";

#[test]
fn the_barrier_of_gpuintrin_fences_both_memories() -> Result<()> {
    let case = Case::read("gpuintrin-barrier.c")?;
    let input: Vec<i32> = (0..256).map(|item| 3 * item).collect();
    let launch = Launch::new("k_reverse").buffer(&input).buffer(&[0i32; 512]).global_size([256]).local_size([256]);
    for route in [Route::Cpu, Route::Gpu("dg2")] {
        let after = xelower().program(&case.module, route, &[])?.run(&launch)?.buffer::<i32>(1);
        assert!(after[..256].iter().copied().eq((0..256).rev().map(|item| 4 * item)), "{route}: {after:?}");
    }
    let spirv = xelower().spirv(&case.module, &[])?;
    assert!(spirv_dis(&spirv)?.contains(FULL_BARRIER));
    assert!(!Ocloc::spirv(&spirv).igc(Igc::Old).build("dg2")?.fences().is_empty());
    Ok(())
}

#[test]
fn ir_output_keeps_the_back_end_from_its_silent_faults() -> Result<()> {
    let through_llc = |case: &Case| llc(xelower().text(&case.module, &["--portable", "--spirv-version", "1.4"])?, &[]);
    for name in
        ["convert-sign.cl", "convert-sat-mixed.cl", "convert-same-width.cl", "field-address.cl", "reassoc-nan.ll"]
    {
        let case = Case::read(name)?;
        case.check(&mut Program::build(&through_llc(&case)?)?)?;
    }
    assert!(spirv_dis(&through_llc(&Case::read("gpuintrin-barrier.c")?)?)?.contains(FULL_BARRIER));
    Ok(())
}
