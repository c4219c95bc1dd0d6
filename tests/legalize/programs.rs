//! Whole kernels that the stock tools refuse or get wrong.

use xelower_harness::{Image, Launch, Programs, Result, Route, builds_with_each_igc, clang, ocloc};

use crate::xelower;

/// Builds the kernel `k` with the older IGC, and readies it to run on both routes.
fn build(module: impl AsRef<[u8]>) -> Result<Programs> {
    ocloc(&xelower().spirv(&module, &["--device", "dg2"])?, "dg2")?.expect_kernels(&["k"])?;
    xelower().programs(module, &[])
}

#[test]
fn odd_widths_wrap_and_frozen_values_stay() -> Result<()> {
    for (module, expected) in [(include_str!("../cases/odd-width.ll"), -4), (include_str!("../cases/freeze.ll"), 1)] {
        assert_eq!(build(module)?.run(&Launch::new("k").value(1).buffer(&[0]))?.buffer::<i32>(1), [expected]);
    }
    Ok(())
}

#[test]
fn mistranslated_builtins_are_right() -> Result<()> {
    let source = r#"kernel void k(global int *n, local int *tile, read_only image2d_t image) {
        event_t copied = async_work_group_copy(tile, n, 3, 0);
        wait_group_events(1, &copied);
        int3 first = (int3)(tile[0], tile[1], tile[2]);
        n[3] = all(first);
        n[4] = any(first);
        n[5] = convert_char_sat(first.x);
        n[6] = convert_uchar3_sat(as_uint3(first)).y;
        n[7] = get_image_channel_data_type(image);
        n[8] = get_image_channel_order(image);
        n[9] = printf("%s %d %.1f\n", "seen", first.z, (float)first.z);
    }"#;
    const UNSIGNED_INT8: i32 = 0x10DA;
    const RGBA: i32 = 0x10B5;
    let image = Image { channel_type: UNSIGNED_INT8 as u32, width: 1, height: 1, pixels: vec![0; 4] };
    let module = clang(source, &[])?;
    builds_with_each_igc(&xelower().spirv(&module, &["--device", "dg2"])?, "dg2", &["k"])?;
    // The simulator has no images.
    let mut program = xelower().program(module, Route::Cpu, &[])?;
    let after =
        program.run(&Launch::new("k").buffer(&[-100_000, i32::MIN, 5, 9, 9, 9, 9, 9, 9, 9]).local(12).image(image))?;
    // The CPU runtime's `printf` gives the length of its text.
    let printed = "seen 5 5.0\n".len() as i32;
    assert_eq!(after.buffer::<i32>(0)[3..], [0, 1, -128, 255, UNSIGNED_INT8, RGBA, printed]);
    Ok(())
}

#[test]
fn variables_keep_their_bytes_and_slots_their_alignment() -> Result<()> {
    const LENGTH: usize = 70_000;
    let letters: String = (0..LENGTH).map(|index| char::from(b'a' + (index % 23) as u8)).collect();
    let module = format!(
        r#"target triple = "spirv64-unknown-unknown"
        @long = internal addrspace(1) constant [{LENGTH} x i8] c"{letters}"
        @odd = internal addrspace(1) constant {{i1, {{}}, i24, <3 x i5>}} {{i1 true, {{}} undef, i24 -2, <3 x i5> <i5 1, i5 2, i5 3>}}
        @table = internal addrspace(1) constant [2 x ptr addrspace(1)] [ptr addrspace(1) @long, ptr addrspace(1) @odd]
        define spir_kernel void @k(ptr addrspace(1) %out, i64 %which, i64 %offset) {{
          %slot = alloca [8 x i8], align 256
          %entry = getelementptr ptr addrspace(1), ptr addrspace(1) @table, i64 %which
          %start = load ptr addrspace(1), ptr addrspace(1) %entry
          %from = getelementptr i8, ptr addrspace(1) %start, i64 %offset
          %address = ptrtoint ptr %slot to i8
          call void @llvm.memset(ptr %slot, i8 %address, i64 8, i1 false)
          call void @llvm.memcpy(ptr %slot, ptr addrspace(1) %from, i64 6, i1 false)
          call void @llvm.memcpy(ptr addrspace(1) %out, ptr %slot, i64 8, i1 false)
          ret void
        }}"#
    );
    let mut program = build(module)?;
    let mut read = |which: u64, offset: usize| -> Result<Vec<u8>> {
        Ok(program.run(&Launch::new("k").buffer(&[9u8; 8]).value(which).value(offset as u64))?.buffer(0))
    };
    assert_eq!(read(0, LENGTH - 6)?, [&letters.as_bytes()[LENGTH - 6..], &[0, 0]].concat());
    assert_eq!(read(1, 4)?, [0xfe, 0xff, 0xff, 0, 0x41, 0x0c, 0, 0]);
    Ok(())
}
