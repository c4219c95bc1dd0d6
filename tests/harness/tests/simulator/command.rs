//! The command `xelower-sim`.

use std::fs;

use xelower_harness::{Igc, Result, Scratch, Tool, clang, simulator_command, stock_spirv};

const SAXPY: &str = "kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}";

#[test]
fn it_runs_source_spirv_and_dumps_and_explains_bad_input() -> Result<()> {
    let command = simulator_command()?;
    let (scratch, ocloc) = (Scratch::new(), Igc::New.ocloc()?);
    let tool = |line: &str| Tool::new(&command).current_dir(scratch.dir()).args(line.split(' '));
    let building = |line: &str| tool(line).arg("--ocloc").arg(&ocloc);
    scratch.write("k.cl", SAXPY);
    scratch.write("k.spv", stock_spirv(clang(SAXPY, &[])?)?);
    scratch.write("x.bin", bytemuck::cast_slice(&[1f32, 2.0, 3.0]));

    let output = building("k.cl -g 3 f32:2 buffer:file:x.bin buffer:f32:0.5x3=print --work").run()?;
    assert!(output.text() == "2.5 4.5 6.5\n" && output.stderr.contains("weighed by lanes"), "{output}");
    building("k.spv --device dg2 --keep-dumps kept -g 3 f32:-1 buffer:file:x.bin buffer:f32:0,0,1=y.bin").run()?;
    assert_eq!(fs::read(scratch.path("y.bin"))?, bytemuck::cast_slice::<f32, u8>(&[-1.0, -2.0, -2.0]));
    let again = "kept/module.bin --dumps kept -g 2 --offset 1 f32:1 buffer:file:x.bin buffer:f32:0x3=print";
    assert_eq!(tool(again).run()?.text(), "0 2 3\n");

    for (line, phrase) in [
        ("kept/module.bin --dumps kept -g 4 f32:1 buffer:file:x.bin buffer:f32:0x4=y.bin", "out of bounds"),
        ("kept/module.bin --dumps kept f32:one", "`one` is no f32"),
        ("kept/module.bin --dumps kept -k other", "no kernel `other`"),
        ("kept/module.bin --dumps .", "no dump of the binary's kernel `saxpy`"),
        ("kept/module.bin", "add --dumps"),
        ("x.bin --dumps kept", "not a GPU binary"),
        ("k.cl --device dg2", "too old"),
        ("k.cl --ocloc ./absent", "cannot run ./absent"),
    ] {
        let output = tool(line).output()?;
        assert!(output.status.code() == Some(1) && output.stderr.contains(phrase), "{output}");
    }
    assert_eq!(fs::read(scratch.path("y.bin"))?.len(), 12, "a failure must leave the output alone");
    Ok(())
}
