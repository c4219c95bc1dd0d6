//! The child process that holds the OpenCL runtime.
//!
//! `cargo test` builds no binary of a dev-dependency, so the child is the test executable itself:
//! a constructor takes over before `main` when [`SWITCH`] is set.

use std::collections::BTreeMap;
use std::ffi::{CString, c_void};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::ptr;

use anyhow::{Context as _, Result, anyhow, ensure};
use cl3::error_codes::error_text;
use cl3::memory::{CL_MEM_READ_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER};
use cl3::types::{cl_command_queue, cl_context, cl_int, cl_kernel, cl_program};
use cl3::{command_queue, context, device, kernel, memory, platform, program};

use super::launch::{Arg, Launch, Memory, Pointer, Results};
use super::{receive, send};

/// The environment variable that makes a process the server.
pub const SWITCH: &str = "XELOWER_HARNESS_CPU_SERVER";

// SAFETY: the section holds pointers to C functions, which the loader calls before `main`.
#[unsafe(link_section = ".init_array")]
#[used]
static SERVE_IF_ASKED: extern "C" fn() = serve_if_asked;

extern "C" fn serve_if_asked() {
    if std::env::var_os(SWITCH).is_some() {
        // Only a lost connection ends the loop, and then nobody is left to tell.
        let _ = serve();
        std::process::exit(0);
    }
}

fn serve() -> Result<()> {
    let mut socket = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    exit_on_hang_up();
    let describe = |error: &anyhow::Error| format!("{error:#}");
    let runtime = Runtime::build(&receive::<Vec<u8>>(&mut socket)?);
    send(&mut socket, &runtime.as_ref().map(drop).map_err(describe))?;
    let runtime = runtime?;
    loop {
        let results = runtime.run(receive(&mut socket)?);
        send(&mut socket, &results.as_ref().map_err(describe))?;
    }
}

/// Keeps a kernel that never ends from outliving a test that was killed.
fn exit_on_hang_up() {
    std::thread::spawn(|| {
        let mut socket = libc::pollfd {
            fd: libc::STDIN_FILENO,
            events: 0,
            revents: 0,
        };
        // SAFETY: `socket` is one valid entry. With no events asked for, only a hang-up counts.
        while unsafe { libc::poll(&mut socket, 1, -1) } < 1 {}
        std::process::abort()
    });
}

/// Names the call that failed, and its error code.
fn cl<T>(call: &str, result: Result<T, cl_int>) -> Result<T> {
    result.map_err(|code| anyhow!("{call}: {}", error_text(code)))
}

/// Its handles are never released, so they are valid until the process ends.
struct Runtime {
    context: cl_context,
    queue: cl_command_queue,
    program: cl_program,
}

impl Runtime {
    fn build(spirv: &[u8]) -> Result<Self> {
        let platforms = cl("clGetPlatformIDs", platform::get_platform_ids())?;
        let platform = *platforms
            .first()
            .context("no CPU runtime: run scripts/setup")?;
        let cpus = device::get_device_ids(platform, device::CL_DEVICE_TYPE_CPU);
        let cpu = *cl("clGetDeviceIDs", cpus)?
            .first()
            .context("no CPU device")?;
        let context = context::create_context(&[cpu], ptr::null(), None, ptr::null_mut());
        let context = cl("clCreateContext", context)?;
        // SAFETY: the device belongs to the context.
        let queue = unsafe { command_queue::create_command_queue(context, cpu, 0) };
        let queue = cl("clCreateCommandQueue", queue)?;
        let program = cl(
            "clCreateProgramWithIL",
            program::create_program_with_il(context, spirv),
        )?;
        let built = program::build_program(program, &[cpu], c"", None, ptr::null_mut());
        cl("clBuildProgram", built).with_context(|| {
            program::get_program_build_info(program, cpu, program::CL_PROGRAM_BUILD_LOG)
                .map_or_else(|_| "no build log".to_owned(), String::from)
        })?;
        Ok(Self {
            context,
            queue,
            program,
        })
    }

    fn run(&self, mut launch: Launch) -> Result<Results> {
        let mut blocks = BTreeMap::new();
        for (index, arg) in launch.args.iter().enumerate() {
            if let Arg::Buffer(contents) = arg {
                blocks.insert(Memory::Arg(index), Block::new(self.context, contents)?);
            }
        }
        for (index, contents) in launch.shared.iter().enumerate() {
            blocks.insert(Memory::Shared(index), Block::new(self.context, contents)?);
        }
        for pointer in &launch.pointers {
            store_address(pointer, &mut blocks, &mut launch.args)
                .with_context(|| format!("{pointer:?} is outside the launch's memory"))?;
        }

        let name = CString::new(launch.kernel.as_str())?;
        let kernel = cl("clCreateKernel", kernel::create_kernel(self.program, &name))?;
        set_args(kernel, &launch.args, &blocks)?;
        self.execute(kernel, &launch)?;
        // SAFETY: the kernel has ended and is not used again.
        cl("clReleaseKernel", unsafe { kernel::release_kernel(kernel) })?;
        Ok(Results(
            blocks
                .iter_mut()
                .map(|(&name, block)| (name, block.bytes().to_vec()))
                .collect(),
        ))
    }

