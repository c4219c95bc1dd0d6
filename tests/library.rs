//! The library's entry points, as a front end calls them.

use std::thread;

use xelower::{
    Device, Format, Input, Options, emit,
    inkwell::{context::Context, memory_buffer::MemoryBuffer, module::Module},
};
use xelower_harness::{Launch, Programs, Result, Scratch, Tool, Xelower, clang, opt};

fn parse<'ir>(context: &'ir Context, text: &str) -> Module<'ir> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(format!("{text}\0").as_bytes(), "input");
    context.create_module_from_ir(buffer).unwrap()
}

fn counter(step: usize) -> String {
    format!(
        "target triple = \"spirv64\"
         define spir_kernel void @count(ptr addrspace(1) %total) {{
           %old = atomicrmw add ptr addrspace(1) %total, i32 {step} seq_cst
           ret void
         }}"
    )
}

fn compile(text: &str, options: &Options) -> Vec<u8> {
    let context = Context::create();
    let module = parse(&context, text);
    xelower::lower(&module, options).unwrap();
    emit::spirv(&module).unwrap()
}

#[test]
fn threads_with_a_context_each_get_what_one_thread_gets() -> Result<()> {
    // Every other module needs an extension, which LLVM keeps in a process-wide option.
    let shuffle = "declare spir_func i32 @_Z23intel_sub_group_shuffleij(i32, i32)
        define spir_kernel void @shuffle(ptr addrspace(1) %out, i32 %x) {
          %v = call spir_func i32 @_Z23intel_sub_group_shuffleij(i32 %x, i32 0)
          store i32 %v, ptr addrspace(1) %out
          ret void
        }";
    let job = |index: usize| match index % 2 {
        0 => compile(&(counter(index) + shuffle), &Options::new(Device::Pvc)),
        _ => compile(&counter(index), &Options::portable()),
    };
    let expected: Vec<_> = (0..8).map(job).collect();
    thread::scope(|scope| {
        for (index, expected) in expected.iter().enumerate() {
            scope.spawn(move || (0..10).for_each(|_| assert!(job(index) == *expected, "module {index}")));
        }
    });
    let launch = Launch::new("count").buffer(&[0i32]).global_size([100]);
    assert_eq!(Programs::of_spirv(&expected[7])?.run(&launch)?.buffer::<i32>(0), [700]);
    Ok(())
}

/// LLVM's back end remembers the ids of blocks by the address of their function, from one module to the next.
#[test]
fn a_module_gets_the_same_spirv_whatever_was_compiled_before() -> Result<()> {
    let module = |kernels: usize| {
        let kernel = |index| counter(index).replace("@count", &format!("@count{index}"));
        let kernels: String =
            (0..kernels).map(|index| kernel(index).replace("target triple = \"spirv64\"", "")).collect();
        format!("target triple = \"spirv64\"{kernels}")
    };
    let command = Xelower::new(env!("CARGO_BIN_EXE_xelower"));
    let expected: Vec<_> = (1..6).map(|size| command.spirv(module(size), &["--portable"])).collect::<Result<_>>()?;
    for size in (1..6).cycle().take(100) {
        assert!(compile(&module(size), &Options::portable()) == expected[size - 1], "{size} kernels");
    }
    Ok(())
}

#[test]
fn emitting_leaves_the_module_alone_and_leads_to_a_gpu_binary() -> Result<()> {
    let context = Context::create();
    let module = parse(&context, &counter(1));
    assert_eq!(xelower::lower(&module, &Options::new(Device::Dg2))?.kernels[0].name, "count");
    let before = module.to_string();
    let spirv = emit::spirv(&module)?;
    assert_eq!(module.to_string(), before);
    assert!(emit::gpu_binary(&spirv, Device::Dg2)?.starts_with(b"\x7FELF"));
    assert!(emit::gpu_binary(&spirv[..spirv.len() - 1], Device::Dg2).unwrap_err().to_string().contains("not SPIR-V"));
    Ok(())
}

