//! The builtins. `scripts/corpus overloads builtins` runs all of what these tests sample.

use xelower_harness::overloads::{self, Batch};
use xelower_harness::piglit::Piglit;
use xelower_harness::{Context, Igc, Image, Launch, Ocloc, Program, Result, Route, clang};

use crate::xelower;

#[test]
fn a_sample_of_the_overloads_links_and_computes_what_the_source_does() -> Result<()> {
    let mut sample = overloads::all()?;
    assert!(sample.len() > 11_000, "only {} overloads were found", sample.len());
    sample.retain(|it| {
        it.has_value() && !it.name.contains("group") && !it.name.contains("bit") && !it.name.contains("dot")
    });
    let sample: Vec<_> = sample.into_iter().step_by(97).collect();
    let mut compared = 0;
    for batch in Batch::split(&sample, 200) {
        let bitcode = batch.bitcode()?;
        batch.links(&xelower(), &bitcode).with_context(|| batch.title())?;
        compared += if batch.computes(&batch.spirv(&xelower(), &bitcode)?)? { batch.0.len() } else { 0 };
    }
    assert!(compared > 90, "only {compared} overloads were compared");
    Ok(())
}

#[test]
fn piglits_programs_pass() -> Result<()> {
    for path in ["vload/vload-int-local", "builtin/relational/builtin-float-isnotequal-1.0.generated"] {
        let program = Piglit::builtin(path)?;
        program.run(&xelower().spirv(program.source.bitcode()?, &["--portable"])?)?;
    }
    Ok(())
}

/// Runs OpenCL C through xelower and from its source, and expects the same in the buffer at `output`.
fn assert_as_from_source(source: &str, module: &[u8], launch: &Launch, output: usize) -> Result<()> {
    let expected = Program::from_source(Route::Cpu, source, "-cl-std=CL2.0")?.run(launch)?.buffer::<u32>(output);
    assert!(expected.iter().any(|&word| word != 0));
    assert_eq!(xelower().program(module, Route::Cpu, &[])?.run(launch)?.buffer::<u32>(output), expected);
    let spirv = xelower().spirv(module, &[])?;
    [Igc::Old, Igc::New]
        .into_iter()
        .try_for_each(|igc| Ocloc::spirv(&spirv).igc(igc).build("dg2")?.expect_kernels(&["k"]))
}

const CL_UNSIGNED_INT8: u32 = 0x10DA;

#[test]
fn images_are_read_written_and_measured() -> Result<()> {
    let source = "constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
        kernel void k(read_only image2d_t from, write_only image2d_t to) {
            write_imageui(to, (int2)(0, 0), read_imageui(from, repeating, (float2)(1.6f, 0.1f)));
            write_imageui(to, (int2)(1, 0), read_imageui(from, (int2)(2, 1)) + 200);
            write_imageui(to, (int2)(2, 0), (uint4)(as_uint2(get_image_dim(from)), get_image_width(to), get_image_height(to)));
            write_imageui(to, (int2)(0, 1), (uint4)(get_image_channel_order(from) - CLK_R, get_image_channel_data_type(from) - CLK_SNORM_INT8, 0, 0));
        }";
    let image = |pixels| Image { channel_type: CL_UNSIGNED_INT8, width: 3, height: 2, pixels };
    let launch = Launch::new("k").image(image((100..124).collect())).image(image(vec![0; 24]));
    let text = String::from_utf8(clang(source, &["-cl-std=CL2.0", "-S"])?)?;
    assert_as_from_source(source, text.as_bytes(), &launch, 1)?;

    // clang 16 writes pointers for these types.
    let as_pointers = text.split("target(\"spirv.").enumerate().map(|(at, part)| match part.split_once(')') {
        Some((ty, rest)) if at > 0 => format!("ptr addrspace({}){rest}", if ty.starts_with("Sampler") { 2 } else { 1 }),
        _ => part.to_owned(),
    });
    assert_as_from_source(source, as_pointers.collect::<String>().as_bytes(), &launch, 1)
}

#[test]
fn groups_copy_and_pointers_tell_their_space() -> Result<()> {
    let source = "kernel void k(global int3 *p) {
            local int3 shared[4];
            event_t done = async_work_group_strided_copy(shared, p, 2, 2, 0);
            done = async_work_group_copy(shared + 2, p + 4, 2, done);
            wait_group_events(1, &done);
            int *either = p[0].x ? (int *)p : (int *)shared;
            int4 facts = (int4)(shared[1].y + shared[3].z, get_fence(either), to_global(either) != 0, to_local(either) != 0);
            barrier(CLK_GLOBAL_MEM_FENCE);
            ((global int4 *)p)[get_global_id(0)] = facts + (int)get_local_size(p[7].x) + (int)get_global_id(p[7].y);
        }";
    let launch = Launch::new("k").buffer(&Vec::from_iter((1..29).chain([0, 9, 0, 0]))).global_size([4]).local_size([4]);
    assert_as_from_source(source, &clang(source, &["-cl-std=CL2.0"])?, &launch, 0)
}

#[test]
fn printf_prints_strings_and_vectors() -> Result<()> {
    let source = r#"kernel void k(global int *p) { printf("%s %d %v2hld %.1f\n", "at", *p, (int2)(1, *p), 2.5f); }"#;
    let mut program = xelower().program(clang(source, &[])?, Route::Cpu, &[])?;
    program.run(&Launch::new("k").buffer(&[7]))?;
    assert!(program.printed()?.contains("at 7 1,7 2.5\n"));
    Ok(())
}

#[test]
fn a_joint_matrix_is_multiplied_by_the_systolic_array() -> Result<()> {
    let types = [("$A", "half, 3, 8, 16, 0"), ("$B", "half, 3, 16, 16, 1"), ("$C", "float, 3, 8, 16, 2")];
    let module = types.iter().fold(include_str!("joint-matrix.ll").to_owned(), |text, (name, operands)| {
        text.replace(name, &format!("target(\"spirv.CooperativeMatrixKHR\", {operands})"))
    });
    let build = Ocloc::spirv(&xelower().spirv(module, &["--device", "bmg"])?).build("bmg")?;
    build.expect_kernels(&["k"])?;
    assert!(std::fs::read_to_string(&build.dumps_ending_in(".visaasm")?[0])?.contains("dpas.hf.hf"));
    Ok(())
}
