//! What the writer has no rule for is an error with a place and a remedy, and `--check` gives the same one.

use xelower_harness::{Result, clang};

use crate::{kernel, xelower};

#[track_caller]
fn assert_refused(module: impl AsRef<[u8]>, cause: &str) -> Result<()> {
    let written = xelower().tool().args(["-", "--emit", "spv", "-o", "-"]).stdin(&module).output()?;
    assert!(written.status.code() == Some(1) && written.stdout.is_empty(), "{cause}: {written}");
    assert!([cause, "  --> ", "  help: "].iter().all(|part| written.stderr.contains(part)), "{cause}: {written}");
    assert_eq!(xelower().check(&module, &[])?.stderr, written.stderr);
    Ok(())
}

/// A kernel that calls a function of this name and type, on zeros, and keeps the result.
fn calling(result: &str, name: &str, parameters: &[&str]) -> String {
    let arguments: Vec<_> = parameters.iter().map(|ty| format!("{ty} zeroinitializer")).collect();
    let call = format!(
        "%r = call spir_func {result} @{name}({})\nstore volatile {result} %r, ptr addrspace(1) %out",
        arguments.join(", ")
    );
    kernel(&call, &format!("declare spir_func {result} @{name}({})", parameters.join(", ")))
}

#[test]
fn a_builtin_must_have_its_own_types() -> Result<()> {
    for (module, cause) in [
        (calling("float", "_Z3sinf", &["i32"]), "which its mangled name does not spell"),
        (calling("float", "_Z4fmaxDv4_fS_", &["float", "float"]), "which its mangled name does not spell"),
        (calling("i64", "_Z13get_global_idj", &[]), "which its mangled name does not spell"),
        (calling("i32", "_Z3sinf", &["float"]), "which it does not have"),
        (calling("i32", "_Z3sini", &["i32"]), "which it does not have"),
        (calling("i64", "_Z11convert_intf", &["float"]), "which it does not have"),
        (calling("<2 x i32>", "_Z6vload4mPU3AS1Ki", &["i64", "ptr addrspace(1)"]), "which it does not have"),
        (calling("float", "_Z17__spirv_GroupIAddiii", &["i32"; 3]), "which it does not have"),
        (calling("i32", "_Z20__spirv_UMulExtendedi", &["i32"]), "does not have the operands"),
    ] {
        assert_refused(module, cause)?;
    }
    Ok(())
}

#[test]
fn a_name_must_be_in_the_grammar() -> Result<()> {
    for (name, cause) in [
        ("_Z16__spirv_GroupAddi", "nothing that `__spirv_GroupAdd` names"),
        ("_Z16__spirv_ocl_abssi", "nothing that `__spirv_ocl_abss` names"),
        ("_Z23__spirv_BuiltInGlobalIdi", "nothing that `__spirv_BuiltInGlobalId` names"),
        ("_Z12__spirv_DPdxi", "`OpDPdx` is no instruction that a kernel"),
    ] {
        let module = calling("i32", name, &["i32"]);
        assert_refused(&module, cause)?;
        assert!(xelower().errors(&module, &["--passes", "xe-check", "--import", "*"])?.contains(cause));
    }
    let variable = "@__spirv_BuiltInGlobalId = external addrspace(1) constant i32";
    let body = "%id = load i32, ptr addrspace(1) @__spirv_BuiltInGlobalId\nstore i32 %id, ptr addrspace(1) %out";
    assert_refused(kernel(body, variable), "no variable that `__spirv_BuiltInGlobalId` names")
}

#[test]
fn what_spirv_cannot_say_is_refused() -> Result<()> {
    let decorated = |decoration: &str| {
        let load = format!(
            "%x = load i32, ptr addrspace(1) %out\n%y = add i32 %x, 1, !spirv.Decorations !{{!{{{decoration}}}}}"
        );
        kernel(&format!("{load}\nstore i32 %y, ptr addrspace(1) %out"), "")
    };
    assert_refused(decorated("i32 99999"), "no decoration 99999")?;
    assert_refused(decorated("i32 30, i32 0"), "cannot have the decoration `Location`")?;
    assert_refused(decorated("i32 44"), "`Alignment` has the wrong operands")?;
    assert_refused(calling("target(\"spirv.Wand\")", "__builtin_IB_wand", &[]), "no type `target(\"spirv.Wand\")`")?;

    let twice = "declare spir_func void @__builtin_IB_mark() returns_twice";
    assert_refused(kernel("call spir_func void @__builtin_IB_mark()", twice), "is `returns_twice`")?;

    let group_operation = "%op = load i32, ptr addrspace(1) %out
        %sum = call spir_func i32 @_Z17__spirv_GroupIAddiii(i32 2, i32 %op, i32 1)
        store i32 %sum, ptr addrspace(1) %out";
    assert_refused(
        kernel(group_operation, "declare spir_func i32 @_Z17__spirv_GroupIAddiii(i32, i32, i32)"),
        "argument 1 of",
    )?;
    let enqueue =
        "kernel void k(global int *p) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *p = 2; }); }";
    assert_refused(clang(enqueue, &["-cl-std=CL2.0"])?, "cannot launch a kernel from a kernel")
}