    fn execute(&self, kernel: cl_kernel, launch: &Launch) -> Result<()> {
        let dimensions = launch.global_size.len();
        let per_dimension = |sizes: &Option<Vec<usize>>| match sizes {
            None => Ok(ptr::null()),
            Some(sizes) => {
                ensure!(
                    sizes.len() == dimensions,
                    "{sizes:?} must have {dimensions} dimensions"
                );
                Ok(sizes.as_ptr())
            }
        };
        // SAFETY: each array has `dimensions` entries. Whatever the kernel does to this process
        // is what the process is for.
        let event = unsafe {
            command_queue::enqueue_nd_range_kernel(
                self.queue,
                kernel,
                dimensions.try_into()?,
                per_dimension(&launch.global_offset)?,
                launch.global_size.as_ptr(),
                per_dimension(&launch.local_size)?,
                0,
                ptr::null(),
            )
        };
        let event = cl("clEnqueueNDRangeKernel", event)?;
        cl("clWaitForEvents", cl3::event::wait_for_events(&[event]))
    }
}

fn store_address(
    &Pointer {
        at: (holder, offset),
        to: (target, target_offset),
    }: &Pointer,
    blocks: &mut BTreeMap<Memory, Block>,
    args: &mut [Arg],
) -> Option<()> {
    let address = blocks.get(&target)?.start as usize + target_offset;
    let bytes = match (blocks.get_mut(&holder), holder) {
        (Some(block), _) => block.bytes(),
        (None, Memory::Arg(index)) => match args.get_mut(index)? {
            Arg::Value(bytes) => bytes,
            _ => return None,
        },
        (None, Memory::Shared(_)) => return None,
    };
    bytes
        .get_mut(offset..offset + 8)?
        .copy_from_slice(&address.to_ne_bytes());
    Some(())
}

fn set_args(kernel: cl_kernel, args: &[Arg], blocks: &BTreeMap<Memory, Block>) -> Result<()> {
    for (index, arg) in args.iter().enumerate() {
        let slot = index.try_into()?;
        // SAFETY: each pointer is null, or valid for the size that goes with it.
        let set = unsafe {
            match arg {
                Arg::Buffer(_) => {
                    let start = blocks[&Memory::Arg(index)].start;
                    kernel::set_kernel_arg_svm_pointer(kernel, slot, start)
                }
                Arg::Null => kernel::set_kernel_arg(kernel, slot, size_of::<usize>(), ptr::null()),
                Arg::Local(size) => kernel::set_kernel_arg(kernel, slot, *size, ptr::null()),
                Arg::Value(bytes) => {
                    kernel::set_kernel_arg(kernel, slot, bytes.len(), bytes.as_ptr().cast())
                }
            }
        };
        cl(&format!("argument {index}"), set)?;
    }
    if blocks.is_empty() {
        return Ok(());
    }
    // OpenCL wants to be told of memory that the kernel reaches only through stored pointers.
    let starts: Vec<_> = blocks.values().map(|block| block.start).collect();
    let (what, size) = (
        kernel::CL_KERNEL_EXEC_INFO_SVM_PTRS,
        size_of_val(starts.as_slice()),
    );
    // SAFETY: `starts` is `size` bytes long.
    let told = unsafe { kernel::set_kernel_exec_info(kernel, what, size, starts.as_ptr().cast()) };
    cl("clSetKernelExecInfo", told)
}

/// Fine-grained shared virtual memory: host and kernel use the same addresses, with no mapping.
struct Block {
    context: cl_context,
    start: *mut c_void,
    length: usize,
}

impl Block {
    fn new(context: cl_context, contents: &[u8]) -> Result<Self> {
        let (flags, length) = (
            CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER,
            contents.len(),
        );
        // SAFETY: the context is valid, and the new block has room for `contents`.
        unsafe {
            let start = cl(
                "clSVMAlloc",
                memory::svm_alloc(context, flags, length.max(1), 128),
            )?;
            ptr::copy_nonoverlapping(contents.as_ptr(), start.cast(), length);
            Ok(Self {
                context,
                start,
                length,
            })
        }
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: `new` filled them, and no kernel runs outside `Runtime::execute`.
        unsafe { std::slice::from_raw_parts_mut(self.start.cast(), self.length) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block came from this context, and its kernel has ended.
        let _ = unsafe { memory::svm_free(self.context, self.start) };
    }
}