#[test]
fn compile_links_its_inputs_and_gives_what_the_command_gives() -> Result<()> {
    let caller = clang("void add(global int *n); kernel void k(global int *n) { add(n); }", &[])?;
    let callee = opt(clang("void add(global int *n) { atomic_add(n, 3); }", &[])?, &[])?.replace('\n', "\r\n");
    let inputs = [Input::new("caller", &caller), Input::new("callee", &callee)];
    let scratch = Scratch::new();
    let files = [scratch.write("caller", &caller), scratch.write("callee", &callee)];
    for (format, name) in [(Format::Text, "ll"), (Format::Bitcode, "bc"), (Format::Spirv, "spv")] {
        let command = Tool::new(env!("CARGO_BIN_EXE_xelower")).args(&files).args(["--portable", "--emit", name, "-o-"]);
        assert!(xelower::compile(&inputs, &Options::portable(), format)?.bytes == command.run()?.stdout, "{name}");
    }
    let compiled = xelower::compile(&inputs, &Options::portable(), Format::Spirv)?;
    let launch = Launch::new(&compiled.report.kernels[0].name).buffer(&[0i32]).global_size([10]);
    assert_eq!(Programs::of_spirv(&compiled.bytes)?.run(&launch)?.buffer::<i32>(0), [30]);
    assert!(xelower::compile(&inputs, &Options::new(Device::Pvc), Format::GpuBinary)?.bytes.starts_with(b"\x7FELF"));
    Ok(())
}

#[test]
fn compile_turns_bad_input_into_errors_that_name_it() -> Result<()> {
    let refusal =
        |inputs: &[Input<'_>]| xelower::compile(inputs, &Options::portable(), Format::Text).unwrap_err().to_string();
    let (good, deep) = (counter(1), format!("@g = global {}i8{} zeroinitializer", "{".repeat(2000), "}".repeat(2000)));
    assert!(refusal(&[]).contains("no input"));
    assert!(refusal(&[Input::new("one", &good), Input::new("two", &good)]).contains("both `one` and `two`"));
    assert!(refusal(&[Input::new("deep", &deep)]).contains("nested too deeply"));
    assert!(refusal(&[Input::new("huge", &vec![0; 513 << 20])]).contains("`huge` is too large"));

    // LLVM's own readers abort on an invalid module that has debug info.
    let invalid = "define void @f() {\n %a = add i32 %a, 1\n ret void\n}
        !llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}";
    let bitcode = Tool::new("llvm-as-22")
        .args(["-disable-verify", "-disable-auto-upgrade-debug-info"])
        .stdin(invalid)
        .run()?
        .stdout;
    for bytes in [invalid.as_bytes(), &bitcode] {
        assert!(refusal(&[Input::new("broken", bytes)]).contains("`broken` is not valid LLVM IR"));
    }
    Ok(())
}

#[test]
fn failures_are_values() {
    let context = Context::create();
    let emitted = |text: &str| emit::spirv(&parse(&context, text)).unwrap_err().to_string();

    let invalid = "define void @f() {\n %a = add i32 %a, 1\n ret void\n}";
    assert!(xelower::lower(&parse(&context, invalid), &Options::portable()).unwrap_err().to_string().contains("%a"));
    assert!(emitted(invalid).contains("not valid"));
    assert!(emitted(&counter(1).replace("spirv64", "aarch64")).contains("aarch64"));
    let unknown = xelower::run_passes(&parse(&context, &counter(1)), &["xe-nothing"], &Options::portable());
    assert!(unknown.unwrap_err().to_string().contains("xe-nothing"));

    // The back end reports this through LLVM's diagnostics, whose default handler exits.
    let forbidden = r#"target triple = "spirv64"
        declare spir_func void @f() "dontcall-error"="not here"
        define spir_kernel void @k() {
          call spir_func void @f()
          ret void
        }"#;
    assert!(emitted(forbidden).contains("not here"));
}
