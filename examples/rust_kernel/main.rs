//! Takes `kernel.rs` from source to result: rustc, xelower, and a launch through OpenCL that follows the report.
//! It uses an Intel GPU if there is one, and else a CPU runtime that takes SPIR-V.
//!
//!     cargo run --example rust_kernel

use std::{error::Error, path::Path, process::Command, ptr};

use inkwell::{context::Context as LlvmContext, module::Module};
use opencl3::{
    command_queue::CommandQueue,
    context::Context,
    device::{CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device, get_all_devices},
    kernel::Kernel,
    memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem},
    program::Program,
    types::CL_BLOCKING,
};
use xelower::{ArgumentKind, Options, Report};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const KERNEL: &str = "k_sum_of_squares";
const GROUP_SIZE: usize = 64;

fn main() -> Result<()> {
    let (spirv, report) = compile(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/rust_kernel/kernel.rs"))?;
    let device = find_device()?;
    println!("device: {}", device.name()?);
    let context = Context::from_device(&device)?;
    let program = Program::create_and_build_from_il(&context, &spirv, "")?;

    let numbers: Vec<u32> = (1..=1000).collect();
    let total = sum_of_squares(&context, &program, &report, &numbers)??;
    assert_eq!(total, numbers.iter().map(|&number| u64::from(number).pow(2)).sum::<u64>());
    println!("the squares of 1 to 1000 add up to {total}");

    let panic = sum_of_squares(&context, &program, &report, &[u32::MAX])?.expect_err("the kernel's assertion fails");
    println!("with a number that is too large, {panic}");
    Ok(())
}

/// The same as `xelower kernel.bc --kernel 'k_*' --portable --panic-status -o kernel.spv --report kernel.json`.
fn compile(source: &Path) -> Result<(Vec<u8>, Report)> {
    let directory = tempfile::tempdir()?;
    let bitcode = directory.path().join("kernel.bc");
    let flags = ["--edition=2021", "--crate-type=lib", "--emit=llvm-bc", "-O", "-Cpanic=abort", "-o"];
    if !Command::new("rustc").args(flags).arg(&bitcode).arg(source).status()?.success() {
        return Err("rustc failed".into());
    }

    let llvm = LlvmContext::create();
    let module = Module::parse_bitcode_from_path(&bitcode, &llvm)?;
    // Portable SPIR-V suits whichever device is found. For one GPU, `Options::new(device)` uses all that it has.
    let mut options = Options::portable();
    options.kernels.push("k_*".into());
    options.panic_status = true;
    let report = xelower::lower(&module, &options)?;
    report.warnings.iter().for_each(|warning| eprintln!("{warning}"));
    Ok((xelower::emit::spirv(&module)?, report))
}

fn find_device() -> Result<Device> {
    let devices = [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU].into_iter().flat_map(get_all_devices).flatten();
    let takes_spirv = |device: &Device| device.il_version().is_ok_and(|versions| versions.contains("SPIR-V"));
    Ok(devices.map(Device::new).find(takes_spirv).ok_or("no OpenCL device takes SPIR-V; see docs/hosts.md")?)
}

/// The inner `Err` describes a panic of the kernel.
fn sum_of_squares(
    context: &Context,
    program: &Program,
    report: &Report,
    numbers: &[u32],
) -> Result<std::result::Result<u64, String>> {
    let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let mut arguments = [bytes, numbers.len().to_le_bytes().into(), vec![0; 8], vec![0; 12]];
    launch(context, program, report, &mut arguments, numbers.len().next_multiple_of(GROUP_SIZE))?;

    let [_, _, total, status] = arguments;
    let [panicked, line, site] = [0, 1, 2].map(|word| u32::from_le_bytes(status.as_chunks().0[word]));
    if panicked != 0 {
        return Ok(Err(format!("`{}` panicked at line {line}", report.panic_sites[site as usize].function)));
    }
    Ok(Ok(u64::from_le_bytes(total.as_chunks().0[0])))
}

/// Passes each of `arguments` in the way that the report asks for, and reads the buffers back into them.
#[allow(unsafe_code, reason = "OpenCL takes raw memory")]
fn launch(
    context: &Context,
    program: &Program,
    report: &Report,
    arguments: &mut [Vec<u8>],
    items: usize,
) -> Result<()> {
    let described = &report.kernels.iter().find(|kernel| kernel.name == KERNEL).ok_or("no such kernel")?.args;
    assert_eq!(described.len(), arguments.len());
    let (queue, kernel) = (CommandQueue::create_default(context, 0)?, Kernel::create(program, KERNEL)?);
    let mut buffers = Vec::new();
    for (index, (description, bytes)) in (0..).zip(described.iter().zip(arguments)) {
        match description.kind {
            // SAFETY: the buffer is a copy of `bytes`, and is kept until the kernel has ended.
            ArgumentKind::Buffer => unsafe {
                let buffer =
                    Buffer::<u8>::create(context, CL_MEM_COPY_HOST_PTR, bytes.len(), bytes.as_mut_ptr().cast())?;
                kernel.set_arg(index, &buffer.get())?;
                buffers.push((buffer, bytes));
            },
            ArgumentKind::Value => {
                // The host's calling convention may have padded a small struct.
                bytes.resize(description.size as usize, 0);
                // SAFETY: OpenCL copies this many bytes at once.
                unsafe { opencl3::kernel::set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast()) }
                    .map_err(opencl3::error_codes::ClError)?;
            }
            other => return Err(format!("this host passes no argument of the kind {other:?}").into()),
        }
    }
    // SAFETY: all arguments are set, and the sizes have the one dimension that is given.
    unsafe { queue.enqueue_nd_range_kernel(kernel.get(), 1, ptr::null(), &items, &GROUP_SIZE, &[]) }?;
    for (buffer, bytes) in buffers {
        // SAFETY: the read blocks, and `bytes` is as long as the buffer.
        unsafe { queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, bytes, &[]) }?;
    }
    Ok(())
}
